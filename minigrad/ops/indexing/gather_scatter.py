"""Indexing: `gather`, `scatter`, `index_select` and their kin, along one dimension."""

from typing import Any

from minigrad.backend import Array, Shape, broadcast, dtypes, remembered
from minigrad.core import IN_PLACE, Op, Tensor, apply, renamed
from minigrad.core.advanced.promotion import library_of_all
from minigrad.ops.arguments import Number, Operand, check_same_dtype, check_tensor, dim_of
from minigrad.ops.indexing.keys import ALL, Index, IndexPut, Key, Unindex, check_bounds, key_along
from minigrad.ops.shape.reshaping import reshape_temporary
from minigrad.ops.spellings import numpy_keywords, tensor_op


class Gather(Index):
    def d_input(self, grad: Tensor, input: Tensor, key: Key) -> Tensor:  # type: ignore[override]
        return self.use(Unindex, grad, input.shape, key)  # PyTorch saves the whole input here


class IndexSelect(Index):
    """`Index` under the name that PyTorch shows: IndexSelectBackward0."""


class Scatter(IndexPut):
    """`IndexPut` under the name that PyTorch shows: ScatterBackward0."""


class ScatterNumber(IndexPut):
    label = "ScatterBackward1"


class ScatterAdd(IndexPut):
    """`IndexPut` under the name that PyTorch shows: ScatterAddBackward0."""


class IndexAdd(IndexPut):
    def d_values(self, grad: Tensor, values: Tensor, key: Key) -> Tensor:  # type: ignore[override]
        return self.use(Index, grad, key)  # PyTorch saves the values here


def _at_least_1d(tensor: Tensor) -> Tensor:
    return tensor if tensor.ndim else tensor.unsqueeze(0)


def _check_index(input: Tensor, index: Tensor) -> None:
    check_tensor(index, "index")
    library_of_all([input, index])
    if index._array.dtype not in (dtypes.int64.numpy, dtypes.int32.numpy):
        raise RuntimeError(f"an index must be int64 or int32, not {index.dtype}; use .long()")


def _element_key(input: Tensor, dim: int, index: Tensor) -> Key:
    """The key for `gather` and `scatter`, where each element of `index` names one of `input`."""
    _check_index(input, index)
    shape, index = input._array.shape or (1,), _at_least_1d(index)
    dim = dim_of(dim, len(shape))
    if not index._array.size:
        return [index.long().reshape(0)] * len(shape)
    if not _covers(shape, index._array.shape, dim):
        raise RuntimeError(
            f"an index of shape {tuple(index.shape)} does not suit shape {shape}: it needs as many "
            f"dims, and can be larger only in dim {dim}"
        )
    check_bounds(index, dim, shape[dim], RuntimeError)
    return key_along(index, dim)


@remembered
def _covers(whole: Shape, part: Shape, exempt: int | None = None) -> bool:
    """Whether `whole` has as many dims as `part`, and is as large in each."""
    fits = [n <= m or dim == exempt for dim, (n, m) in enumerate(zip(part, whole, strict=False))]
    return len(whole) == len(part) and all(fits)


@tensor_op
def gather(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """Pick one element for each element of `index`: for dim 1, `input[i, index[i, j]]`.

    >>> torch.tensor([[1, 2, 3], [4, 5, 6]]).gather(1, torch.tensor([[2], [0]]))
    tensor([[3],
            [4]])
    """
    picked = apply(Gather, _at_least_1d(input), _element_key(input, dim, index))
    if picked._array.shape == index._array.shape:
        return picked
    return renamed(reshape_temporary(picked, index.shape), Gather.label)


def _write(kind: type[IndexPut], input: Tensor, values: Tensor, key: Key, out: Any) -> Tensor:
    accumulate = kind in (ScatterAdd, IndexAdd)
    if input.ndim:
        return apply(kind, input, values, key, accumulate, out=out)
    result = apply(kind, input.unsqueeze(0), values, key, accumulate, out=out)
    return input if out is IN_PLACE else renamed(reshape_temporary(result, ()), kind.label)


def _scatter(
    kind: type[IndexPut], input: Tensor, dim: int, index: Tensor, src: Any, out: Any
) -> Tensor:
    key = _element_key(input, dim, index)
    if kind is Scatter and not isinstance(src, Tensor):
        return _write(ScatterNumber, input, input.new_full((), src), key, out)
    check_tensor(src, "src")
    check_same_dtype("scatter", input, src)
    src, shape = _at_least_1d(src), index._array.shape or (1,)
    if 0 in shape:
        src = src.reshape(-1)[:0]
    elif not _covers(src._array.shape, shape):
        raise RuntimeError(f"src, {tuple(src.shape)}, must cover the index, {shape}")
    elif src._array.shape != shape:
        src = src[tuple(map(slice, shape))]
    return _write(kind, input, src, key, out)


@tensor_op
def scatter(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Operand | None = None,
    *,
    value: Number | None = None,
) -> Tensor:
    """A copy with `src` written where `gather` would read: for dim 1, at `[i, index[i, j]]`.

    >>> torch.zeros(2, 3).scatter(1, torch.tensor([[2], [0]]), 1.0)
    tensor([[0., 0., 1.],
            [1., 0., 0.]])
    """
    return _scatter(Scatter, input, dim, index, value if src is None else src, None)


@numpy_keywords
def scatter_(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Operand | None = None,
    *,
    value: Number | None = None,
) -> Tensor:
    """`scatter`, in place."""
    return _scatter(Scatter, input, dim, index, value if src is None else src, IN_PLACE)


@tensor_op
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """Like `scatter`, but adds. A place that is named twice is added to twice.

    >>> torch.zeros(2).scatter_add(0, torch.tensor([1, 1]), torch.tensor([3.0, 4.0]))
    tensor([0., 7.])
    """
    return _scatter(ScatterAdd, input, dim, index, src, None)


@numpy_keywords
def scatter_add_(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """`scatter_add`, in place."""
    return _scatter(ScatterAdd, input, dim, index, src, IN_PLACE)


def _slice_key(input: Tensor, dim: int, index: Tensor) -> Key:
    """The key for `index_select` and `index_add`, where `index` names whole slices."""
    _check_index(input, index)
    dim = dim_of(dim, input.ndim)
    if index.ndim > 1:
        raise IndexError(f"the index must be a vector, but its shape is {tuple(index.shape)}")
    check_bounds(index, dim, (input._array.shape or (1,))[dim], RuntimeError if dim else IndexError)
    return [ALL] * dim + [_at_least_1d(index)]


@tensor_op
def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """A copy of the slices of `dim` that `index` lists.

    >>> torch.arange(6).view(2, 3).index_select(1, torch.tensor([2, 0]))
    tensor([[2, 0],
            [5, 3]])
    """
    picked = apply(IndexSelect, _at_least_1d(input), _slice_key(input, dim, index))
    if input.ndim:
        return picked
    if picked.numel() != 1:
        raise RuntimeError(f"a 0-dim tensor can be selected once, not {picked.numel()} times")
    return renamed(reshape_temporary(picked, ()), IndexSelect.label)


def _index_add(
    input: Tensor, dim: int, index: Tensor, source: Tensor, alpha: Number, out: Any
) -> Tensor:
    check_tensor(source, "source")
    key = _slice_key(input, dim, index)
    check_same_dtype("index_add", input, source)
    shape = list(input._array.shape or (1,))
    shape[len(key) - 1] = index.numel()
    if list(source._array.shape or (1,)) != shape or source.ndim != input.ndim:
        raise RuntimeError(f"source must have shape {tuple(shape)}, not {tuple(source.shape)}")
    values = source if alpha == 1 else source * source.new_full((), alpha)
    return _write(IndexAdd, input, values, key, out)


@tensor_op
def index_add(
    input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Number = 1
) -> Tensor:
    """A copy with slice `i` of `source`, times `alpha`, added to slice `index[i]`."""
    return _index_add(input, dim, index, source, alpha, None)


@numpy_keywords
def index_add_(
    input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Number = 1
) -> Tensor:
    """`index_add`, in place."""
    return _index_add(input, dim, index, source, alpha, IN_PLACE)


@tensor_op
def take_along_dim(input: Tensor, indices: Tensor, dim: int | None = None) -> Tensor:
    """`gather`, with the other dims broadcast first. With no `dim`, from the flattened input."""
    check_tensor(indices, "indices")
    if dim is None:
        return gather(input.reshape(-1), 0, indices.reshape(-1))
    dim = dim_of(dim, input.ndim)
    if indices.ndim != input.ndim or indices.dtype is not dtypes.int64:
        raise RuntimeError(
            f"the indices must be int64 and have {input.ndim} dims, like the input, but are "
            f"{indices.dtype} of shape {tuple(indices.shape)}"
        )
    shapes = input._array.shape, indices._array.shape
    shape = list(broadcast(*[(*own[:dim], 1, *own[dim + 1 :]) for own in shapes]))
    shape[dim] = -1
    from_the_front = apply(FromTheFront, indices, shapes[0][dim])
    return gather(input.expand(shape), dim, from_the_front.expand(shape))


class FromTheFront(Op):
    def forward(self, input: Array, size: int) -> Array:
        return self.xp.where(input < 0, input + size, input)


class GatherScatterMethods:
    index_add, index_add_ = index_add, index_add_
    scatter, scatter_ = scatter, scatter_
    scatter_add, scatter_add_ = scatter_add, scatter_add_
    gather, index_select, take_along_dim = gather, index_select, take_along_dim
