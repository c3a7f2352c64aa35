"""Joining and splitting: `split`, `chunk` and `unbind`."""

import itertools
from collections.abc import Sequence
from typing import Any

from minigrad.backend.layout import Layout, Shape
from minigrad.core import Args, Edges, Grads, Op, Tensor, apply, make_view
from minigrad.core.state import as_tensor
from minigrad.ops.arguments import check_tensor, dim_of, integer, integers
from minigrad.ops.shape.cat_stack import Cat, Stack
from minigrad.ops.shape.slicing import Select, Slice
from minigrad.ops.spellings import public, tensor_op


class Split(Op):
    """An op with several results, each of them a view."""

    plain_rules = True
    inverse: type[Stack] = Cat

    def forward(self, input: Layout, dim: int, sizes: Sequence[int]) -> list[Layout]:
        bounds, cut = itertools.pairwise([0, *itertools.accumulate(sizes)]), Slice().forward
        return [cut(input, dim, range(start, stop)) for start, stop in bounds]

    def d_input(self, grads: list[Tensor]) -> Tensor:
        return apply(self.inverse, *grads, self.dim)

    def run(self, args: Args) -> tuple[Tensor, ...]:
        layouts = self.forward(args[0]._layout(), *args[1:])
        self.dim, self.n_outputs = args[1], len(layouts)
        self.shapes = [layout.shape for layout in layouts]
        why = "is one of several that came from one call (split, chunk, unbind or a for loop)"
        return tuple([make_view(args[0], layout, why) for layout in layouts])

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        # Bare arrays are joined as they are: there may be thousands, and tensors cost more.
        if not any(grad is None or isinstance(grad, Tensor) for grad in grads):
            return [self.inverse().join(grads, self.dim)]
        pieces = with_zeros(list(map(as_tensor, grads)), self.shapes)
        return [self.d_input(pieces) if pieces else None]


class SplitWithSizes(Split):
    """`Split` under the name that PyTorch shows: SplitWithSizesBackward0."""


class Unbind(Split):
    inverse = Stack

    def forward(self, input: Layout, dim: int, sizes: Sequence[int]) -> list[Layout]:
        pick = Select().forward
        return [pick(input, dim, index) for index in sizes]


def with_zeros(grads: Grads, shapes: Sequence[Shape]) -> list[Tensor]:
    """Zeros for the results that were not used; or an empty list, if none was."""
    like = next((grad for grad in grads if grad is not None), None)
    pairs = zip(grads, shapes, strict=True)
    return [] if like is None else [like.new_zeros(n) if g is None else g for g, n in pairs]


def _length(input: Tensor, dim: int) -> int:
    if not input.ndim:
        raise RuntimeError("a 0-dim tensor cannot be split")
    return input.shape[dim_of(dim, input.ndim)]


def _split(kind: type[Split], input: Tensor, sizes: Sequence[int], dim: int) -> tuple[Tensor, ...]:
    return tuple(apply(kind, input, dim_of(dim, input.ndim), sizes)) if sizes else ()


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
        return _split(SplitWithSizes, tensor, sizes, dim)
    size = integer(split_size_or_sections, "a size")
    if size < 0 or (size == 0 and length):
        raise RuntimeError(f"cannot split a dimension of size {length} into pieces of size {size}")
    even = [min(size, length - start) for start in range(0, length, size or 1)]
    return _split(Split, tensor, even or [0], dim)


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
    return _split(Unbind, input, range(_length(input, dim)), dim)


class SplittingMethods:
    chunk, unbind = chunk, unbind

    def split(self: Any, split_size: int | Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
        """`torch.split`, whose size has another keyword here.

        >>> torch.arange(5).split(2)
        (tensor([0, 1]), tensor([2, 3]), tensor([4]))
        """
        return split(self, split_size, dim)
