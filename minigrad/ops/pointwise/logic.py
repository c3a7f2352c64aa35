"""Logic: `&`, `|`, `~` and their kin, `all` and `any`. None has a derivative."""

import operator
from functools import partial
from typing import Any

from minigrad.backend.arrays import Array
from minigrad.core import Elementwise, Op, Tensor, apply
from minigrad.ops.arguments import Dims, Operand, check_tensor, dims_of, flag
from minigrad.ops.pointwise.comparison import Comparison
from minigrad.ops.spellings import in_place, operators, public, tensor_op


class LogicalAnd(Comparison):
    def forward(self, input: Array, other: Array) -> Array:
        return self.xp.logical_and(input, other)


@tensor_op
def logical_and(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """True where both are non-zero."""
    check_tensor(other, "other")
    return apply(LogicalAnd, input, other, out=out)


class LogicalOr(Comparison):
    def forward(self, input: Array, other: Array) -> Array:
        return self.xp.logical_or(input, other)


@tensor_op
def logical_or(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """True where either is non-zero."""
    check_tensor(other, "other")
    return apply(LogicalOr, input, other, out=out)


class LogicalNot(Comparison):
    def forward(self, input: Array) -> Array:
        return self.xp.logical_not(input)


@tensor_op
def logical_not(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """True where the input is zero."""
    return apply(LogicalNot, input, out=out)


class Bitwise(Elementwise):
    """The ops behind `&`, `|`, `^`, `<<` and `>>`."""

    combine: Any

    def forward(self, input: Array, other: Array) -> Array:
        if (input if hasattr(input, "dtype") else other).dtype.kind == "f":  # both have one dtype
            raise NotImplementedError(
                "bitwise operators need bools or integers, not floats. They bind tighter "
                "than comparisons, so write (a > 0) & (b > 0) with its brackets."
            )
        return self.combine(input, other)


class And(Bitwise):
    combine = operator.and_


class Or(Bitwise):
    combine = operator.or_


class Xor(Bitwise):
    combine = operator.xor


class Lshift(Bitwise):
    combine, refuses_bool = operator.lshift, NotImplementedError


class Rshift(Bitwise):
    combine, refuses_bool = operator.rshift, NotImplementedError


class Invert(Elementwise):
    def forward(self, input: Array) -> Array:
        return ~input


def invert(input: Tensor) -> Tensor:
    """`~input`."""
    if input.is_floating_point():
        raise TypeError(f"~ needs bools or integers, not {input.dtype}")
    return apply(Invert, input)


class LogicalXor(Comparison):
    def forward(self, input: Array, other: Array) -> Array:
        return self.xp.logical_xor(input, other)


@tensor_op
def logical_xor(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """True where just one of the two is non-zero."""
    check_tensor(other, "other")
    return apply(LogicalXor, input, other, out=out)


@public
def bitwise_and(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input & other`."""
    return apply(And, input, other, out=out)


@public
def bitwise_or(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input | other`."""
    return apply(Or, input, other, out=out)


@public
def bitwise_xor(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input ^ other`."""
    return apply(Xor, input, other, out=out)


@tensor_op
def bitwise_not(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`~input`."""
    if input.is_floating_point():
        raise NotImplementedError(f"bitwise_not needs bools or integers, not {input.dtype}")
    return apply(Invert, input, out=out)


class Truth(Op):
    def forward(self, input: Array, dims: tuple[int, ...], keepdim: bool, test: str) -> Array:
        answer = getattr(input, test)(axis=dims, keepdims=keepdim)
        return answer.astype("uint8") if input.dtype == "uint8" else answer  # the old mask dtype


def _truth(test: str, input: Tensor, dim: Dims, keepdim: bool) -> Tensor:
    no_dims = isinstance(dim, (tuple, list)) and not dim  # unlike in `sum`, that means none
    dims = () if no_dims else dims_of(dim, input.ndim)
    return apply(Truth, input, dims, flag(keepdim, "keepdim"), test)


@tensor_op
def all(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Whether every element is non-zero.

    >>> (torch.tensor([1, 2]) > 0).all()
    tensor(True)
    """
    return _truth("all", input, dim, keepdim)


@tensor_op
def any(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Whether some element is non-zero.

    >>> (torch.tensor([1, 2]) > 1).any()
    tensor(True)
    """
    return _truth("any", input, dim, keepdim)


class LogicMethods:
    all, any = all, any
    logical_and, logical_and_ = logical_and, in_place(logical_and)
    logical_not, logical_not_ = logical_not, in_place(logical_not)
    logical_or, logical_or_ = logical_or, in_place(logical_or)
    bitwise_and, bitwise_and_ = bitwise_and, in_place(bitwise_and)
    bitwise_not, bitwise_not_ = bitwise_not, in_place(bitwise_not)
    bitwise_or, bitwise_or_ = bitwise_or, in_place(bitwise_or)
    bitwise_xor, bitwise_xor_ = bitwise_xor, in_place(bitwise_xor)
    logical_xor, logical_xor_ = logical_xor, in_place(logical_xor)
    __and__, __rand__, __iand__ = operators(partial(apply, And))
    __or__, __ror__, __ior__ = operators(partial(apply, Or))
    __xor__, __rxor__, __ixor__ = operators(partial(apply, Xor))
    __lshift__, __rlshift__, __ilshift__ = operators(partial(apply, Lshift))
    __rshift__, __rrshift__, __irshift__ = operators(partial(apply, Rshift))
    __invert__ = invert
