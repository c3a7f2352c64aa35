import pytest

import minigrad as torch


@pytest.mark.parametrize("dim", [(), (0,)])
def test_the_gradient_of_a_product_near_the_largest_float_does_not_overflow(dim):
    x = torch.tensor([1e19, 1e19], requires_grad=True)
    x.prod(*dim).backward(torch.tensor(100.0))
    assert x.grad.tolist() == pytest.approx([1e21, 1e21])
