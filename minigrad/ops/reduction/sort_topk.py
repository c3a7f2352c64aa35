"""Sorting: `sort`, `topk` and `median`."""

from typing import Any

import numpy as np

from minigrad.backend.arrays import Array, along, library_of, order_of
from minigrad.core import Tensor, apply, renamed
from minigrad.ops.arguments import dim_of, dims_of, flag, integer
from minigrad.ops.likeness import laid_out
from minigrad.ops.reduction.common import Axes, check_not_empty
from minigrad.ops.reduction.min_max import OneOfAll, ValuesAndIndices, chosen_from, picked, rows_of
from minigrad.ops.spellings import tensor_op


@tensor_op
def sort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = None
) -> ValuesAndIndices:
    """The sorted `values`, and the `indices` that they came from. The sort is always stable."""
    dim, descending = dim_of(dim, input.ndim), flag(descending, "descending")
    found = picked("sort", input, _order(rows_of(input), dim, descending), dim, True)
    for part in found:
        laid_out(part, order_of(input._array))
    renamed(found.values, "SortBackward0" if stable is None else "SortBackward1")
    return found


@tensor_op
def argsort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False
) -> Tensor:
    """The indices that would sort the input.

    >>> torch.tensor([30, 10, 20]).argsort()
    tensor([1, 2, 0])
    """
    indices = _order(rows_of(input), dim_of(dim, input.ndim), flag(descending, "descending"))
    indices = indices.astype("int64", order="C", copy=False).reshape(input._array.shape)
    return laid_out(chosen_from(input.detach(), indices), order_of(input._array))


@tensor_op
def topk(
    input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
) -> ValuesAndIndices:
    """The `k` largest, or smallest, `values` along `dim` and their `indices`, always in order."""
    dim, rows = dim_of(dim, input.ndim), rows_of(input)
    if rows.dtype.kind == "b":
        raise RuntimeError("topk does not take bools; convert with .int() first")
    if not 0 <= integer(k, "k") <= rows.shape[dim]:
        raise RuntimeError(f"k={k} is out of range: dim {dim} has {rows.shape[dim]} elements")
    indices = _first_in_order(rows, dim, k if input.ndim else 1, flag(largest, "largest"))
    return picked("topk", input, indices, dim, True)


def _first_in_order(rows: Array, dim: int, k: int, descending: bool) -> Array:
    """The first `k` of `_order`. For a few out of many, only those few are sorted."""
    length = rows.shape[dim]
    are_few = length >= 64 and rows.size >= 1024 and 0 < k <= length // 2
    if not are_few or type(rows) is not np.ndarray or (rows != rows).any():
        return _order(rows, dim, descending)[along(dim, slice(k))]
    rows, place = np.moveaxis(rows, dim, -1), length - k if descending else k - 1
    last = np.partition(rows, place)[..., place, None]  # the value that just gets in
    chosen = rows >= last if descending else rows <= last
    if np.count_nonzero(chosen) > k * last.size:  # of those that tie for it, the first ones do
        ties = rows == last
        spare = chosen.sum(-1, keepdims=True) - k
        chosen &= ~ties | (ties.cumsum(-1) <= ties.sum(-1, keepdims=True) - spare)
    places = (np.flatnonzero(chosen) % length).reshape(*rows.shape[:-1], k)
    order = _order(np.take_along_axis(rows, places, -1), rows.ndim - 1, descending)
    return np.moveaxis(np.take_along_axis(places, order, -1), -1, dim)


def _order(rows: Array, dim: int, descending: bool) -> Array:
    """Indices that sort. Equal elements keep their order, and NaN counts as the largest."""
    if not descending:
        return rows.argsort(axis=dim, kind="stable")
    backwards = along(dim, slice(None, None, -1))
    return rows.shape[dim] - 1 - _order(rows[backwards], dim, False)[backwards]


class Median(OneOfAll):
    def forward(self, input: Array, dims: Axes, keepdim: bool) -> Array:
        if not input.size:
            return self.xp.full((), float("nan"), dtype="float64").astype(input.dtype)
        row = input.reshape(-1)
        if self.xp is np and not (row != row).any():  # finding the middle needs no full sort
            return np.partition(row, (row.size - 1) // 2)[(row.size - 1) // 2]
        return row[_median_index(row, 0)].reshape(())


def _median_index(rows: Array, dim: int) -> Array:
    nans, place = rows != rows, (rows.shape[dim] - 1) // 2
    middle = _order(rows, dim, False)[along(dim, slice(place, place + 1))]
    first_nan = nans.argmax(axis=dim, keepdims=True)
    return library_of(rows).where(nans.any(axis=dim, keepdims=True), first_nan, middle)


@tensor_op
def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """The middle element (of two, the lower); or along `dim`, the `values` and `indices`."""
    if input._array.dtype.kind == "b":
        raise NotImplementedError("median does not take bools; convert with .int() first")
    if dim is None and keepdim:
        raise TypeError("median takes keepdim only with a dim")
    if dim is None:
        return apply(Median, input, dims_of(None, input.ndim), False)
    dim = dim_of(dim, input.ndim)
    check_not_empty(input, dim)
    return picked("median", input, _median_index(rows_of(input), dim), dim, keepdim)


class SortingMethods:
    argsort, median = argsort, median
    sort, topk = sort, topk
