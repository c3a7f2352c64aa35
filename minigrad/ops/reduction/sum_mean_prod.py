"""Sums, means and products."""

from typing import Any

import numpy as np

from minigrad.backend import Array, DType, Shape, broadcast, remembered
from minigrad.backend.arrays import cells_of, layout_of, strided
from minigrad.core import Linear, Tensor, apply, renamed
from minigrad.ops.arguments import Dims, check_floating, dims_of, integer, integers
from minigrad.ops.reduction.common import Axes, Reduction, count_of, restore, summable
from minigrad.ops.reduction.cumulative import delayed
from minigrad.ops.shape.expanding import Expand
from minigrad.ops.shape.transposing import layout_after
from minigrad.ops.spellings import public, tensor_op


class Sum(Linear):
    """The sum of all elements, as at the end of most losses."""

    plain_rules, widens_half = True, True

    def forward(self, input: Array) -> Array:
        if type(input) is np.ndarray and input.flags.c_contiguous:
            return np.add.reduce(input, None, input.dtype)
        return total_of(input, tuple(range(input.ndim)), False)

    def d_input(self, grad: Any, input_shape: Shape) -> Any:
        # Each element counted once, so each gets the same gradient: one cell, at a stride of 0.
        if isinstance(grad, Tensor):
            return grad.expand(input_shape)
        return np.ndarray(input_shape, grad.dtype, grad, strides=(0,) * len(input_shape))


class SumAlong(Reduction):
    label, plain_rules = "SumBackward1", True

    def forward(self, input: Array, dims: Axes, keepdim: bool) -> Array:
        return total_of(input, dims, keepdim)

    def d_input(self, grad: Any, input_shape: Shape, dims: Axes, keepdim: bool) -> Any:
        grad = restore(grad, dims, keepdim)
        if isinstance(grad, Tensor):
            return grad.expand(input_shape)
        return strided(cells_of(grad), layout_after(Expand, layout_of(grad), input_shape))


class Tally(Reduction):
    """Bools and integers add up in int64."""

    def forward(self, input: Array, dims: Axes, keepdim: bool) -> Array:
        return input.sum(axis=dims, keepdims=keepdim, dtype="int64")


def total_of(input: Array, dims: Axes, keepdim: bool) -> Array:
    # NumPy adds neighbours in memory pairwise, but rows one after another. Over many rows the
    # running total gets so large that float32 rounds away much of what is added.
    if input.size > 1024 and isinstance(input, np.ndarray) and input.dtype == np.float32:
        neighbours = input.flags.c_contiguous and dims[0] == input.ndim - len(dims)
        if not neighbours and count_of(input.shape, dims) > 1024:
            if 0 in dims and len(input) > 64:  # a short run of rows is safe, and twice as fast
                whole = len(input) // 64 * 64
                runs = input[:whole].reshape(-1, 64, *input.shape[1:]).sum(1)
                input = np.concatenate([runs, input[whole:]])
            return input.sum(axis=dims, keepdims=keepdim, dtype=np.float64).astype(np.float32)
    return input.sum(axis=dims, keepdims=keepdim, dtype=input.dtype)


@tensor_op
def sum(input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    """The sum of all elements, or along `dim`. With `keepdim`, summed dims stay, with size 1.

    >>> torch.tensor([[1, 2, 3], [4, 5, 6]]).sum(1, keepdim=True)
    tensor([[ 6],
            [15]])
    """
    if dtype is not None:
        input = input.to(dtype=dtype)
    elif input._array.dtype.kind != "f":
        return apply(Tally, input, dims_of(dim, input.ndim), keepdim)
    if dim is None and keepdim is False:
        return apply(Sum, input)
    return apply(SumAlong, input, dims_of(dim, input.ndim), keepdim)


@tensor_op
def count_nonzero(input: Tensor, dim: Dims = None) -> Tensor:
    """How many elements are not zero: in all, or along `dim`."""
    return (input != 0).sum(dim)


@public
def sum_to_size(input: Tensor, *size: Any) -> Tensor:
    """Undo a broadcast: sum over the dims in which `size` would be stretched to this shape."""
    shape, given = integers(size), input._array.shape
    if shape == given:
        return input
    dims, keepdim = _stretched(shape, given)
    total = apply(SumAlong, summable(input, None), dims, keepdim)
    return total if total._array.shape == shape else total.view(shape)


@remembered
def _stretched(shape: Shape, given: Shape) -> tuple[Axes, bool]:
    """The dims that a broadcast has added or stretched, and whether it has stretched any."""
    if broadcast(shape, given) != given:
        raise RuntimeError(f"shape {shape} does not broadcast to {given}")
    new = len(given) - len(shape)
    stretched = [dim for dim, n in enumerate(shape, start=new) if n != given[dim]]
    return (*range(new), *stretched), bool(stretched)


class Mean(Reduction):
    plain_rules = True

    def forward(self, input: Array, dims: Axes, keepdim: bool) -> Array:
        return total_of(input, dims, keepdim) / count_of(input.shape, dims)

    def d_input(self, grad: Any, input_shape: Shape, dims: Axes, keepdim: bool) -> Any:
        grad, count = restore(grad, dims, keepdim), count_of(input_shape, dims)
        if isinstance(grad, Tensor):
            return grad.expand(input_shape) / count
        return np.full(input_shape, grad / count)


@tensor_op
def mean(input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    """The average of all elements, or along `dim`. The input must hold floats.

    >>> x = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
    >>> x.mean(), x.mean(0)
    (tensor(2.5000), tensor([2., 3.]))
    """
    input = input if dtype is None else input.to(dtype=dtype)
    check_floating(input, "mean")
    average = apply(Mean, input, dims_of(dim, input.ndim), keepdim)
    return average if dim is None and not keepdim else renamed(average, "MeanBackward1")


class Prod(Reduction):
    def forward(self, input: Array, dims: Axes, keepdim: bool) -> Array:
        return input.prod(axis=dims, keepdims=keepdim, dtype=input.dtype)

    def d_input(self, grad: Tensor, input: Tensor, result: Any, dims: Axes, keepdim: bool) -> Any:
        # The product of all the others: `result / input`, unless that would divide by zero.
        grad = restore(grad, dims, keepdim)
        if not input.numel() or (not input.is_cuda and input._array.all()):  # a GPU would wait
            return grad * (restore(result, dims, keepdim) / input)
        rows, dim = (input, dims[0]) if len(dims) == 1 else (input.reshape(-1), 0)
        before = delayed(rows, dim, 1, 1).cumprod(dim)
        after = delayed(rows.flip(dim), dim, 1, 1).cumprod(dim).flip(dim)
        return grad * (before * after).reshape(input.shape)


@tensor_op
def prod(
    input: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: DType = None
) -> Tensor:
    """The product of all elements, or along one `dim`.

    >>> torch.tensor([2, 3, 4]).prod()
    tensor(24)
    """
    dims = dims_of(None if dim is None else integer(dim), input.ndim)
    product = apply(Prod, summable(input, dtype), dims, keepdim)
    return product if dim is None else renamed(product, "ProdBackward1")


class SumMethods:
    count_nonzero, mean, prod = count_nonzero, mean, prod
    sum, sum_to_size = sum, sum_to_size
