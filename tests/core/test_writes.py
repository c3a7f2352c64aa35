"""Which writes are refused, and what the others do."""

import pytest

import minigrad as torch


def leaf(*values):
    return torch.tensor(values, requires_grad=True)


def test_an_overwritten_infinity_gets_a_gradient_of_zero():
    x = leaf(1.0, 2.0)
    y = x * 1
    y[0] = 0.0
    y.backward(torch.tensor([torch.inf, 1.0]))
    assert x.grad.tolist() == [0, 1]


@pytest.mark.parametrize("write", ["x.add_(torch.ones(2, 3))", "x.mul_('2')", "x[[0, 9]] = 1"])
def test_a_refused_write_changes_nothing(write):
    x = leaf(1.0, 2.0, 3.0) * 1
    node = x.grad_fn
    with pytest.raises((RuntimeError, TypeError, IndexError)):
        exec(write, {"x": x, "torch": torch})
    assert (x.tolist(), x._version, x.grad_fn) == ([1, 2, 3], 0, node)


def test_a_hook_can_be_put_on_a_view_whose_base_was_written_to():
    """PyTorch crashes here unless `view.grad_fn` is read first."""
    x = torch.ones(2, requires_grad=True)
    y = x * 1
    view = y[0]
    y.mul_(3)
    view.register_hook(lambda grad: grad * 2)
    view.backward()
    assert x.grad.tolist() == [6, 0]


def test_a_write_to_one_row_of_an_expanded_base_reaches_every_row():
    """PyTorch's backward fails here."""
    w = torch.tensor(1.0, requires_grad=True)
    x = torch.zeros(2).expand(2, 2).detach()
    x[-1] += w
    x.sum().backward()
    assert (x.tolist(), w.grad.item()) == ([[1, 1], [1, 1]], 4)
