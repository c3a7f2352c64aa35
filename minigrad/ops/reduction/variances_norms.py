"""Variances and norms: how far values spread, and how long a vector is."""

import math
from typing import Any

from minigrad.backend import Array, DType
from minigrad.core import Op, Tensor, apply, renamed, warn
from minigrad.ops.arguments import Dims, check_floating, check_tensor, dims_of, flag, number
from minigrad.ops.copy import promoted
from minigrad.ops.likeness import also_saving
from minigrad.ops.pointwise.masking import Where
from minigrad.ops.pointwise.powers import PowerOfTensor
from minigrad.ops.pointwise.rounding_clamping import Sign
from minigrad.ops.reduction.common import Axes, Reduction, count_of, restore, summable
from minigrad.ops.reduction.sum_mean_prod import Mean
from minigrad.ops.spellings import tensor_op

SpreadAndMean = tuple[Tensor, Tensor]


def _variance(input: Array, dims: Axes, keepdim: bool, freedom: float) -> Array:
    """In float64: small differences of large numbers lose digits, and their squares overflow."""
    centred = input.astype("float64")
    centred -= centred.sum(axis=dims, keepdims=True) / count_of(input.shape, dims)
    centred *= centred
    return centred.sum(axis=dims, keepdims=keepdim) / freedom


class Var(Reduction):
    plain_rules = True

    def forward(self, input: Array, dims: Axes, keepdim: bool, freedom: float) -> Array:
        return _variance(input, dims, keepdim, freedom).astype(input.dtype)

    def d_input(self, grad: Any, input: Any, dims: Axes, keepdim: bool, freedom: float) -> Any:
        centred = input - self.use(Mean, input, dims, True)
        return restore(grad, dims, keepdim) * centred * 2 / freedom


class Std(Var):
    def forward(self, input: Array, dims: Axes, keepdim: bool, freedom: float) -> Array:
        return self.xp.sqrt(_variance(input, dims, keepdim, freedom)).astype(input.dtype)

    def d_input(  # type: ignore[override]
        self, grad: Tensor, input: Tensor, result: Tensor, dims: Axes, keepdim: bool, freedom: float
    ) -> Any:
        d_variance = self.use(Where, result == 0, 0, grad / (2 * result))
        return super().d_input(d_variance, input, dims, keepdim, freedom)


def _spread(
    kind: type[Op], input: Tensor, dim: Any, unbiased: bool | None, keepdim: bool, correction: Any
) -> Tensor:
    check_floating(input, kind.__name__.lower())
    if isinstance(dim, bool):  # the old spelling, `x.var(False)`
        dim, unbiased = None, dim
    if unbiased is not None and correction is not None:
        raise TypeError("give unbiased or correction, not both")
    if correction is None:
        correction = 1 if unbiased is None or flag(unbiased, "unbiased") else 0
    correction = number(correction)
    dims = dims_of(dim, input.ndim)
    count = count_of(input._array.shape, dims)
    if count <= correction:
        warn(f"no degrees of freedom are left: {count} values, and a correction of {correction}")
    return apply(kind, input, dims, keepdim, max(count - correction, 0))


@tensor_op
def var(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """The variance, dividing by `n - correction`. Unlike in NumPy, the correction is 1.

    >>> torch.tensor([1.0, 3.0, 5.0]).var()
    tensor(4.)
    """
    return _spread(Var, input, dim, unbiased, keepdim, correction)


@tensor_op
def std(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """The standard deviation: the square root of `var`.

    >>> torch.tensor([1.0, 3.0, 5.0]).std()
    tensor(2.)
    """
    return _spread(Std, input, dim, unbiased, keepdim, correction)


@tensor_op
def var_mean(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> SpreadAndMean:
    """`var` and `mean`, as a pair."""
    spread = _spread(Var, input, dim, unbiased, keepdim, correction)
    return _with_mean(spread, input, dim, keepdim, "VarMeanBackward0")


@tensor_op
def std_mean(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> SpreadAndMean:
    """`std` and `mean`, as a pair."""
    spread = _spread(Std, input, dim, unbiased, keepdim, correction)
    return _with_mean(spread, input, dim, keepdim, "StdMeanBackward0")


def _with_mean(spread: Tensor, x: Tensor, dim: Dims, keepdim: bool, label: str) -> SpreadAndMean:
    mean = x.mean(None if isinstance(dim, bool) else dim, keepdim)
    return renamed(spread, label), also_saving(renamed(mean, label), input=x)


class Norm(Reduction):
    label, plain_rules = "LinalgVectorNormBackward0", True

    def forward(self, input: Array, dims: Axes, keepdim: bool, p: float) -> Array:
        if p == 2:
            return self.xp.sqrt((input * input).sum(axis=dims, keepdims=keepdim))
        sizes = self.xp.abs(input)
        if math.isinf(p):
            return (sizes.max if p > 0 else sizes.min)(axis=dims, keepdims=keepdim)
        if p == 0:
            return (sizes != 0).sum(axis=dims, keepdims=keepdim, dtype=input.dtype)
        return (sizes if p == 1 else sizes**p).sum(axis=dims, keepdims=keepdim) ** (1 / p)

    def d_input(
        self, grad: Any, input: Any, result: Any, dims: Axes, keepdim: bool, p: float
    ) -> Any:
        grad, result = restore(grad, dims, keepdim), restore(result, dims, keepdim)
        if p == 2:
            return grad * self.use(Where, result == 0, 0, input / result)
        if p == 1:
            return grad * self.use(Sign, input)
        if math.isinf(p):
            ties = (abs(input) == result) | (input != input)
            grad, count = promoted(grad, ties.sum(dims, keepdims=True))
            return grad * self.use(Sign, input) * ties / count
        slopes = self.use(Sign, input) * self.use(PowerOfTensor, abs(input) / result, p - 1)
        return grad * self.use(Where, (input == 0) | (result == 0), 0, slopes)


class Count(Norm):
    """The 0-norm. A count has no gradient, not even zeros."""

    label, plain_rules = Norm.label, False

    def d_input(self, grad: Any, input: Any, result: Any) -> None:  # type: ignore[override]
        return None


@tensor_op
def norm(
    input: Tensor,
    p: float | str | None = "fro",
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: DType = None,
) -> Tensor:
    """The p-norm, `sum(|x| ** p) ** (1 / p)`; by default the length. Its slope at 0 is 0.

    >>> torch.tensor([3.0, 4.0]).norm()
    tensor(5.)
    """
    check_floating(input, "norm")
    if isinstance(p, str) and p != "fro":
        raise RuntimeError(f"minigrad has the norms 'fro' and p = a number, not {p!r}")
    order, dims = 2 if p in ("fro", None) else number(p), dims_of(dim, input.ndim)
    if (order < 0 or math.isinf(order)) and not count_of(input.shape, dims):
        raise RuntimeError(f"the {order}-norm of no elements is not defined")
    return apply(Norm if order else Count, summable(input, dtype), dims, keepdim, order)


@tensor_op
def dist(input: Tensor, other: Tensor, p: float = 2) -> Tensor:
    """The p-norm of `input - other`."""
    check_tensor(other, "other")
    return renamed(norm(input - other, number(p)), "DistBackward0")


class NormMethods:
    dist, norm = dist, norm
    std, var = std, var
