"""Variances and norms: how long a vector is."""

from __future__ import annotations

import math

from minigrad.backend import dtypes
from minigrad.backend.arrays import Array
from minigrad.extend import Tensor, apply
from minigrad.ops.arguments import Dims, check_floating, dims_of, number
from minigrad.ops.pointwise.masking import where
from minigrad.ops.reduction.common import Axes, Reduction, count_of, restore, summable
from minigrad.ops.spellings import tensor_op


class Norm(Reduction):
    label = "LinalgVectorNormBackward0"

    def forward(self, input: Array, dims: Axes, keepdim: bool, p: float) -> Array:
        sizes = self.xp.abs(input)
        if math.isinf(p):
            return (sizes.max if p > 0 else sizes.min)(axis=dims, keepdims=keepdim)
        if p == 0:
            return (sizes != 0).sum(axis=dims, keepdims=keepdim, dtype=input.dtype)
        return (sizes**p).sum(axis=dims, keepdims=keepdim) ** (1 / p)

    def d_input(
        self, grad: Tensor, input: Tensor, result: Tensor, dims: Axes, keepdim: bool, p: float
    ) -> Tensor:
        grad, result = restore(grad, dims, keepdim), restore(result, dims, keepdim)
        if p in (0, 1):
            return grad * input.sign() * p
        if math.isinf(p):
            ties = (input.abs() == result) | input.isnan()
            return grad * input.sign() * ties / ties.sum(dims, keepdim=True)
        if p == 2:
            return grad * where(result == 0, 0, input / result)
        slopes = input.sign() * (input.abs() / result) ** (p - 1)
        return grad * where((input == 0) | (result == 0), 0, slopes)


@tensor_op
def norm(
    input: Tensor,
    p: float | str | None = "fro",
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
) -> Tensor:
    """The p-norm, `sum(|x| ** p) ** (1 / p)`; by default the length. Its slope at 0 is 0."""
    check_floating(input, "norm")
    if isinstance(p, str) and p != "fro":
        raise RuntimeError(f"minigrad has the norms 'fro' and p = a number, not {p!r}")
    order, dims = 2 if p in ("fro", None) else number(p), dims_of(dim, input.ndim)
    if (order < 0 or math.isinf(order)) and not count_of(input.shape, dims):
        raise RuntimeError(f"the {order}-norm of no elements is not defined")
    return apply(Norm, summable(input, dtype), dims, keepdim, order)


class NormMethods:
    norm = norm
