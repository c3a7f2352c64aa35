"""Joining and splitting: `cat` and `stack`.

They have any number of inputs, so they make their nodes by hand.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

from minigrad.backend import dtypes
from minigrad.backend.layout import Shape
from minigrad.extend import (
    Edges,
    Grads,
    Node,
    Tensor,
    attach,
    edge_to,
    forward_mode,
    is_tracked,
    library_of_all,
    modes,
    notify,
    observers,
    wrap,
)
from minigrad.ops.arguments import check_tensor, dim_of
from minigrad.ops.spellings import numpy_keywords, public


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
    used = [number for number, shape in enumerate(shapes) if shape != (0,)] or [0]
    first = shapes[used[0]]
    dim = dim_of(dim, len(first))
    others = first[:dim] + first[dim + 1 :]
    for shape in (shapes[number] for number in used):
        if len(shape) != len(first) or shape[:dim] + shape[dim + 1 :] != others:
            raise RuntimeError(
                f"cat needs tensors with as many dims, whose sizes match except in dim {dim}, but "
                f"got the shapes {first} and {shape}"
            )
    starts = [0, *itertools.accumulate(0 if shape == (0,) else shape[dim] for shape in shapes)]

    def piece(grad: Tensor, number: int) -> Tensor:
        if shapes[number] == (0,):
            return grad.new_zeros(0)
        return grad.narrow(dim, starts[number], shapes[number][dim])

    def join(xp: Any, arrays: list[Any]) -> Any:
        return xp.concatenate([arrays[number] for number in used], axis=dim)

    return _joined("CatBackward0", tensors, join, piece)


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
            raise RuntimeError(
                f"stack needs tensors of equal size, but got {shapes[0]} and {shape}"
            )
    return _joined(
        "StackBackward0",
        tensors,
        lambda xp, arrays: xp.stack(arrays, axis=dim),
        lambda grad, number: grad.select(dim, number),
    )


def _shapes_of(tensors: Sequence[Tensor], op: str) -> list[Shape]:
    if not isinstance(tensors, tuple | list):
        raise TypeError(f"{op} takes a list or tuple of tensors, not {type(tensors).__name__}")
    for number, tensor in enumerate(tensors):
        check_tensor(tensor, f"item {number} given to {op}")
    if not tensors:
        raise (ValueError if op == "cat" else RuntimeError)(f"{op} needs at least one tensor")
    return [tensor._array.shape for tensor in tensors]


def _joined(
    label: str,
    tensors: Sequence[Tensor],
    join: Callable[[Any, list[Any]], Any],
    piece: Callable[[Tensor, int], Tensor],
) -> Tensor:
    xp = library_of_all(tensors)
    dtype = functools.reduce(dtypes.promote, {x._array.dtype for x in tensors})
    arrays = [x._array.astype(dtype, copy=False) for x in tensors]
    result = wrap(xp.asarray(join(xp, arrays), order="C"))
    if modes.grad_enabled and any(map(is_tracked, tensors)):
        attach(result, JoinBackward(label, [edge_to(x) for x in tensors], piece))
    if modes.levels:
        shapes = [x.shape for x in tensors]
        forward_mode.carry(
            tensors,
            [result],
            lambda ts: [_joined(label, zeros_for_missing(ts, shapes, result), join, piece)],
        )
    if observers:
        notify("tensors_joined", tensors, result)
    return result


class JoinBackward(Node):
    """Each input gets its own piece of the gradient."""

    def __init__(self, label: str, edges: Edges, piece: Callable[[Tensor, int], Tensor]) -> None:
        super().__init__(label, edges)
        self.piece = piece

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        (grad,) = grads
        return [
            None if edge is None or grad is None else self.piece(grad, number)
            for number, edge in enumerate(wanted)
        ]


def zeros_for_missing(pieces: Grads, shapes: Sequence[Shape], like: Tensor) -> list[Tensor]:
    return [like.new_zeros(shape) if x is None else x for x, shape in zip(pieces, shapes)]


concat = concatenate = cat


def _with_dims(tensors: Sequence[Tensor], ndim: int, op: str) -> list[Tensor]:
    shapes = _shapes_of(tensors, op)
    return [x[(None,) * (ndim - len(s))] if len(s) < ndim else x for x, s in zip(tensors, shapes)]


@public
def hstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join vectors end to end, or matrices side by side."""
    parts = _with_dims(tensors, 1, "hstack")
    return cat(parts, 0 if parts[0].ndim == 1 else 1)


@public
def vstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join matrices one below the other. A vector counts as a row."""
    return cat(_with_dims(tensors, 2, "vstack"))
