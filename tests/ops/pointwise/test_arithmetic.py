"""Corners of arithmetic that the op table does not reach. The answers are PyTorch's."""

import pytest

import minigrad as torch


def test_a_number_is_rounded_to_float16_before_it_is_compared():
    tenth = torch.tensor([0.1], dtype=torch.float16)
    assert [(tenth == 0.1).item(), (tenth < 0.1).item()] == [True, False]


def test_the_optimizers_updates_take_only_tensors():
    x = torch.ones(2)
    for call in lambda: x.lerp_(1, 0.5), lambda: x.addcmul_(2, x), lambda: x.addcdiv_(x, 3):
        with pytest.raises(TypeError, match="must be a tensor"):
            call()
    assert x.tolist() == [1, 1]


def test_a_matrix_that_is_used_transposed_gets_a_contiguous_gradient(device):
    x, w = (torch.ones(rows, 3, device=device, requires_grad=True) for rows in (2, 4))
    for product in x @ w.t(), w.t() @ (w @ x.t()).detach():
        (gradient,) = torch.autograd.grad(product.sum(), w)
        assert gradient.is_contiguous()


@pytest.mark.parametrize("value", [2, -3, 1000])
def test_a_whole_value_times_small_integers_does_not_wrap_round_in_the_gradient(value):
    x, pixels = torch.ones(1, requires_grad=True), torch.tensor([200], dtype=torch.uint8)
    zero = torch.zeros(1)
    for result, slope in [
        (zero.addcmul(x, pixels, value=value), 200 * value),
        (zero.addcmul(pixels, x, value=value), 200 * value),
        (zero.addcdiv(pixels, x, value=value), -200 * value),
    ]:
        assert torch.autograd.grad(result, x)[0].tolist() == [slope]


@pytest.mark.parametrize(
    ("op", "slopes"),
    [
        ("maximum", [0.5, 0.5]),
        ("minimum", [0.5, 0.5]),
        ("clamp_min", [1, 0]),
        ("clamp_max", [1, 0]),
    ],
)
def test_a_tie_is_found_in_the_dtype_that_the_op_ran_in(op, slopes):
    x = torch.tensor([0.1], requires_grad=True)
    bound = torch.tensor(0.1, dtype=torch.float64, requires_grad=True)  # rounded to x's dtype
    getattr(x, op)(bound).backward()
    assert [x.grad.item(), bound.grad.item()] == slopes


def test_a_write_compares_in_the_wider_dtype_though_its_gradient_is_narrow():
    x = torch.tensor([0.1], requires_grad=True)  # a little above float64's 0.1
    x.clone().clamp_(max=torch.tensor([0.1], dtype=torch.float64)).backward()
    assert x.grad.item() == 0
