"""Minima and maxima. Sorting picks its `values` and `indices` in the same way."""

from typing import Any, NamedTuple, cast

from minigrad.backend.arrays import Array, first_extreme, library_of
from minigrad.core import Tensor, apply, notify, renamed, wrap
from minigrad.ops.arguments import Dims, dim_of, dims_of, flag
from minigrad.ops.copy import promoted
from minigrad.ops.indexing.keys import Index, key_along
from minigrad.ops.pointwise.masking import Where
from minigrad.ops.pointwise.rounding_clamping import maximum, minimum
from minigrad.ops.reduction.common import Axes, Reduction, check_not_empty, restore
from minigrad.ops.results import named_result
from minigrad.ops.spellings import tensor_op


class ValuesAndIndices(NamedTuple):
    """Some elements, and where along the dimension each one was."""

    values: Tensor
    indices: Tensor


def chosen_from(input: Tensor, indices: Array) -> Tensor:
    """Indices that the values of `input` have decided. No op makes them: they have no slope."""
    made = wrap(indices)
    notify("indices_made", input, made)
    return made


def picked(op: str, input: Tensor, indices: Array, dim: int, keepdim: bool) -> ValuesAndIndices:
    """The elements at `indices`, which has the input's dims. Only they get a gradient."""
    if not (flag(keepdim, "keepdim") and input.ndim):
        indices = indices.squeeze(dim)
    index = chosen_from(input, indices.astype("int64", order="C"))
    if input.ndim:
        values = apply(Index, input, key_along(index, dim, keepdim))
    else:
        values = apply(Index, input.unsqueeze(0), [index])
    label = "MedianBackward1" if op == "median" else f"{op.capitalize()}Backward0"
    return cast(ValuesAndIndices, named_result(op, values=renamed(values, label), indices=index))


def rows_of(input: Tensor) -> Array:
    return input._array if input.ndim else input._array.reshape(1)


class Amax(Reduction):
    plain_rules = True

    def forward(self, input: Array, dims: Axes, keepdim: bool) -> Array:
        return input.max(axis=dims, keepdims=keepdim)

    def d_input(self, grad: Any, input: Any, result: Any, dims: Axes, keepdim: bool) -> Any:
        ties = input == restore(result, dims, keepdim)
        grad, count = promoted(grad, ties.sum(dims, keepdims=True))
        return restore(grad, dims, keepdim) / count * ties


class Amin(Amax):
    def forward(self, input: Array, dims: Axes, keepdim: bool) -> Array:
        return input.min(axis=dims, keepdims=keepdim)


class OneOfAll(Reduction):
    """One element of the whole tensor. All that equal it share the gradient, and NaN equals NaN."""

    plain_rules = True

    def d_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        ties = (input == result) | ((input != input) & (result != result))
        grad, count = promoted(grad, ties.sum())
        return self.use(Where, ties, grad / count, 0)


class Max(OneOfAll):
    label, forward = "MaxBackward1", Amax.forward


class Min(OneOfAll):
    label, forward = "MinBackward1", Amin.forward


@tensor_op
def amax(input: Tensor, dim: Dims = (), keepdim: bool = False) -> Tensor:
    """The largest values along any dims. Ties share the gradient.

    >>> torch.arange(6).view(2, 3).amax(0)
    tensor([3, 4, 5])
    """
    check_not_empty(input, dim)
    return apply(Amax, input, dims_of(dim, input.ndim), keepdim)


@tensor_op
def amin(input: Tensor, dim: Dims = (), keepdim: bool = False) -> Tensor:
    """The smallest values along any dims. Ties share the gradient."""
    check_not_empty(input, dim)
    return apply(Amin, input, dims_of(dim, input.ndim), keepdim)


def _extreme(op: str, input: Tensor, dim: Any, keepdim: bool, other: Any) -> Any:
    if other is not None or (isinstance(dim, Tensor) and keepdim is False):
        return (maximum if op == "max" else minimum)(input, dim if other is None else other)
    if isinstance(dim, float):
        raise TypeError(f"{op} takes a dim or a tensor, not {dim}; clamp() limits by a number")
    if isinstance(dim, (tuple, list)):
        raise TypeError(f"{op} takes one dim, not {dim}; a{op}() takes several")
    if dim is None and keepdim:
        raise TypeError(f"{op} takes keepdim only with a dim")
    if dim is None:
        check_not_empty(input, None)
        return apply(Max if op == "max" else Min, input, dims_of(None, input.ndim), False)
    dim = dim_of(dim, input.ndim)
    check_not_empty(input, dim)
    indices = first_extreme(rows_of(input), f"arg{op}", dim, True)
    return picked(op, input, indices, dim, keepdim)


@tensor_op
def max(
    input: Tensor,
    dim: int | Tensor | None = None,
    keepdim: bool = False,
    *,
    other: Tensor | None = None,
) -> Any:
    """The largest element; or along `dim`, the `values` and `indices`; or `maximum` of two tensors.

    Among ties, `max()` shares the gradient, and `max(dim)` gives it all to the first.

    >>> torch.tensor([[1, 5], [7, 2]]).max(1)
    torch.return_types.max(
    values=tensor([5, 7]),
    indices=tensor([1, 0]))
    """
    return _extreme("max", input, dim, keepdim, other)


@tensor_op
def min(
    input: Tensor,
    dim: int | Tensor | None = None,
    keepdim: bool = False,
    *,
    other: Tensor | None = None,
) -> Any:
    """The smallest element; or along `dim`, the `values` and `indices`; or `minimum` of two.

    >>> torch.tensor([[1, 5], [7, 2]]).min()
    tensor(1)
    """
    return _extreme("min", input, dim, keepdim, other)


def _place_of(op: str, input: Tensor, dim: int | None, keepdim: bool) -> Tensor:
    axis, keepdim = None if dim is None else dim_of(dim, input.ndim), flag(keepdim, "keepdim")
    check_not_empty(input, axis, IndexError)
    if input._array.dtype.kind == "b":
        raise RuntimeError(f"{op} does not take bools; convert with .int() first")
    indices = first_extreme(input._array, op, axis if input.ndim else None, keepdim)
    return chosen_from(input, library_of(input._array).asarray(indices, dtype="int64", order="C"))


@tensor_op
def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The index of the first largest element, along `dim` or in the flattened tensor.

    >>> torch.tensor([[1, 5], [7, 2]]).argmax(1)
    tensor([1, 0])
    """
    return _place_of("argmax", input, dim, keepdim)


@tensor_op
def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The index of the first smallest element, along `dim` or in the flattened tensor."""
    return _place_of("argmin", input, dim, keepdim)


class MinMaxMethods:
    amax, amin, argmax = amax, amin, argmax
    argmin, max, min = argmin, max, min
