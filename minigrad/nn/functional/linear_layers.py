"""Linear layers: a matrix product and a bias."""

import math

from minigrad._tensor import Tensor
from minigrad.backend.arrays import Array
from minigrad.core import Args, Op, apply
from minigrad.ops.arguments import check_same_dtype, check_tensor
from minigrad.ops.matrix_products import matmul, product_of
from minigrad.ops.reduction.sum_mean_prod import SumAlong
from minigrad.ops.spellings import public


@public
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Compute `input @ weight.T + bias`. The weight has one row for each output."""
    check_tensor(input, "the input of linear")
    check_tensor(weight, "weight")
    shape, sizes = input._array.shape, weight._array.shape
    if not shape or not sizes or shape[-1] != sizes[-1]:
        raise RuntimeError(
            f"the shapes {shape} and {sizes[::-1]} cannot be multiplied: the input's last size "
            f"must be the layer's in_features, which is the last size of its weight, {sizes}"
        )
    check_same_dtype("linear", input, weight)
    if bias is None:
        return matmul(input, weight.t())
    check_tensor(bias, "bias")
    check_same_dtype("linear", input, bias)
    if len(sizes) == 2 and bias._array.shape == sizes[:1]:
        if len(shape) == 2:
            return apply(Addmm, bias, input, weight)
        if input.is_contiguous():  # only then is PyTorch's result a view
            rows = input.reshape(math.prod(shape[:-1]), shape[-1])
            return apply(Addmm, bias, rows, weight).view(*shape[:-1], sizes[0])
    return matmul(input, weight.t()) + bias


class Addmm(Op):
    """`input @ weight.T + bias`, as one node."""

    plain_rules, widens_half = True, True

    def forward(self, bias: Array, input: Array, weight: Array) -> Array:
        result = product_of(input, weight.T)
        result += bias
        return result

    def d_bias(self, grad: Tensor) -> Tensor:
        return self.use(SumAlong, grad, (0,), False)  # an array's own `sum` drifts over many rows

    def d_input(self, grad: Tensor, weight: Tensor) -> Tensor:
        return grad @ weight

    def d_weight(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad.T @ input

    def jvp(self, args: Args, tangents: list[Tensor | None], result: Tensor) -> Tensor:
        (_, input, weight), (d_bias, d_input, d_weight) = args, tangents
        terms = [] if d_bias is None else [d_bias]
        terms += [] if d_input is None else [d_input @ weight.T]
        terms += [] if d_weight is None else [input @ d_weight.T]
        return sum(terms[1:], terms[0])
