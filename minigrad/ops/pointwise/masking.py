"""Masks: `where`, `masked_fill` and `masked_select`. The gradient goes to what was chosen."""

from typing import Any

import numpy as np

from minigrad.backend import Array, broadcast
from minigrad.core import IN_PLACE, Elementwise, Tensor, apply, renamed
from minigrad.ops.arguments import Operand, check_mask, check_tensor, fitted
from minigrad.ops.spellings import public, tensor_op

_INTEGERS = {size: np.dtype(f"int{8 * size}") for size in (1, 2, 4, 8)}


def keep_where(mask: Array, floats: Array) -> Array:
    """`where(mask, floats, 0)`, several times faster.

    Multiplying by the mask would turn inf into NaN. Multiplying the floats' bits, as integers,
    leaves each one either exactly as it was or all zeros.
    """
    return (floats.view(_INTEGERS[floats.itemsize]) * mask).view(floats.dtype)


def choose(mask: Array, first: Array, second: Array) -> Array:
    """`where(mask, first, second)`, also by the bits: NumPy's stalls on an irregular mask."""
    bits, others = first.view(_INTEGERS[first.itemsize]), second.view(_INTEGERS[first.itemsize])
    return ((bits ^ others) * mask ^ others).view(first.dtype)


class Only(Elementwise):
    """`where(mask, input, 0)`: what a choice does to a gradient."""

    label, plain_rules, mask_position = "WhereBackward0", True, 1

    def forward(self, input: Array, mask: Array) -> Array:
        return keep_where(mask, input)

    def d_input(self, grad: Tensor, mask: Tensor) -> Tensor:
        return self.use(Only, grad, mask)


class Where(Elementwise):
    plain_rules, mask_position = True, 0

    def forward(self, mask: Array, input: Array, other: Array) -> Array:
        return self.xp.where(mask, input, other)

    def d_input(self, grad: Tensor, mask: Tensor) -> Tensor:
        return self.use(Only, grad, mask)

    def d_other(self, grad: Tensor, mask: Tensor) -> Tensor:
        return self.use(Only, grad, ~mask)


@public
def where(
    condition: Tensor,
    input: Operand | None = None,
    other: Operand | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """`input` where the condition holds and `other` elsewhere.

    Given only a condition, it returns a tuple of indices, as `nonzero(as_tuple=True)` does.

    >>> x = torch.tensor([-1.0, 2.0])
    >>> torch.where(x > 0, x, 0.0)
    tensor([0., 2.])
    """
    if input is None and other is None:
        check_tensor(condition, "the condition")
        return condition.nonzero(as_tuple=True)  # type: ignore[no-any-return]
    if input is None or other is None:
        raise TypeError("where takes a condition and two values to choose from, but got one value")
    check_mask(condition)
    return apply(Where, condition, input, other, out=out)


class MaskedFill(Elementwise):
    plain_rules, writes_one_value, mask_position, deciding = True, True, 1, 1

    def forward(self, input: Array, mask: Array, value: Array) -> Array:
        return self.xp.where(mask, value, input)

    def d_input(self, grad: Tensor, mask: Tensor) -> Tensor:
        return self.use(Only, grad, ~mask)


class MaskedFillWithTensor(MaskedFill):
    label = "MaskedFillBackward1"

    def d_value(self, grad: Tensor, mask: Tensor) -> Tensor:
        return self.use(Only, grad, mask)


def _masked_fill(input: Tensor, mask: Tensor, value: Operand, out: Tensor | None) -> Tensor:
    if not isinstance(value, Tensor):
        return apply(MaskedFill, input, mask, fitted(value, input._array.dtype), out=out)
    if value.ndim:
        raise RuntimeError(f"masked_fill takes one value, not the shape {tuple(value.shape)}")
    return apply(MaskedFillWithTensor, input, mask, value, out=out)


@tensor_op
def masked_fill(input: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """A copy of the input with `value` wherever the mask is True.

    >>> x = torch.tensor([-1.0, 0.5, 2.0])
    >>> x.masked_fill(x < 0, 0)
    tensor([0.0000, 0.5000, 2.0000])
    """
    check_mask(mask)
    return _masked_fill(input.contiguous(), mask.contiguous(), value, None)


@public
def masked_fill_(input: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """Write `value` wherever the mask is True."""
    check_mask(mask)
    return _masked_fill(input, mask, value, IN_PLACE)


@tensor_op
def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """A vector of the elements where the mask is True. The two are broadcast first.

    >>> x = torch.tensor([-1.0, 0.5, 2.0])
    >>> x.masked_select(x > 0)
    tensor([0.5000, 2.0000])
    """
    check_mask(mask)
    shape = broadcast(input._array.shape, mask._array.shape)
    return renamed(input.expand(shape)[mask.expand(shape)], "MaskedSelectBackward0")


class MaskingMethods:
    masked_fill, masked_fill_, masked_select = masked_fill, masked_fill_, masked_select

    def where(self: Any, condition: Tensor, other: Operand) -> Tensor:
        """`torch.where(condition, self, other)`.

        >>> x = torch.tensor([-1.0, 0.5, 2.0])
        >>> x.where(x > 0, 0.0)
        tensor([0.0000, 0.5000, 2.0000])
        """
        return where(condition, self, other)
