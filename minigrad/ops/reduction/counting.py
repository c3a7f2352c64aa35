"""Counting: how often each value occurs. It is done on the host, whatever the device."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from minigrad.backend.arrays import Array
from minigrad.core import Op, Tensor, apply, renamed
from minigrad.ops.arguments import check_floating, check_same_dtype, check_tensor, dim_of, integer
from minigrad.ops.creation.ranges import linspace
from minigrad.ops.results import named_result
from minigrad.ops.spellings import tensor_op


class Counted(Op):
    """Puts numbers that were found on the host into the graph, where backward refuses them."""

    def forward(self, input: Array, found: Array) -> Array:
        return found

    def d_input(self, grad: Tensor) -> NoReturn:
        raise NotImplementedError(
            "the derivative of unique, bincount and histogram is not implemented. Call detach() on "
            "their input, or select by index to keep the gradient."
        )


def _result(input: Tensor, found: Any, label: str) -> Tensor:
    return renamed(apply(Counted, input, input._from_host(found)), label)


@tensor_op
def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The different values, or slices along `dim`, always sorted.

    On request also the place of each element among them, and how often each occurs.

    >>> torch.tensor([3, 1, 3]).unique(return_counts=True)
    (tensor([1, 3]), tensor([1, 2]))
    """
    axis = None if dim is None else dim_of(dim, input.ndim)
    values, inverse, counts = np.unique(
        input._host(), return_inverse=True, return_counts=True, axis=axis, equal_nan=False
    )
    label = "Unique2Backward0" if dim is None else "UniqueDimBackward0"
    found = _result(input, np.ascontiguousarray(values), label)
    inverse = inverse.reshape(input.shape if dim is None else -1)
    extras = [inverse] * return_inverse + [counts] * return_counts
    return (found, *[input._from_host(x.astype(np.int64)) for x in extras]) if extras else found


@tensor_op
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each of 0, 1, 2 and so on occurs; or with `weights`, what theirs add up to.

    >>> torch.tensor([0, 2, 2]).bincount()
    tensor([1, 0, 2])
    """
    labels = input._host()
    if labels.dtype.kind not in "iu":
        raise NotImplementedError(f"bincount counts integers, not {input.dtype}; use .long()")
    if labels.ndim != 1 or labels.min(initial=0) < 0 or integer(minlength, "minlength") < 0:
        raise RuntimeError("bincount needs a vector, with no negative value or minlength")
    if weights is None:
        counts = np.bincount(labels.astype(np.intp, copy=False), None, minlength)
        return input._from_host(counts.astype(np.int64))
    check_tensor(weights, "weights")
    if weights.shape != input.shape:
        raise RuntimeError(f"weights needs the shape {labels.shape}, not {tuple(weights.shape)}")
    sums = np.bincount(labels.astype(np.intp, copy=False), weights._host(), minlength)
    dtype = np.float32 if weights._array.dtype == np.float32 else np.float64
    return _result(weights, sums.astype(dtype), "NotImplemented")


@tensor_op
def histogram(
    input: Tensor,
    bins: int | Tensor = 100,
    *,
    range: Sequence[float] | None = None,
    weight: Tensor | None = None,
    density: bool = False,
) -> Any:
    """How many elements fall in each bin: the `hist`, and the `bin_edges`.

    `bins` is a number of equal bins across `range`, or a tensor of their edges.
    """
    check_floating(input, "histogram", NotImplementedError)
    values = input._host()
    if isinstance(bins, Tensor):
        check_same_dtype("histogram", input, bins)
        edges = bins._host().copy()
    else:
        low, high = range or ((values.min(), values.max()) if values.size else (0, 1))
        if integer(bins, "bins") < 1 or not (np.isfinite([low, high]).all() and low <= high):
            raise RuntimeError(f"cannot divide the range from {low} to {high} into {bins} bins")
        margin = 0.5 if low == high else 0
        edges = linspace(low - margin, high + margin, bins + 1, dtype=input.dtype)._host()
    weights = None if weight is None else weight._host()
    hist = np.histogram(values, edges, weights=weights)[0].astype(values.dtype)
    if density:
        hist = hist / hist.sum() / np.diff(edges)
    counted, bounds = (_result(input, found, "NotImplemented") for found in (hist, edges))
    return named_result("histogram", hist=counted, bin_edges=bounds)


class CountingMethods:
    bincount, histogram, unique = bincount, histogram, unique
