"""Slicing: views of some of the elements."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from minigrad.backend.arrays import Array, strided
from minigrad.backend.layout import Layout, Shape, packed
from minigrad.core import Tensor, ViewOp, apply, observers
from minigrad.core.advanced.regions import spread_over
from minigrad.core.modes import modes
from minigrad.ops.arguments import dim_of, integer, tuple_of
from minigrad.ops.shape.transposing import Restride, keeping
from minigrad.ops.spellings import public, tensor_op


class Part(ViewOp):
    """A view of some of the elements. Its gradient goes into the same part of a tensor of zeros."""

    plain_rules = True

    def put_back(self, grad: Tensor | Array, input_shape: Shape, *options: Any) -> Any:
        if isinstance(grad, Tensor):
            whole: Any = grad.new_zeros(input_shape)
            apply(type(self), whole, *options).copy_(grad)
            return whole
        part = self.forward(packed(input_shape), *options)
        if math.prod(input_shape) >= 4096 and (total := self.sum_so_far(grad)) is not None:
            strided(total.ravel(), part)[...] += grad
            return None
        whole = np.zeros(input_shape, grad.dtype)
        strided(whole.ravel(), part)[...] = grad
        return whole

    def sum_so_far(self, grad: Array) -> Array:
        """The array in which backward is adding up the input's gradient, if we may add to it.

        In a loop over `x[i]`, a tensor of zeros for each row would take quadratic time.
        """
        running, edge = modes.backward, self.edges[0]
        if running is None or edge is None or self.hooks is not None or observers:
            return None  # someone may want to see this node's own gradient
        if edge.node not in running.arrived or running.waiting[edge.node] <= 4:
            return None  # the last few rows do bring their zeros, which turn each -0 into 0
        total = running.arrived[edge.node][edge.output]
        is_own = type(total) is np.ndarray and total.base is None and total.flags.c_contiguous
        return total if is_own and total.dtype is grad.dtype else None


class Select(Part):
    def forward(self, input: Layout, dim: int, index: int) -> Layout:
        shape, strides, offset = input
        offset += index * strides[dim]
        return Layout(shape[:dim] + shape[dim + 1 :], strides[:dim] + strides[dim + 1 :], offset)

    def d_input(self, grad: Tensor, input_shape: Shape, dim: int, index: int) -> Any:
        return self.put_back(grad, input_shape, dim, index)


@tensor_op
def select(input: Tensor, dim: int, index: int) -> Tensor:
    """The view at one index of a dimension, which disappears: `x.select(1, i)` is `x[:, i]`."""
    if not input.ndim:
        raise IndexError("a 0-dim tensor has no dimension to index; .item() gives its number")
    dim, index = dim_of(dim, input.ndim), integer(index, "an index")
    return apply(Select, input, dim, from_the_front(index, dim, input._array.shape[dim]))


def from_the_front(index: int, dim: int, size: int) -> int:
    if not -size <= index < size:
        raise IndexError(f"index {index} is out of bounds for dimension {dim} with size {size}")
    return index % size


class Slice(Part):
    def forward(self, input: Layout, dim: int, indices: range) -> Layout:
        shape, strides = list(input.shape), list(input.strides)
        offset = input.offset + indices.start * strides[dim]
        shape[dim] = len(indices)
        strides[dim] *= indices.step
        return Layout(tuple(shape), tuple(strides), offset)

    def d_input(self, grad: Tensor, input_shape: Shape, dim: int, indices: range) -> Any:
        return self.put_back(grad, input_shape, dim, indices)


@tensor_op
def narrow(input: Tensor, dim: int, start: int, length: int) -> Tensor:
    """A view of `length` indices of a dimension, from `start` on."""
    if not input.ndim:
        raise RuntimeError("a 0-dim tensor has no dimension to narrow")
    dim, start, length = dim_of(dim, input.ndim), integer(start, "start"), integer(length, "length")
    size = input._array.shape[dim]
    if not -size <= start <= size:
        raise IndexError(f"start {start} is out of range for dimension {dim} with size {size}")
    start += size if start < 0 else 0
    if not 0 <= length <= size - start:
        raise RuntimeError(f"cannot take {length} indices from {start} on, out of {size}")
    return apply(Slice, input, dim, range(start, start + length))


class Diagonal(Part, Restride):
    def forward(self, input: Layout, above: int, dim1: int, dim2: int) -> Layout:
        shape, strides, offset = input
        row, column = max(-above, 0), max(above, 0)  # where the diagonal starts
        length = max(min(shape[dim1] - row, shape[dim2] - column), 0)
        if length:
            offset += row * strides[dim1] + column * strides[dim2]
        rest = keeping(input, tuple([d for d in range(len(shape)) if d not in (dim1, dim2)]))
        return Layout((*rest.shape, length), (*rest.strides, strides[dim1] + strides[dim2]), offset)

    def d_input(self, grad: Tensor, input_shape: Shape, above: int, dim1: int, dim2: int) -> Any:
        return self.put_back(grad, input_shape, above, dim1, dim2)


@tensor_op
def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A view of the diagonal of two dims, `offset` places above the main one, as a last dim.

    >>> x = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
    >>> x.diagonal()
    tensor([1., 4.])
    """
    first, second = dim_of(dim1, input.ndim), dim_of(dim2, input.ndim)
    if first == second:
        raise RuntimeError(f"a diagonal needs two different dims, not {dim1} and {dim2}")
    return apply(Diagonal, input, integer(offset, "offset"), first, second)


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
    length = input._array.shape[dim] if input.ndim else 1
    if not 0 <= integer(size, "size") <= length or integer(step, "step") < 1:
        raise RuntimeError(f"cannot take windows of {size}, {step} apart, out of {length} elements")
    return apply(Unfold, input, dim, size, step)


class SlicingMethods:
    as_strided, diagonal, narrow = as_strided, diagonal, narrow
    select, unfold = select, unfold
