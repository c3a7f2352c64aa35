"""Comparisons: their results are bools, so they have no derivatives."""

from typing import Any

import numpy as np

from minigrad.backend.arrays import Array
from minigrad.core import Elementwise, Tensor, apply
from minigrad.core.advanced.promotion import library_of_all
from minigrad.ops.arguments import Operand, check_same_dtype, check_tensor, flag
from minigrad.ops.parsing import array_from
from minigrad.ops.spellings import in_place, operator, tensor_op


class Comparison(Elementwise):
    gives_bool = True

    def d_input(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)  # used only by `x.lt_(y)`, whose result stays a float

    d_other = d_input


class Eq(Comparison):
    def forward(self, input: Array, other: Array) -> Array:
        return input == other


@tensor_op
def eq(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input == other`, element by element."""
    return apply(Eq, input, other, out=out)


def equals(input: Tensor, other: Any) -> Tensor:
    """The `==` operator. Left to Python, a tensor and a NumPy array would just be unequal."""
    is_array = isinstance(other, np.ndarray)
    return eq(input, input._from_host(array_from(other)) if is_array else other)


class Ne(Comparison):
    def forward(self, input: Array, other: Array) -> Array:
        return input != other


@tensor_op
def ne(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input != other`, element by element."""
    return apply(Ne, input, other, out=out)


class Lt(Comparison):
    def forward(self, input: Array, other: Array) -> Array:
        return input < other


@tensor_op
def lt(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input < other`, element by element."""
    return apply(Lt, input, other, out=out)


class Le(Comparison):
    def forward(self, input: Array, other: Array) -> Array:
        return input <= other


@tensor_op
def le(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input <= other`, element by element."""
    return apply(Le, input, other, out=out)


class Gt(Comparison):
    def forward(self, input: Array, other: Array) -> Array:
        return input > other


@tensor_op
def gt(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input > other`, element by element."""
    return apply(Gt, input, other, out=out)


class Ge(Comparison):
    def forward(self, input: Array, other: Array) -> Array:
        return input >= other


@tensor_op
def ge(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input >= other`, element by element."""
    return apply(Ge, input, other, out=out)


@tensor_op
def isnan(input: Tensor) -> Tensor:
    """True where the input is NaN, the one value that differs from itself.

    >>> torch.tensor([1.0, torch.inf, torch.nan]).isnan()
    tensor([False, False,  True])
    """
    return ne(input, input)


class IsInf(Comparison):
    def forward(self, input: Array) -> Array:
        return self.xp.isinf(input)


@tensor_op
def isinf(input: Tensor) -> Tensor:
    """True where the input is inf or -inf."""
    return apply(IsInf, input)


class IsFinite(Comparison):
    def forward(self, input: Array) -> Array:
        return self.xp.isfinite(input)


@tensor_op
def isfinite(input: Tensor) -> Tensor:
    """True where the input is neither infinite nor NaN.

    >>> torch.tensor([1.0, torch.inf, torch.nan]).isfinite()
    tensor([ True, False, False])
    """
    return apply(IsFinite, input)


@tensor_op
def isclose(
    input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    """True where `|input - other| <= atol + rtol * |other|`."""
    check_tensor(other, "other")
    check_same_dtype("isclose", input, other)
    if rtol < 0 or atol < 0:
        raise RuntimeError(f"tolerances cannot be negative, but rtol={rtol} and atol={atol}")
    a, b = (x.detach() if x.is_floating_point() else x * 1.0 for x in (input, other))
    error = (a - b).abs()
    close = eq(input, other) | (isfinite(error) & (error <= atol + rtol * b.abs()))
    return close | (isnan(a) & isnan(b)) if flag(equal_nan, "equal_nan") else close


@tensor_op
def allclose(
    input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds for every element.

    >>> torch.allclose(torch.tensor(2.0).sqrt() ** 2, torch.tensor(2.0))
    True
    """
    return bool(isclose(input, other, rtol, atol, equal_nan).all())


@tensor_op
def equal(input: Tensor, other: Tensor) -> bool:
    """Whether the two have the same shape and the same values.

    >>> torch.equal(torch.ones(2), torch.ones(1, 2))
    False
    """
    check_tensor(other, "other")
    library_of_all([input, other])
    return input._array.shape == other._array.shape and bool(apply(Eq, input, other)._array.all())


class ComparisonMethods:
    eq, eq_ = eq, in_place(eq)
    ge, ge_ = ge, in_place(ge)
    gt, gt_ = gt, in_place(gt)
    le, le_ = le, in_place(le)
    lt, lt_ = lt, in_place(lt)
    ne, ne_ = ne, in_place(ne)
    allclose, equal, isclose = allclose, equal, isclose
    isfinite, isinf, isnan = isfinite, isinf, isnan
    __eq__, __ne__ = operator(equals), operator(ne)  # type: ignore[assignment]
    __lt__, __le__, __gt__, __ge__ = operator(lt), operator(le), operator(gt), operator(ge)
