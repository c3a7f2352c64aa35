import pytest

import minigrad as torch
from minigrad.utils import hessian, jacobian
from tests.autograd.shared import leaf


def test_jacobian_runs_over_all_elements_in_order():
    m, unused, b = leaf(torch, 1, 2, 3, 4).view(2, 2).t(), leaf(torch, 9), leaf(torch, 10)
    J = jacobian([m[0] * b, torch.ones(1).double(), m[1, 0]], (m, unused, b))
    assert J.tolist() == [[10, 0, 0, 0, 0, 1], [0, 10, 0, 0, 0, 3], [0] * 6, [0, 0, 1, 0, 0, 0]]
    assert not J.requires_grad


def test_hessian_of_several_inputs_with_a_linear_one():
    a, b, c = leaf(torch, 1, 2), leaf(torch, 3), leaf(torch, 4)
    H = hessian([(a**3 * b).sum() + 2 * c], iter([a, b, c]))
    assert H.tolist() == [[18, 0, 3, 0], [0, 36, 12, 0], [3, 12, 0, 0], [0, 0, 0, 0]]


@pytest.mark.parametrize(("derivative", "first", "next"), [(jacobian, 32, 48), (hessian, 48, 48)])
def test_the_graph_is_kept_and_can_be_extended(derivative, first, next):
    x = leaf(torch, 2)
    y = x**4
    with torch.no_grad():
        assert derivative(y, x).item() == first
    assert jacobian(derivative(y, x, create_graph=True), x).item() == next
    assert x.grad is None
    y.backward()
    assert x.grad.item() == 32


def test_hessian_adds_into_out(device):
    x = torch.tensor([1.5, 2.5], device=device, requires_grad=True)
    out = torch.ones(2, 2, device=device)
    assert hessian(x.pow(2).prod(), x, out=out) is out
    assert out.flatten().tolist() == pytest.approx([13.5, 16, 16, 5.5])


def test_an_unused_input_of_hessian():
    x, unused = leaf(torch, 2), leaf(torch, 1)
    with pytest.raises(RuntimeError, match="input 1"):
        hessian(x**2, [x, unused])
    assert hessian(x**2, [x, unused], allow_unused=True).tolist() == [[2, 0], [0, 0]]
    assert hessian(torch.ones(()), x, allow_unused=True).tolist() == [[0]]


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda x: hessian(x * x, x)),
        (ValueError, lambda x: hessian(x.prod(), x, out=torch.zeros(3, 2, 2))),
        (RuntimeError, lambda x: jacobian(x * x, x.detach())),
        (TypeError, lambda x: jacobian(torch.sin, x)),
        (TypeError, lambda x: jacobian(x, [])),
    ],
)
def test_refusals(error, call):
    with pytest.raises(error):
        call(leaf(torch, 1, 2))
