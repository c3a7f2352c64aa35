"""What nodes save, and how backward notices that it has changed."""

import pytest

import minigrad as torch


def leaf(*values):
    return torch.tensor(values, requires_grad=True)


def test_only_what_a_needed_gradient_uses_is_saved():
    x, constant = leaf(2.0) * 1, torch.tensor([3.0])
    y, z = x * constant, x * constant
    x.add_(1)  # only the constant's gradient would need x
    y.backward(retain_graph=True)
    constant.add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        z.backward()


def test_an_index_tensor_is_saved_too():
    index = torch.tensor([0])
    y = leaf(1.0, 2.0)[index]
    index += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.backward()


@pytest.mark.parametrize("create_graph", [False, True])
def test_backward_refuses_a_saved_tensor_that_was_detached_in_place(create_graph):
    x = torch.ones(2, requires_grad=True)
    y = x * 1
    loss = y.sin().sum()
    y.detach_()
    with pytest.raises(RuntimeError, match="detach"):
        torch.autograd.grad(loss, x, create_graph=create_graph)


def test_detaching_a_tensor_that_was_not_saved_is_harmless():
    x = torch.zeros(2, requires_grad=True)
    y = x * 3
    loss = y.exp().sum()  # saves its result, not y
    y.detach_()
    loss.backward()
    assert x.grad.tolist() == [3, 3]


def test_the_largest_of_one_value_is_single_use_like_any_other():
    largest = torch.tensor(2.0, requires_grad=True).max(0).values
    largest.backward()
    with pytest.raises(RuntimeError, match="a second time"):
        largest.backward()


@pytest.mark.parametrize("use", [lambda x, mask: x[mask], torch.masked_select])
def test_a_mask_is_saved_for_backward(use):
    mask = torch.tensor([True, False])
    picked = use(torch.ones(2, requires_grad=True), mask)
    mask[1] = True
    with pytest.raises(RuntimeError, match=r"(?s)inplace operation.*mask\[1\] = True"):
        picked.sum().backward()
