"""Arithmetic: dividing, and remainders."""

from typing import NoReturn

import numpy as np

from minigrad.backend import Array, division
from minigrad.core import Elementwise, Tensor, apply
from minigrad.ops.arguments import Operand
from minigrad.ops.pointwise.arithmetic import mul
from minigrad.ops.spellings import in_place, operator, operators, public, tensor_op


class Div(Elementwise):
    plain_rules, gives_float = True, True

    def forward(self, input: Array, other: Array) -> Array:
        return input / other

    def forward_in_place(self, input: Array, other: Array) -> None:
        input /= other

    def d_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad / other

    def d_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return -grad * (input / other / other)


class WholeDivision(Elementwise):
    """What the divisions that round have in common: for integers there is no inf to return."""

    refuses_bool = NotImplementedError

    def check(self, other: Array) -> None:
        if hasattr(other, "dtype") and other.dtype.kind != "f" and (other == 0).any():
            raise RuntimeError("ZeroDivisionError: an integer tensor was divided by zero")


class DivFloor(WholeDivision):
    label = "DivBackward2"

    def forward(self, input: Array, other: Array) -> Array:
        self.check(other)
        return division.floor_divide(input, other)

    # The slopes are 0, yet PyTorch saves what it would for an ordinary division.

    def d_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)

    def d_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)


class DivTrunc(DivFloor):
    label = "DivBackward2"

    def forward(self, input: Array, other: Array) -> Array:
        self.check(other)
        if self.xp.result_type(input, other).kind == "f":
            return self.xp.trunc(input / other)
        return (input - division.fmod(input, other)) // other


class FloorDivide(WholeDivision):
    label, forward = "NotImplemented", DivFloor.forward

    def d_input(self, grad: Tensor) -> NoReturn:
        raise RuntimeError(
            "the derivative of // is not implemented. For a gradient of zero, use "
            "torch.div(a, b, rounding_mode='floor')."
        )

    d_other = d_input


_DIVISIONS = {None: Div, "floor": DivFloor, "trunc": DivTrunc}


@public
def div(
    input: Operand, other: Operand, *, rounding_mode: str | None = None, out: Tensor | None = None
) -> Tensor:
    """`input / other`: floats even for integers, unless rounded by "floor" or "trunc"."""
    if rounding_mode not in _DIVISIONS:
        raise RuntimeError(f"rounding_mode is None, 'floor' or 'trunc', not {rounding_mode!r}")
    return apply(_DIVISIONS[rounding_mode], input, other, out=out)


@public
def true_divide(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input / other`."""
    return apply(Div, input, other, out=out)


@public
def floor_divide(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input // other`, rounded down."""
    return apply(FloorDivide, input, other, out=out)


class FmodByNumber(WholeDivision):
    label = "FmodBackward0"

    def forward(self, input: Array, other: Array) -> Array:
        self.check(other)
        return division.fmod(input, other)

    def d_input(self, grad: Tensor) -> Tensor:
        return grad


class Fmod(FmodByNumber):
    label = "FmodBackward1"

    def d_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return -grad * div(input, other, rounding_mode="trunc")


@tensor_op
def fmod(input: Tensor, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """The remainder that has the sign of `input`, as in C."""
    return apply(Fmod if isinstance(other, Tensor) else FmodByNumber, input, other, out=out)


class RemainderByNumber(FmodByNumber):
    label = "RemainderBackward0"

    def forward(self, input: Array, other: Array) -> Array:
        rest = super().forward(input, other)  # has the sign of `input`
        wrong_side = (rest != 0) & ((rest < 0) != (other < 0))
        if self.xp is np and not wrong_side.any():
            return rest
        return self.xp.where(wrong_side, rest + other, rest)


class Remainder(RemainderByNumber):
    label = "RemainderBackward1"

    def d_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return -grad * div(input, other, rounding_mode="floor")


@public
def remainder(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input % other`, which has the sign of `other`."""
    kind = Remainder if isinstance(other, Tensor) else RemainderByNumber
    return apply(kind, input, other, out=out)


class Reciprocal(Elementwise):
    plain_rules, gives_float = True, True

    def forward(self, input: Array) -> Array:
        return self.xp.reciprocal(input)

    def d_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return -grad * (result * result)


@tensor_op
def reciprocal(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`1 / input`."""
    return apply(Reciprocal, input, out=out)


def rdiv(input: Tensor, other: Operand) -> Tensor:
    """`other / input`, which PyTorch records as a reciprocal and a product."""
    return mul(reciprocal(input), other)


divide = div


class DivisionMethods:
    div, div_ = div, in_place(div)
    floor_divide, floor_divide_ = floor_divide, in_place(floor_divide)
    reciprocal, reciprocal_ = reciprocal, in_place(reciprocal)
    remainder, remainder_ = remainder, in_place(remainder)
    true_divide, true_divide_ = true_divide, in_place(true_divide)
    fmod, fmod_ = fmod, in_place(fmod)
    divide, divide_ = div, div_
    __truediv__, __itruediv__ = operator(true_divide), operator(true_divide_)
    __rtruediv__ = operator(rdiv, reflected=True)
    __floordiv__, __rfloordiv__, __ifloordiv__ = operators(floor_divide)
    __mod__, __rmod__, __imod__ = operators(remainder)
