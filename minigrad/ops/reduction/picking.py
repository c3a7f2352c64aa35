"""Choosing elements along a dimension, for ops that return `values` and `indices`."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from minigrad.backend.arrays import Array
from minigrad.extend import Tensor, apply, renamed, wrap
from minigrad.ops.arguments import Dims, dims_of, flag
from minigrad.ops.indexing.keys import Index, key_along


class ValuesAndIndices(NamedTuple):
    """Some elements, and where along the dimension each one was."""

    values: Tensor
    indices: Tensor

    def __repr__(self) -> str:
        name = type(self).__name__
        return f"torch.return_types.{name}(\nvalues={self.values!r},\nindices={self.indices!r})"

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"'torch.return_types.{type(self).__name__}' object has no attribute {name!r}: it is "
            "a pair of tensors. Take its .values or its .indices first."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return named_pair, (type(self).__name__, *self)


@functools.cache
def _return_type(op: str) -> Any:
    return type(op, (ValuesAndIndices,), {"__slots__": ()})


def named_pair(op: str, values: Tensor, indices: Tensor) -> ValuesAndIndices:
    return _return_type(op)(values, indices)  # type: ignore[no-any-return]


def picked(op: str, input: Tensor, indices: Array, dim: int, keepdim: bool) -> ValuesAndIndices:
    """The elements at `indices`, which has the input's dims. Only they get a gradient."""
    if not (flag(keepdim, "keepdim") and input.ndim):
        indices = indices.squeeze(dim)
    index = wrap(indices.astype("int64", order="C"))
    if input.ndim:
        values = apply(Index, input, key_along(index, dim, keepdim))
    else:
        values = apply(Index, input.unsqueeze(0), [index])
    label = "MedianBackward1" if op == "median" else f"{op.capitalize()}Backward0"
    return named_pair(op, renamed(values, label), index)


def rows_of(input: Tensor) -> Array:
    return input._array.reshape(input.shape or 1)


def check_not_empty(input: Tensor, dim: Dims, error: type[Exception] = RuntimeError) -> None:
    whole = dim is None or (isinstance(dim, tuple | list) and not dim)
    if any(input.shape[d] == 0 for d in dims_of(dim, input.ndim)):
        raise (error if whole else IndexError)(
            f"there is no element to choose: the shape is {tuple(input.shape)} and dim is {dim}"
        )
