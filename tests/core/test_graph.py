"""What nodes show of the graph."""

import minigrad as torch


def leaf(*values):
    return torch.tensor(values, requires_grad=True)


def test_nodes_are_named_and_linked_as_in_pytorch():
    x = leaf(1.0)
    y = 2 * x
    (accumulate, _), constant = y.grad_fn.next_functions
    assert type(y.grad_fn).__name__ == y.grad_fn.name() == "MulBackward0"
    assert repr(y.grad_fn).startswith("<MulBackward0 object at 0x")
    assert constant == (None, 0) and accumulate.variable is x
    assert (x + x).grad_fn.next_functions == ((accumulate, 0), (accumulate, 0))


def test_a_piece_is_known_by_its_output_number():
    _, second = leaf(1.0, 2.0).unbind()
    assert second.exp().grad_fn.next_functions == ((second.grad_fn, 1),)
