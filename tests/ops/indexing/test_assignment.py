"""Assigning through square brackets where source and target share memory."""

import pytest

import minigrad as torch


@pytest.mark.parametrize("index", [slice(None), ...])
def test_a_row_can_be_assigned_to_the_whole_of_its_own_tensor(index):
    x = torch.tensor([[1.0, 2.0], [3.0, 4.0]], requires_grad=True)
    y = x.clone()
    y[index] = y[1]
    y.sum().backward()
    assert y.tolist() == [[3, 4], [3, 4]]
    assert x.grad.tolist() == [[0, 0], [2, 2]]


def test_an_element_can_be_assigned_by_mask_to_its_own_tensor():
    x = torch.tensor([-1.0, 2.0, 3.0], requires_grad=True)
    y = x.clone()
    y[y > 0] = y[0]
    y.sum().backward()
    assert y.tolist() == [-1, -1, -1]
    assert x.grad.tolist() == [3, 0, 0]


@pytest.mark.parametrize("value", [5.0, torch.tensor(5.0)])
def test_assigning_one_value_to_an_expanded_tensor_is_refused(value):
    x = torch.zeros(3)
    with pytest.raises(RuntimeError, match="single memory location"):
        x.expand(2, 3)[:, 0] = value
    assert x.tolist() == [0, 0, 0]
