"""Expanding and repeating: as a view with a stride of 0, or as a copy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from minigrad.backend import Array, Layout, Shape, remembered
from minigrad.core import Clone, Linear, Tensor, apply
from minigrad.ops.arguments import check_tensor, dim_of, integer, sequence_of, tuple_of
from minigrad.ops.shape.transposing import Restride
from minigrad.ops.spellings import one_by_one, public, tensor_op


class Expand(Restride):
    def forward(self, input: Layout, shape: Shape) -> Layout:
        new = len(shape) - len(input.shape)
        dims = zip(input.shape, input.strides, shape[new:], strict=True)
        strides = [stride if size == wanted else 0 for size, stride, wanted in dims]
        for dim in reversed(range(new)):
            next_span = shape[dim + 1] * strides[0] if strides else 0
            strides.insert(0, next_span if shape[dim] == 1 else 0)
        return Layout(shape, tuple(strides), input.offset)

    def d_input(self, grad: Tensor) -> Tensor:
        return grad  # backward sums every gradient down to its input's shape


@public
def expand(input: Tensor, *sizes: Any, size: Sequence[int] | None = None) -> Tensor:
    """A view that repeats dims of size 1, with a stride of 0. A size of -1 keeps a dim as it is.

    >>> torch.tensor([1, 2]).expand(3, 2).stride()
    (0, 1)
    """
    given = sequence_of(sizes, size, "the sizes")
    return apply(Expand, input, _expanded_shape(input._array.shape, given))


@remembered
def _expanded_shape(shape: Shape, given: Shape) -> Shape:
    """The shape that was asked for, with each -1 filled in."""
    new = len(given) - len(shape)
    old = [n if m == -1 else m for n, m in zip(shape, given[new:], strict=False)]
    stretches = all(n in (1, m) for n, m in zip(shape, old, strict=False))
    if new < 0 or not stretches or min([*given[:new], *old], default=0) < 0:
        raise RuntimeError(
            f"cannot expand shape {shape} to {given}: lined up from the right, only a dimension "
            "of size 1 can take another size"
        )
    return (*given[:new], *old)


@public
def expand_as(input: Tensor, other: Tensor) -> Tensor:
    """`expand(other.shape)`."""
    check_tensor(other, "other")
    return apply(Expand, input, _expanded_shape(input._array.shape, other._array.shape))


@tensor_op
def broadcast_to(input: Tensor, size: Sequence[int]) -> Tensor:
    """`input.expand(size)`."""
    return expand(input, size=size)


class Repeat(Linear):
    def forward(self, input: Array, counts: tuple[int, ...]) -> Array:
        return self.xp.tile(input, counts)

    def d_input(self, grad: Tensor, input_shape: Shape, counts: tuple[int, ...]) -> Tensor:
        shape = (1,) * (len(counts) - len(input_shape)) + input_shape
        copies = grad.reshape([size for pair in zip(counts, shape, strict=True) for size in pair])
        return copies.sum(tuple(range(0, copies.ndim, 2)))


@public
def repeat(input: Tensor, *counts: Any, repeats: Sequence[int] | None = None) -> Tensor:
    """Tile the tensor so many times along each dim. Unlike `expand`, it copies.

    >>> torch.tensor([1, 2]).repeat(2, 2)
    tensor([[1, 2, 1, 2],
            [1, 2, 1, 2]])
    """
    times = sequence_of(counts, repeats, "the counts")
    if len(times) < input.ndim or min(times, default=0) < 0:
        raise RuntimeError(
            f"repeat needs a count of 0 or more for each dim of shape {tuple(input.shape)}, but "
            f"got {times}. A count of 1 leaves a dim as it is."
        )
    return apply(Repeat, input, times)


@tensor_op
def tile(input: Tensor, dims: Sequence[int]) -> Tensor:
    """Like `repeat`, but missing counts at the front are 1."""
    counts = tuple_of(dims, "the counts")
    return repeat(input, (1,) * (input.ndim - len(counts)) + counts)


@tensor_op
def repeat_interleave(
    input: Tensor,
    repeats: int | Tensor | None = None,
    dim: int | None = None,
    *,
    output_size: int | None = None,
) -> Tensor:
    """Repeat each element, or each slice of `dim`, where it stands: all equally, or each its own.

    >>> torch.tensor([1, 2]).repeat_interleave(2)
    tensor([1, 1, 2, 2])
    """
    if repeats is None:  # the counts alone: repeat their indices
        input, repeats = input._from_host(np.arange(input.numel(), dtype=input._array.dtype)), input
    input, dim = (input.flatten(), 0) if dim is None else (input, dim_of(dim, input.ndim))
    shape, length = input._array.shape, input._array.shape[dim]
    given = repeats._host() if isinstance(repeats, Tensor) else integer(repeats, "repeats")
    counts = np.asarray(given)
    if counts.dtype.kind != "i":
        raise NotImplementedError(f"repeats must hold integers, not {counts.dtype}; use .long()")
    if counts.shape not in ((), (1,), (length,)) or counts.min(initial=0) < 0:
        raise RuntimeError(f"repeats needs one count, or {length} of them, and none negative")
    if isinstance(repeats, Tensor):
        places = np.arange(length, dtype=np.int64).repeat(counts.astype(np.intp))
        result = input.index_select(dim, input._from_host(places))
    else:
        stretched = input.unsqueeze(dim + 1).expand(*shape[: dim + 1], given, *shape[dim + 1 :])
        result = apply(Clone, stretched, None).flatten(dim, dim + 1)
    if output_size not in (None, result.shape[dim]):
        raise RuntimeError(f"output_size is {output_size}, for {result.shape[dim]} slices")
    return result


class ExpandingMethods:
    expand, expand_as = expand, expand_as
    repeat, repeat_interleave = repeat, repeat_interleave
    broadcast_to, tile = one_by_one(broadcast_to), one_by_one(tile)
