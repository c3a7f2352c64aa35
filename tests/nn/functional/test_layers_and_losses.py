import math
import re

import pytest

import minigrad as torch
import minigrad.nn.functional as F
from minigrad import nn
from minigrad.testing import assert_close
from tests.nn import cases

quiet = pytest.mark.filterwarnings(
    "ignore:No dim",
    "ignore:.*_loss got",
    "ignore:size_average",
    "ignore:dropout2d",
    "ignore:reduction=",
)


@quiet
@pytest.mark.parametrize("call", [c for c in cases.VALUES if "x(" in c and "padding_idx" not in c])
def test_gradients_match_differences(call, device):
    """Along one direction, for the first derivative and the second."""

    def slope_and_more(inputs):
        output, _ = cases.run(torch, call, device, torch.float64, inputs)
        weights = torch.arange(1, output.numel() + 1, device=device).reshape(output.shape)
        value = (output * weights).sum().double()
        return value, along(value, inputs)

    def along(value, inputs):
        if not value.requires_grad:
            return 0 * value
        grads = torch.autograd.grad(value, inputs, create_graph=True, allow_unused=True)
        return sum(
            ((g * d).sum() for g, d in zip(grads, direction, strict=True) if g is not None),
            0 * value,
        )

    _, leaves = cases.run(torch, call, device, torch.float64)
    direction = [(7 * leaf.detach()).cos() for leaf in leaves]
    step = 1e-6
    after, before = (
        slope_and_more([leaf + h * d for leaf, d in zip(leaves, direction, strict=True)])
        for h in (step, -step)
    )
    _, slope = slope_and_more(leaves)
    for exact, high, low in zip((slope, along(slope, leaves)), after, before, strict=True):
        assert exact.item() == pytest.approx((high - low).item() / (2 * step), rel=1e-5, abs=1e-5)


@quiet
@pytest.mark.parametrize("call", [c for c in cases.VALUES if "x(" in c and "[1]" not in c])
def test_forward_mode_and_both_ways_back_agree(call, device):
    """A plain backward runs the fused kernels, and the other two run their formulas."""

    def value_of(inputs):
        output, _ = cases.run(torch, call, device, torch.float64, inputs)
        return (output * torch.arange(output.numel(), device=device).view(output.shape).cos()).sum()

    _, leaves = cases.run(torch, call, device, torch.float64)
    direction = [(7 * leaf.detach()).cos() for leaf in leaves]
    plain = torch.autograd.grad(value_of(leaves), leaves)
    assert_close(plain, torch.autograd.grad(value_of(leaves), leaves, create_graph=True))
    value, slope = torch.func.jvp(lambda *x: value_of(x), tuple(leaves), tuple(direction))
    assert_close(value, value_of(leaves))
    assert_close(slope, sum((grad * d).sum() for grad, d in zip(plain, direction, strict=True)))


@quiet
@pytest.mark.parametrize(("call", "kind"), cases.FAILURES)
def test_bad_arguments(call, kind, device):
    with pytest.raises(kind) as caught:
        cases.run(torch, call, device)
    assert caught.type is kind


@pytest.mark.parametrize(
    "call",
    [
        "nn.LSTM(2, 3, proj_size=1)",
        "nn.MultiheadAttention(2, 1, add_bias_kv=True)",
        "nn.MultiheadAttention(2, 1, add_zero_attn=True)",
        "nn.Conv3d",
        "F.affine_grid",
        "nn.utils.rnn.pack_padded_sequence",
        "nn.init.dirac_",
        "nn.InstanceNorm2d(2, track_running_stats=True)",
        "nn.utils.weight_norm",
        "nn.Tanh().register_backward_hook",
        "nn.Sequential().insert",
    ],
)
def test_what_is_left_out_says_so(call):
    with pytest.raises((NotImplementedError, AttributeError), match="Differences from PyTorch"):
        cases.run(torch, call)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("nn.MSELoss(x(3), u(3))", "then call it: nn.MSELoss()(...)"),
        ("nn.ReLU(x(3))", "then call it: nn.ReLU()(...)"),
        ("nn.Sigmoid(x(3))", "then call it: nn.Sigmoid()(...)"),
        ("nn.Conv1d(3, 2, 3)(x(8, 5, 3))", "movedim(-1, -2)"),
        ("nn.BatchNorm1d(3)(x(1, 3))", "model.eval()"),
        ("nn.BCELoss()(x(9), u(9))", "BCEWithLogitsLoss"),
        ("nn.GRU(2, 3, batch_first=True)(x(4, 5, 2), x(4, 1, 3))", "shape (1, 4, 3)"),
        ("nn.Sequential(nn.Tanh)", "Tanh()"),
        ("nn.Sequential([nn.Tanh()])", "Sequential(*layers)"),
        ("nn.Conv2d(1, 2, 3)(x(5, 5))", "3D (channels, height, width) or 4D"),
        ("nn.Conv2d(1, 2, 3)(x(8, 5, 5))", "unsqueeze(1)"),
        ("nn.Conv2d(3, 2, 3)(x(8, 5, 5, 3))", "movedim(-1, -3)"),
        ("nn.Conv2d(3, 2, 3)(x(8, 4, 5, 5))", "in_channels=4"),
        ("nn.Embedding(3, 2)(t([1, 3]))", "rows 0 to 2, but got indices from 1 to 3"),
        ("F.cross_entropy(x(2, 3), t([1, 3]))", "Target 3 is out of bounds"),
        ("F.cross_entropy(x(2, 3), t([1, -1]))", "Target -1 is out of bounds"),
        ("F.cross_entropy(x(2, 3), t([[0], [1]]))", "target.reshape((2,))"),
        ("F.cross_entropy(x(1, 2, 3), t([[0, 1]]))", "input.movedim(-1, 1)"),
        ("F.cross_entropy(t([0, 1]), x(2, 3))", "scores come first"),
        ("F.cross_entropy(x(2, 3).argmax(1), t([0, 1]))", "before any argmax"),
    ],
)
def test_the_usual_slips_are_told_their_fix(call, words):
    with pytest.raises(Exception, match=re.escape(words)):
        cases.run(torch, call)


@quiet
@pytest.mark.parametrize("call", [c for c in cases.VALUES if "x(" in c and "-inf, 0" not in c])
def test_everything_runs_in_float16(call, device):
    output, leaves = cases.run(torch, call, device, torch.float16)
    assert all(grad.dtype == torch.float16 for grad in cases.gradients(torch, output, leaves))


def test_attention_does_not_overflow_in_float16(device):
    big = torch.full((2, 2), 300.0, device=device).half()
    assert F.scaled_dot_product_attention(big, big, big).tolist() == big.tolist()


def test_an_empty_batch_has_a_mean_loss_of_nan(device):
    loss, (logits,) = cases.run(torch, "F.cross_entropy(x(0, 3), t([]).long())", device)
    loss.backward()
    assert loss.isnan() and logits.grad.shape == (0, 3)


def test_heads_can_be_joined_by_a_view_after_attention(device):
    heads = torch.ones(2, 5, 12, device=device).view(2, 5, 3, 4).transpose(1, 2)
    joined = F.scaled_dot_product_attention(heads, heads, heads).transpose(1, 2).view(2, 5, 12)
    assert_close(joined, torch.ones(2, 5, 12, device=device))


def test_cross_entropy_by_hand(device):
    logits = torch.tensor([[1.0, 3.0], [1.0, 1.0], [7.0, 1.0]], device=device).log()
    labels = torch.tensor([1, 0, -100], device=device)
    weight = torch.tensor([1.0, 3.0], device=device)
    first, second = -math.log(3 / 4), -math.log(1 / 2)

    def loss(**options):
        return F.cross_entropy(logits, labels, **options).tolist()

    assert loss(reduction="none") == pytest.approx([first, second, 0])
    assert loss() == pytest.approx((first + second) / 2)
    assert loss(weight=weight) == pytest.approx((3 * first + second) / 4)
    smoothed = 0.9 * first - 0.1 * math.log(1 / 4)
    assert loss(label_smoothing=0.2, reduction="sum") == pytest.approx(smoothed + second)


def test_losses_survive_huge_logits(device):
    logits = torch.tensor([[1e30, -1e30], [1e30, -1e30]], device=device, requires_grad=True)
    losses = F.cross_entropy(logits, torch.tensor([0, 1], device=device), reduction="none")
    assert losses.tolist() == pytest.approx([0, 2e30])
    assert torch.autograd.grad(losses.sum(), logits)[0].tolist() == [[0, 0], [1, -1]]

    targets = torch.eye(2, device=device)
    losses = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    assert losses.flatten().tolist() == pytest.approx([0, 0, 1e30, 1e30])
    assert torch.autograd.grad(losses.sum(), logits)[0].tolist() == [[0, 0], [1, -1]]


def test_binary_cross_entropy_is_smooth_at_zero(device):
    logit = torch.zeros((), device=device, requires_grad=True)
    loss = F.binary_cross_entropy_with_logits(logit, torch.ones((), device=device))
    (slope,) = torch.autograd.grad(loss, logit, create_graph=True)
    (curvature,) = torch.autograd.grad(slope, logit)
    assert [loss.item(), slope.item(), curvature.item()] == pytest.approx([math.log(2), -0.5, 0.25])


def test_attention_averages_what_each_query_may_see(device):
    same = torch.zeros(3, 2, device=device, requires_grad=True)
    values = torch.tensor([[2.0], [4.0], [12.0]], device=device)
    causal = F.scaled_dot_product_attention(same, same, values, is_causal=True)
    assert causal.flatten().tolist() == pytest.approx([2, 3, 6])

    mask = torch.tensor([[0, 0, 0], [1, 0, 1], [0, 1, 0]], device=device).bool()
    masked = F.scaled_dot_product_attention(same, same, values, mask)
    assert masked.flatten().tolist() == pytest.approx([0, 7, 4])
    assert not torch.autograd.grad(masked.sum(), same)[0].isnan().any()


def test_layer_norm_does_not_overflow_in_float16(device):
    result = F.layer_norm(torch.tensor([1000.0, 3000.0], device=device).half(), (2,))
    assert result.dtype == torch.float16 and result.tolist() == [-1, 1]
    assert nn.LayerNorm(2, device=device)(result).dtype == torch.float16


def test_dropout_keeps_the_expected_value(device):
    torch.manual_seed(0)
    ones = torch.ones(4000, device=device)
    kept = F.dropout(ones, 0.75)
    assert set(kept.tolist()) == {0, 4}
    assert kept.mean().item() == pytest.approx(1, abs=0.1)
    assert nn.Dropout(0.75).eval()(ones) is ones


def test_the_padding_row_is_zero_and_gets_no_gradient(device):
    table = nn.Embedding(3, 2, padding_idx=1, device=device)
    table(torch.tensor([1, 2, 2], device=device)).sum().backward()
    assert table.weight[1].tolist() == [0, 0]
    assert table.weight.grad.tolist() == [[0, 0], [0, 0], [2, 2]]


def test_same_padding_puts_the_odd_zero_last(device):
    image = torch.tensor([[[1.0, 2.0, 4.0]]], device=device)
    result = F.conv2d(image, torch.ones(1, 1, 1, 2, device=device), padding="same")
    assert result.tolist() == [[[3, 6, 4]]]


def test_clipping_scales_all_gradients_together(device):
    a, b, idle = (torch.zeros(1, device=device, requires_grad=True) for _ in range(3))
    (30 * a + 40 * b).backward()
    assert nn.utils.clip_grad_norm_([a, b, idle], 100).item() == 50
    assert a.grad.item() == 30
    nn.utils.clip_grad_norm_(iter([a, b, idle]), 5)
    assert [a.grad.item(), b.grad.item()] == pytest.approx([3, 4])
    assert nn.utils.clip_grad_norm_(idle, 5).item() == 0
    with pytest.warns(UserWarning, match="used up"):
        nn.utils.clip_grad_norm_(iter([]), 5)
    a.grad.fill_(math.inf)
    with pytest.raises(RuntimeError, match="inf"):
        nn.utils.clip_grad_norm_(a, 5, error_if_nonfinite=True)


def test_kaiming_keeps_the_mean_square_through_relu(device):
    torch.manual_seed(0)
    weight = nn.Parameter(torch.empty(300, 100, device=device))
    assert nn.init.kaiming_uniform_(weight, nonlinearity="relu") is weight
    assert weight.is_leaf
    output = F.linear(torch.randn(50, 100, device=device), weight).relu()
    assert_close(output.square().mean().item(), 1.0, rtol=0.1, atol=0)


def test_a_perfect_prediction_has_a_loss_of_plus_zero():
    assert repr(F.cross_entropy(torch.tensor([[50.0, 0.0]]), torch.tensor([0]))) == "tensor(0.)"


def test_an_embedding_takes_no_bare_number():
    with pytest.raises(TypeError, match="must be a tensor, not int"):
        nn.Embedding(3, 2)(1)


def test_the_gradient_of_a_bias_does_not_drift_over_many_rows():
    layer = nn.Linear(1, 2)
    layer(torch.zeros(500_000, 1)).mean().backward()
    assert layer.bias.grad.tolist() == pytest.approx([0.5, 0.5], rel=1e-5)

    lstm, slopes = nn.LSTM(1, 1), []
    for batch in 1, 200_000:
        loss = lstm(torch.ones(1, batch, 1))[0].mean()
        slopes += torch.autograd.grad(loss, lstm.bias_hh_l0)
    assert_close(*slopes, rtol=1e-5, atol=0)


@pytest.mark.parametrize("activation", [F.leaky_relu, F.elu])
def test_an_infinite_gradient_passes_an_activation_as_inf(activation, device):
    x = torch.tensor([-1.0, 2.0], device=device, requires_grad=True)
    activation(x).backward(torch.full_like(x, math.inf))
    assert x.grad.tolist() == [math.inf, math.inf]


@quiet
@pytest.mark.parametrize("shape", [(), (2,)])
def test_the_dtype_of_a_loss_with_a_wider_target(shape):
    input, target = torch.ones(2), torch.zeros(shape, dtype=torch.float64)
    for loss in F.mse_loss, F.l1_loss, F.smooth_l1_loss:
        assert loss(input, target).dtype == torch.float64
    assert F.huber_loss(input, target).dtype == torch.float32


@pytest.mark.parametrize("slope", [0.0, 0.01, 1.0, 3.0, -0.5])
def test_leaky_relu_multiplies_all_but_the_positive_and_keeps_signs_of_zero(slope, device):
    x = torch.tensor([-2.0, -1e-45, -0.0, 0.0, 2.0, math.inf, -math.inf, math.nan], device=device)
    assert str(F.leaky_relu(x, slope).tolist()) == str(torch.where(x > 0, x, x * slope).tolist())


@pytest.mark.parametrize("padding", [0, 1])
def test_max_pooling_gives_the_same_values_with_and_without_their_places(padding, device):
    x = torch.randn(2, 3, 6, 5, device=device)
    x[0, 0, 1, 1] = math.nan
    located, _ = F.max_pool2d(x, 3, 2, padding, return_indices=True)
    assert_close(F.max_pool2d(x, 3, 2, padding), located, rtol=0, atol=0, equal_nan=True)


def test_the_tangent_of_joined_images_keeps_its_channels_last(device):
    x = torch.randn(2, 4, 4, 3, device=device).permute(0, 3, 1, 2)
    result, tangent = torch.func.jvp(lambda x: torch.cat([x, x], 1), (x,), (x * 2,))
    assert result.stride() == tangent.stride() == (96, 1, 24, 6)


def test_running_statistics_need_a_cell_for_each_channel(device):
    x, shared = torch.ones(4, 3, device=device), torch.zeros(1, device=device).expand(3)
    with pytest.raises(RuntimeError, match="single memory location"):
        F.batch_norm(x, shared, x[0].clone(), training=True)
