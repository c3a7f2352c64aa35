"""Joining and splitting: `split`, `chunk` and `unbind`.

They have any number of results, so they make their nodes by hand.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from minigrad.backend.layout import Layout, Shape
from minigrad.extend import (
    Edges,
    Grads,
    Node,
    Tensor,
    attach,
    edge_to,
    is_tracked,
    make_view,
    modes,
)
from minigrad.ops.arguments import check_tensor, dim_of, integer, integers
from minigrad.ops.shape.cat_stack import cat, stack, zeros_for_missing
from minigrad.ops.shape.slicing import Select, Slice
from minigrad.ops.spellings import public, tensor_op


class SplitBackward(Node):
    """The pieces' gradients are joined, with zeros for any piece that was not used."""

    def __init__(self, label: str, input: Tensor, shapes: list[Shape], join: Any) -> None:
        super().__init__(label, [edge_to(input)], len(shapes))
        self.shapes, self.join = shapes, join

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        like = next((grad for grad in grads if grad is not None), None)
        return [None if like is None else self.join(zeros_for_missing(grads, self.shapes, like))]


def _pieces(label: str, input: Tensor, layouts: list[Layout], join: Any) -> tuple[Tensor, ...]:
    why = "is one of several that came from one call (split, chunk, unbind or a for loop)"
    pieces = tuple(make_view(input, layout, why) for layout in layouts)
    if modes.grad_enabled and is_tracked(input):
        node = SplitBackward(label, input, [layout.shape for layout in layouts], join)
        for output, piece in enumerate(pieces):
            attach(piece, node, output)
    return pieces


def _length(input: Tensor, dim: int) -> int:
    if not input.ndim:
        raise RuntimeError("a 0-dim tensor cannot be split")
    return input.shape[dim_of(dim, input.ndim)]


def _split(label: str, input: Tensor, sizes: Sequence[int], dim: int) -> tuple[Tensor, ...]:
    dim, whole = dim_of(dim, input.ndim), input._layout()
    bounds = itertools.pairwise([0, *itertools.accumulate(sizes)])
    layouts = [Slice().forward(whole, dim, range(start, stop)) for start, stop in bounds]
    return _pieces(label, input, layouts, lambda grads: cat(grads, dim))


@public
def split(
    tensor: Tensor, split_size_or_sections: int | Sequence[int], dim: int = 0
) -> tuple[Tensor, ...]:
    """Cut a dimension into views of one size (the last may be shorter), or of the listed sizes.

    >>> torch.split(torch.arange(5), [1, 4])
    (tensor([0]), tensor([1, 2, 3, 4]))
    """
    check_tensor(tensor, "the input of split")
    length = _length(tensor, dim)
    if isinstance(split_size_or_sections, tuple | list):
        sizes = integers((split_size_or_sections,))
        if sum(sizes) != length or min(sizes, default=0) < 0:
            raise RuntimeError(
                f"the sizes {sizes} must add up to {length}, the size of dim {dim}, with none "
                "negative"
            )
        return _split("SplitWithSizesBackward0", tensor, sizes, dim)
    size = integer(split_size_or_sections, "a size")
    if size < 0 or (size == 0 and length):
        raise RuntimeError(f"cannot split a dimension of size {length} into pieces of size {size}")
    even = [min(size, length - start) for start in range(0, length, size or 1)]
    return _split("SplitBackward0", tensor, even or [0], dim)


@tensor_op
def chunk(input: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    """Cut a dimension into at most `chunks` views, all of one size but for the last.

    >>> torch.arange(5).chunk(2)
    (tensor([0, 1, 2]), tensor([3, 4]))
    """
    length = _length(input, dim)
    if integer(chunks, "chunks") < 1:
        raise RuntimeError(f"chunks must be at least 1, not {chunks}")
    return split(input, -(-length // chunks) if length else [0] * chunks, dim)


@tensor_op
def unbind(input: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """A view for each index of a dimension, which disappears. This is what a `for` loop gets.

    >>> torch.arange(6).view(2, 3).unbind()
    (tensor([0, 1, 2]), tensor([3, 4, 5]))
    """
    if not input.ndim:
        raise IndexError("a 0-dim tensor has no dimension to unbind")
    dim, whole = dim_of(dim, input.ndim), input._layout()
    layouts = [Select().forward(whole, dim, index) for index in range(whole.shape[dim])]
    return _pieces("UnbindBackward0", input, layouts, lambda grads: stack(grads, dim))


class SplittingMethods:
    chunk = chunk
    unbind = unbind

    def split(self: Any, split_size: int | Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
        """`torch.split`, whose size has another keyword here.

        >>> torch.arange(5).split(2)
        (tensor([0, 1]), tensor([2, 3]), tensor([4]))
        """
        return split(self, split_size, dim)
