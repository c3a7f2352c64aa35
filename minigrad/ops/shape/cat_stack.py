"""Joining and splitting: `cat` and `stack`."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from minigrad.backend import Shape, dtypes, remembered
from minigrad.backend.arrays import Array, along, in_order
from minigrad.core import Args, Linear, Tensor, apply, wrap
from minigrad.core.advanced.signatures import Rule
from minigrad.ops.arguments import check_tensor, dim_of
from minigrad.ops.likeness import CHANNELS_LAST, has_channels_last
from minigrad.ops.spellings import numpy_keywords, public


class Stack(Linear):
    """Its arguments are any number of tensors and then a dim, so each call lists its own rules."""

    plain_rules = True

    def run(self, args: Args) -> Tensor:
        *arrays, dim = self.unwrap(args)
        self.rules = list(map(_rule_for, range(len(arrays))))
        return wrap(self.join(arrays, dim))

    def join(self, arrays: Sequence[Array], dim: int) -> Array:
        xp, self.dim = self.xp, dim
        dtype = functools.reduce(dtypes.promote, {array.dtype for array in arrays})
        return xp.asarray(xp.concatenate(self.parts(arrays), dim, dtype=dtype), order="C")

    def parts(self, arrays: Sequence[Array]) -> Sequence[Array]:
        with_new_dim = along(self.dim, None)
        return [array[with_new_dim] for array in arrays]

    def piece(self, grad: Any, number: int) -> Any:
        """Each input gets its own piece of the gradient."""
        return grad[along(self.dim, number)]


@remembered
def _rule_for(number: int) -> Rule:
    # A closure would give the garbage collector two more objects to walk, for each input.
    return Rule(number, number, lambda op, grad, number=number: op.piece(grad, number), {})


class Cat(Stack):
    def join(self, arrays: Sequence[Array], dim: int) -> Array:
        joined = super().join(arrays, dim)
        is_last = joined.ndim == 4 and all(map(has_channels_last, arrays))
        return in_order(joined, CHANNELS_LAST) if is_last else joined

    def parts(self, arrays: Sequence[Array]) -> Sequence[Array]:
        self.shapes = [array.shape for array in arrays]
        sizes = [0 if shape == (0,) else shape[self.dim] for shape in self.shapes]
        self.starts = [0, *itertools.accumulate(sizes)]
        return [array for array in arrays if array.shape != (0,)] or arrays

    def piece(self, grad: Any, number: int) -> Any:
        if self.shapes[number] == (0,):
            return grad.new_zeros(0) if isinstance(grad, Tensor) else self.xp.zeros(0, grad.dtype)
        return grad[along(self.dim, slice(*self.starts[number : number + 2]))]


@numpy_keywords
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors end to end along a dimension that they already have.

    >>> torch.cat([torch.tensor([1, 2]), torch.tensor([3])])
    tensor([1, 2, 3])
    """
    shapes = _shapes_of(tensors, "cat")
    if () in shapes:
        raise RuntimeError("0-dim tensors have no dimension to be concatenated along; use stack")
    # `tensor([])` may be joined to anything, so that a loop can start from it.
    used = [shape for shape in shapes if shape != (0,)] or shapes
    first = used[0]
    dim = dim_of(dim, len(first))
    others = first[:dim] + first[dim + 1 :]
    for shape in used[1:]:
        if len(shape) != len(first) or shape[:dim] + shape[dim + 1 :] != others:
            raise RuntimeError(
                f"cat needs tensors with as many dims, whose sizes match except in dim {dim}, but "
                f"got the shapes {first} and {shape}"
            )
    return apply(Cat, *tensors, dim)


@numpy_keywords
def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors of one shape along a new dimension.

    >>> torch.stack([torch.tensor([1, 2]), torch.tensor([3, 4])])
    tensor([[1, 2],
            [3, 4]])
    """
    shapes = _shapes_of(tensors, "stack")
    dim = dim_of(dim, len(shapes[0]) + 1)
    for shape in shapes:
        if shape != shapes[0]:
            raise RuntimeError(f"stack needs tensors of equal size, not {shapes[0]} and {shape}")
    return apply(Stack, *tensors, dim)


def _shapes_of(tensors: Sequence[Tensor], op: str) -> list[Shape]:
    if not isinstance(tensors, (tuple, list)):
        raise TypeError(f"{op} takes a list or tuple of tensors, not {type(tensors).__name__}")
    for number, tensor in enumerate(tensors):
        if not isinstance(tensor, Tensor):
            check_tensor(tensor, f"item {number} given to {op}")
    if not tensors:
        raise (ValueError if op == "cat" else RuntimeError)(f"{op} needs at least one tensor")
    return [tensor._array.shape for tensor in tensors]


concat = concatenate = cat


def _with_dims(tensors: Sequence[Tensor], ndim: int, op: str) -> list[Tensor]:
    _shapes_of(tensors, op)  # which checks them
    return [x if x.ndim >= ndim else x[(None,) * (ndim - x.ndim)] for x in tensors]


@public
def hstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join vectors end to end, or matrices side by side."""
    parts = _with_dims(tensors, 1, "hstack")
    return cat(parts, 0 if parts[0].ndim == 1 else 1)


@public
def vstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join matrices one below the other. A vector counts as a row."""
    return cat(_with_dims(tensors, 2, "vstack"))
