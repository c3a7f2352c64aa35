"""Slicing: any strides at all, and how a gradient moves between a base and its view.

Two layouts over one storage say which elements are the same cell. So to carry values from the
one to the other, write them into scratch memory through the first, and read through the second.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from minigrad.backend.arrays import Array, add_at, assign, strided
from minigrad.backend.layout import Layout, Shape, packed, remembered
from minigrad.extend import Linear, Tensor, ViewOp, apply
from minigrad.ops.arguments import dim_of, integer, tuple_of
from minigrad.ops.spellings import public, tensor_op


class AsStrided(ViewOp):
    def forward(self, input: Layout, whole: Layout, part: Layout) -> Layout:
        return part

    def d_input(self, grad: Tensor, whole: Layout, part: Layout) -> Tensor:
        return spread_over(grad, whole, part)


@tensor_op
def as_strided(
    input: Tensor, size: Sequence[int], stride: Sequence[int], storage_offset: int | None = None
) -> Tensor:
    """A view of the input's storage with any shape, strides and offset that stay inside it.

    >>> torch.arange(4).as_strided((3, 2), (1, 1))
    tensor([[0, 1],
            [1, 2],
            [2, 3]])
    """
    offset = input._offset if storage_offset is None else integer(storage_offset, "the offset")
    part = Layout(tuple_of(size, "the sizes"), tuple_of(stride, "the strides"), offset)
    if len(part.shape) != len(part.strides) or min(0, offset, *part.shape, *part.strides) < 0:
        raise RuntimeError(
            f"as_strided needs one stride per size, and nothing negative, but got shape "
            f"{part.shape}, strides {part.strides} and offset {offset}"
        )
    cells = input.untyped_storage().cells.size
    if part.end > cells and 0 not in part.shape:
        raise RuntimeError(
            f"shape {part.shape}, strides {part.strides} and offset {offset} are out of bounds: "
            f"they need {part.end} cells, and the storage has {cells}"
        )
    return apply(AsStrided, input, input._layout(), part)


@remembered
def _within(whole: Layout, part: Layout) -> Layout | None:
    """`part`, counted from the start of `whole`, if that is contiguous and so needs no scratch."""
    holds = whole.offset <= part.offset and part.end <= whole.end and 0 not in part.shape
    contiguous = whole.strides == packed(whole.shape).strides
    return part._replace(offset=part.offset - whole.offset) if holds and contiguous else None


def _scratch(xp: Any, dtype: Any, a: Layout, b: Layout) -> tuple[Array, Layout, Layout]:
    """Zeroed cells that cover both layouts, and the two layouts over those cells."""
    start = min(a.offset, b.offset)
    cells = xp.zeros(max(a.end, b.end) - start, dtype=dtype)
    return cells, a._replace(offset=a.offset - start), b._replace(offset=b.offset - start)


class Reread(Linear):
    def forward(self, input: Array, written: Layout, read: Layout) -> Array:
        if (inner := _within(written, read)) and input.flags.c_contiguous:
            return strided(input.reshape(-1), inner).copy()
        cells, written, read = _scratch(self.xp, input.dtype, written, read)
        if written.may_overlap:  # elements that share a cell add up
            add_at(cells, strided(self.xp.arange(cells.size, dtype="int64"), written), input)
        else:
            assign(strided(cells, written), input)
        return strided(cells, read).copy()

    def d_input(self, grad: Tensor, written: Layout, read: Layout) -> Tensor:
        return reread(grad, read, written)


@public
def reread(values: Tensor, written: Layout, read: Layout) -> Tensor:
    return apply(Reread, values, written, read)


@public
def spread_over(grad: Tensor, whole: Layout, part: Layout) -> Tensor:
    """The gradient for `whole`, given the gradient for its view `part`."""
    spread = reread(grad, part, whole)
    if whole.may_overlap:  # elements that share a cell share its gradient
        return spread / reread(grad.new_ones(whole.shape), whole, whole)
    return spread


class Overwrite(Linear):
    def forward(self, input: Array, piece: Array, whole: Layout, part: Layout) -> Array:
        if inner := _within(whole, part):
            result = input.copy()
            assign(strided(result.reshape(-1), inner), piece)
            return result
        cells, whole, part = _scratch(self.xp, input.dtype, whole, part)
        assign(strided(cells, whole), input)
        assign(strided(cells, part), piece)
        return strided(cells, whole).copy()

    def d_input(self, grad: Tensor, whole: Layout, part: Layout) -> Tensor:
        return overwrite(grad, grad.new_zeros(part.shape), whole, part)

    def d_piece(self, grad: Tensor, whole: Layout, part: Layout) -> Tensor:
        return reread(grad, whole, part)


@public
def overwrite(values: Tensor, piece: Tensor, whole: Layout, part: Layout) -> Tensor:
    """A copy of `values` in which the elements that `part` shows are replaced by `piece`."""
    return apply(Overwrite, values, piece, whole, part)


class Unfold(ViewOp):
    def forward(self, input: Layout, dim: int, size: int, step: int) -> Layout:
        shape, strides = list(input.shape), list(input.strides)
        if not shape:
            return Layout((size,), (1,), input.offset)
        shape[dim], strides[dim] = (shape[dim] - size) // step + 1, strides[dim] * step
        return Layout((*shape, size), (*strides, input.strides[dim]), input.offset)

    def d_input(self, grad: Tensor, input_shape: Shape, dim: int, size: int, step: int) -> Tensor:
        whole = packed(input_shape)
        return spread_over(grad, whole, self.forward(whole, dim, size, step))


@public
def unfold(input: Tensor, dimension: int, size: int, step: int) -> Tensor:
    """A view of the windows of `size` along a dimension, `step` apart, each as a new last dim.

    >>> torch.arange(4).unfold(0, 3, 1)
    tensor([[0, 1, 2],
            [1, 2, 3]])
    """
    dim = dim_of(dimension, input.ndim)
    length = input.shape[dim] if input.ndim else 1
    if not 0 <= integer(size, "size") <= length or integer(step, "step") < 1:
        raise RuntimeError(f"cannot take windows of {size}, {step} apart, out of {length} elements")
    return apply(Unfold, input, dim, size, step)


class StridedMethods:
    as_strided = as_strided
    unfold = unfold
    # The engine lies below the ops, so it reaches these three as methods.
    _reread, _spread_over, _overwrite = reread, spread_over, overwrite
