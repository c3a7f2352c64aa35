"""Rounding and clamping: staircases, `clamp`, `maximum` and `minimum`."""

import math
from operator import ge, le, lt
from typing import Any, ClassVar

import numpy as np

from minigrad.backend.arrays import Array
from minigrad.core import Elementwise, Tensor, apply, renamed
from minigrad.ops.arguments import Operand, check_floating, check_tensor, fitted, integer, number
from minigrad.ops.copy import promoted
from minigrad.ops.pointwise.comparison import IsFinite
from minigrad.ops.pointwise.masking import Only, Where
from minigrad.ops.spellings import in_place, tensor_op


class Steps(Elementwise):
    """A staircase: its slope is 0 wherever it has one."""

    refuses_bool: ClassVar[type[Exception] | None] = NotImplementedError

    def d_input(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)


class Floor(Steps):
    def forward(self, input: Array) -> Array:
        return self.xp.floor(input) if input.dtype.kind == "f" else input.copy()


@tensor_op
def floor(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Round down."""
    return apply(Floor, input, out=out)


class Ceil(Steps):
    def forward(self, input: Array) -> Array:
        return self.xp.ceil(input) if input.dtype.kind == "f" else input.copy()


@tensor_op
def ceil(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Round up."""
    return apply(Ceil, input, out=out)


class Round(Steps):
    def forward(self, input: Array) -> Array:
        return self.xp.rint(input) if input.dtype.kind == "f" else input.copy()


class RoundToDecimals(Steps):
    label = "RoundBackward1"

    def forward(self, input: Array, decimals: float) -> Array:
        scale = 10.0 ** max(decimals, -decimals)
        if decimals < 0:
            return self.xp.rint(input / scale) * scale
        return self.xp.rint(input * scale) / scale


@tensor_op
def round(input: Tensor, *, decimals: int | None = None, out: Tensor | None = None) -> Tensor:
    """Round to the nearest whole number, or to `decimals` places. Halves go to the even side.

    >>> torch.tensor([0.5, 1.5, 2.7]).round()
    tensor([0., 2., 3.])
    """
    if decimals is None:
        return apply(Round, input, out=out)
    check_floating(input, "round with decimals", NotImplementedError)
    return apply(RoundToDecimals, input, integer(decimals, "decimals"), out=out)


class Sign(Steps):
    refuses_bool = None

    def forward(self, input: Array) -> Array:
        return ((input > 0).astype("int8") - (input < 0)).astype(input.dtype)  # 0 for NaN


@tensor_op
def sign(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """-1, 0 or 1.

    >>> torch.tensor([-1.0, 0.5, 2.0]).sign()
    tensor([-1.,  1.,  1.])
    """
    return apply(Sign, input, out=out)


class Trunc(Steps):
    def forward(self, input: Array) -> Array:
        return self.xp.trunc(input) if input.dtype.kind == "f" else input.copy()


@tensor_op
def trunc(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Round towards zero."""
    return apply(Trunc, input, out=out)


class Maximum(Elementwise):
    plain_rules = True

    def forward(self, input: Array, other: Array) -> Array:
        return self.xp.maximum(other, input)  # of 0.0 and -0.0, NumPy picks the second

    def d_input(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        input, other = promoted(input, other)
        shared = self.use(Where, input == other, grad / 2, grad)
        return self.use(Where, input < other, 0, shared)

    def d_other(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return self.d_input(grad, other, input)


class Minimum(Maximum):
    def forward(self, input: Array, other: Array) -> Array:
        return self.xp.minimum(other, input)

    def d_input(self, grad: Tensor, input: Tensor, other: Tensor) -> Tensor:
        return super().d_input(grad, other, input)


@tensor_op
def maximum(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The larger of each pair. At a tie, each gets half of the gradient.

    >>> torch.maximum(torch.tensor([1, 5]), torch.tensor([3, 2]))
    tensor([3, 5])
    """
    check_tensor(other, "other")
    return apply(Maximum, input, other, out=out)


@tensor_op
def minimum(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The smaller of each pair. At a tie, each gets half of the gradient."""
    check_tensor(other, "other")
    return apply(Minimum, input, other, out=out)


class Clamp(Elementwise):
    label, refuses_bool, optional = "ClampBackward1", NotImplementedError, True
    plain_rules = True

    def forward(self, input: Array, min: Array, max: Array) -> Array:
        raised = input if min is None else self.xp.maximum(min, input)
        return raised if max is None else self.xp.minimum(max, raised)

    def d_input(self, grad: Tensor, input: Tensor, min: Any, max: Any) -> Tensor:
        grad = grad if min is None else self.use(Only, grad, ge(*promoted(input, min)))
        return grad if max is None else self.use(Only, grad, le(*promoted(input, max)))


class ClampByTensors(Clamp):
    label = "ClampBackward0"

    def d_min(self, grad: Tensor, input: Tensor, min: Tensor, max: Any) -> Tensor:
        below = lt(*promoted(input, min))
        return self.use(Only, grad, below if max is None else below & lt(*promoted(min, max)))

    def d_max(self, grad: Tensor, input: Tensor, min: Any, max: Tensor) -> Tensor:
        above = lt(*promoted(max, input))
        return self.use(Only, grad, above if min is None else above | lt(*promoted(max, min)))


@tensor_op
def clamp(
    input: Tensor,
    min: Operand | None = None,
    max: Operand | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Limit the values to the range from `min` to `max`. At a bound, the slope is 1.

    >>> torch.tensor([-1.0, 0.5, 2.0]).clamp(0, 1)
    tensor([0.0000, 0.5000, 1.0000])
    """
    if min is None and max is None:
        raise RuntimeError("clamp needs a min, a max or both")
    if (min is None or isinstance(min, Tensor)) and (max is None or isinstance(max, Tensor)):
        return apply(ClampByTensors, input, min, max, out=out)
    return apply(Clamp, input, _as_number(min, input), _as_number(max, input), out=out)


def _as_number(bound: Any, input: Tensor) -> Any:
    if isinstance(bound, Tensor) and (bound.requires_grad or bound.ndim):
        raise TypeError("clamp takes two numbers or two tensors as bounds, not one of each")
    bound = None if bound is None else number(bound)
    if type(bound) is int and input._array.dtype.kind in "iu":
        fitted(bound, input._array.dtype)
    return bound


@tensor_op
def clamp_min(input: Tensor, min: Operand, *, out: Tensor | None = None) -> Tensor:
    """`clamp(input, min=min)`."""
    return _one_sided(input, min, None, out, "ClampMinBackward")


@tensor_op
def clamp_max(input: Tensor, max: Operand, *, out: Tensor | None = None) -> Tensor:
    """`clamp(input, max=max)`."""
    return _one_sided(input, None, max, out, "ClampMaxBackward")


def _one_sided(input: Tensor, min: Any, max: Any, out: Tensor | None, label: str) -> Tensor:
    by_tensor = isinstance(min, Tensor) or isinstance(max, Tensor)
    result = clamp(input, min, max, out=out)
    return result if result._view else renamed(result, f"{label}{int(by_tensor)}")


clip = clamp


class NanToNum(Elementwise):
    plain_rules, deciding = True, 1  # the replacements have no say in the dtype

    def forward(self, input: Array, nan: float, posinf: float, neginf: float) -> Array:
        if self.xp is np and np.isfinite(input).all():
            return input.copy()
        result = self.xp.where(input == math.inf, posinf, input)
        return self.xp.where(input != input, nan, self.xp.where(input == -math.inf, neginf, result))

    def d_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * self.use(IsFinite, input)


@tensor_op
def nan_to_num(
    input: Tensor,
    nan: float | None = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Replace NaN by `nan`, and infinities by the given numbers or the dtype's largest ones."""
    largest = float(np.finfo(input._array.dtype).max) if input.is_floating_point() else 0
    posinf, neginf = largest if posinf is None else posinf, -largest if neginf is None else neginf
    return apply(NanToNum, input, *map(number, (nan or 0, posinf, neginf)), out=out)


class ClampingMethods:
    ceil, ceil_ = ceil, in_place(ceil)
    floor, floor_ = floor, in_place(floor)
    round, round_ = round, in_place(round)
    sign, sign_ = sign, in_place(sign)
    trunc, trunc_ = trunc, in_place(trunc)
    clamp, clamp_ = clamp, in_place(clamp, ">>> torch.arange(4).clamp_(1, 2)\ntensor([1, 1, 2, 2])")
    maximum, minimum = maximum, minimum
    clamp_max, clamp_max_ = clamp_max, in_place(clamp_max)
    clamp_min, clamp_min_ = clamp_min, in_place(clamp_min)
    nan_to_num, nan_to_num_ = nan_to_num, in_place(nan_to_num)
    clip, clip_ = clamp, clamp_
