"""What a clone, a view, `detach` and `.data` share."""

import pytest

import minigrad as torch


def leaf(*values):
    return torch.tensor(values, requires_grad=True)


@pytest.mark.parametrize(
    ("take", "memory", "counter", "graph"),
    [
        (lambda x: x.clone(), False, False, True),
        (lambda x: x[1:], True, True, True),
        (lambda x: x.detach(), True, True, False),
        (lambda x: x.data, True, False, False),
    ],
)
def test_the_table_of_what_is_shared(take, memory, counter, graph, device):
    x = torch.ones(3, device=device, requires_grad=True) * 2
    other = take(x)
    assert (other.grad_fn is not None) == graph
    with torch.no_grad():
        other += 1
    assert (x[-1].item() == 3, x._version == 1) == (memory, counter)


@pytest.mark.parametrize("create_graph", [False, True])
def test_assigning_data_reaches_a_saved_input_even_after_it_is_dropped(create_graph):
    x, factor = leaf(2.0), torch.tensor([3.0])
    y = x * factor
    factor.data = torch.tensor([10.0])
    del factor
    assert torch.autograd.grad(y, x, create_graph=create_graph)[0].item() == 10


def test_assigning_data_leaves_a_saved_result():
    x = leaf(0.0)
    y = x.exp()
    y.data = torch.tensor([7.0])
    y.backward()
    assert (x.grad.item(), y._version) == (1, 0)
