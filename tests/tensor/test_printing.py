import math

import pytest

import minigrad as torch


@pytest.fixture(autouse=True)
def default_options():
    yield
    torch.set_printoptions(profile="default")


@pytest.mark.parametrize(
    ("data", "options", "text"),
    [
        (3, {}, "tensor(3)"),
        ([True, False], {}, "tensor([ True, False])"),
        ([1.0, -20.0], {}, "tensor([  1., -20.])"),
        ([0.5, 0.0, math.nan], {}, "tensor([0.5000, 0.0000,    nan])"),
        ([1.0, 1000.0], {}, "tensor([   1., 1000.])"),
        ([1.0, 1001.0], {}, "tensor([1.0000e+00, 1.0010e+03])"),
        ([1e-5], {}, "tensor([1.0000e-05])"),
        ([0.0, -math.inf], {}, "tensor([0., -inf])"),
        ([[[1]], [[2]]], {}, "tensor([[[1]],\n\n        [[2]]])"),
        ([1], {"dtype": torch.int8}, "tensor([1], dtype=torch.int8)"),
        ([1.0], {"requires_grad": True}, "tensor([1.], requires_grad=True)"),
        ([], {}, "tensor([])"),
        ([[]], {"dtype": torch.int64}, "tensor([], size=(1, 0), dtype=torch.int64)"),
    ],
)
def test_text(data, options, text):
    assert repr(torch.tensor(data, **options)) == text


def test_numbers_and_suffixes_wrap():
    torch.set_printoptions(linewidth=30)
    assert str(torch.ones(7, requires_grad=True) * 2) == (
        "tensor([2., 2., 2., 2., 2.,\n        2., 2.],\n       grad_fn=<MulBackward0>)"
    )


def test_a_huge_tensor_is_summarised_from_its_edges():
    torch.set_printoptions(edgeitems=1)
    huge = torch.arange(10).expand(10**12, 10)  # a copy would need 80 terabytes
    assert str(huge) == "tensor([[0,  ..., 9],\n        ...,\n        [0,  ..., 9]])"


def test_hidden_values_do_not_decide_the_notation(device):
    x = torch.ones(1001, device=device)
    x[500] = 1e-9
    suffix = ", device='cuda:0'" if device == "cuda" else ""
    assert str(x) == f"tensor([1., 1., 1.,  ..., 1., 1., 1.]{suffix})"


def test_profiles():
    torch.set_printoptions(profile="full")
    assert "..." not in str(torch.zeros(2000))
    torch.set_printoptions(profile="short", sci_mode=True)
    assert str(torch.tensor(0.5)) == "tensor(5.00e-01)"
    torch.set_printoptions(linewidth=70)
    assert str(torch.tensor(0.5)) == "tensor(0.50)"
    with pytest.raises(ValueError, match="'long'"):
        torch.set_printoptions(profile="long")
