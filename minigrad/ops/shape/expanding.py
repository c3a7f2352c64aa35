"""Expanding and repeating: as a view with a stride of 0, or as a copy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from minigrad.backend.arrays import Array
from minigrad.backend.layout import Layout, Shape
from minigrad.extend import Linear, Tensor, ViewOp, apply
from minigrad.ops.arguments import check_tensor, sequence_of
from minigrad.ops.spellings import one_by_one, public, tensor_op


class Expand(ViewOp):
    def forward(self, input: Layout, shape: Shape) -> Layout:
        new = len(shape) - len(input.shape)
        dims = zip(input.shape, input.strides, shape[new:])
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
    given, shape = sequence_of(sizes, size, "the sizes"), input._array.shape
    new = len(given) - len(shape)
    wanted = (*given[:new], *[n if m == -1 else m for n, m in zip(shape, given[new:])])
    stretches = all(n in (1, m) for n, m in zip(shape, wanted[new:]))
    if new < 0 or not stretches or min(wanted, default=0) < 0:
        raise RuntimeError(
            f"cannot expand shape {shape} to {given}: lined up from the right, only a dimension "
            "of size 1 can take another size"
        )
    return apply(Expand, input, wanted)


@public
def expand_as(input: Tensor, other: Tensor) -> Tensor:
    """`expand(other.shape)`."""
    check_tensor(other, "other")
    return expand(input, other.shape)


@tensor_op
def broadcast_to(input: Tensor, size: Sequence[int]) -> Tensor:
    """`input.expand(size)`."""
    return expand(input, size=size)


class Repeat(Linear):
    def forward(self, input: Array, counts: tuple[int, ...]) -> Array:
        return self.xp.tile(input, counts)

    def d_input(self, grad: Tensor, input_shape: Shape, counts: tuple[int, ...]) -> Tensor:
        shape = (1,) * (len(counts) - len(input_shape)) + input_shape
        copies = grad.reshape([size for pair in zip(counts, shape) for size in pair])
        return copies.sum(tuple(range(0, copies.ndim, 2)))


@public
def repeat(input: Tensor, *counts: Any, repeats: Sequence[int] | None = None) -> Tensor:
    """Tile the tensor so many times along each dim. Unlike `expand`, it copies."""
    times = sequence_of(counts, repeats, "the counts")
    if len(times) < input.ndim or min(times, default=0) < 0:
        raise RuntimeError(
            f"repeat needs a count of 0 or more for each dim of shape {tuple(input.shape)}, but "
            f"got {times}. A count of 1 leaves a dim as it is."
        )
    return apply(Repeat, input, times)


class ExpandingMethods:
    expand = expand
    expand_as = expand_as
    repeat = repeat
    broadcast_to = one_by_one(broadcast_to)
