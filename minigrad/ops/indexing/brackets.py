"""Indexing: square brackets. Integers and slices give views; masks and tensors give copies."""

from collections.abc import Sequence
from itertools import dropwhile
from typing import Any, SupportsIndex

import numpy as np

from minigrad.backend.arrays import library_of, to_device
from minigrad.backend.layout import Layout, Shape, broadcast, memory_order
from minigrad.core import Tensor, apply, apply_in_place, is_tracked, make_view, warn, wrap
from minigrad.core.writes import check_memory
from minigrad.ops.arguments import check_same_dtype, check_tensor, fitted, flag
from minigrad.ops.copy import Copy
from minigrad.ops.indexing.keys import ALL, Index, IndexPut, Key, MaskPut, check_bounds
from minigrad.ops.likeness import laid_out
from minigrad.ops.parsing import array_from, is_table
from minigrad.ops.shape.slicing import Select, Slice, from_the_front
from minigrad.ops.shape.transposing import Alias
from minigrad.ops.spellings import public, tensor_op

_NESTED = (Tensor, Sequence, np.ndarray, slice, type(None), type(...))


@public
def getitem(input: Tensor, index: Any) -> Tensor:
    if type(index) is slice and index.step in (None, 1) and input._array.ndim:  # even `x[:]`
        return apply(Slice, input, 0, range(len(input._array))[index])
    if (selected := _by_integers(input, index)) is not None:
        return selected
    view, picks = _take_views(input, index)
    if picks:
        key = _key(view, picks)
        picked = apply(Index, view, key)
        is_plain = view._array.flags.c_contiguous or picked.ndim < 2
        return picked if is_plain else laid_out(picked, _picked_order(view, key, picked.shape))
    return apply(Alias, input) if view is input else view


@public
def setitem(input: Tensor, index: Any, value: Any) -> None:
    if not isinstance(value, Tensor):
        if not isinstance(value, (int, float, np.integer)):
            raise TypeError(
                f"can't assign a {type(value).__name__} to a tensor; pass a Python number, or make "
                "it a tensor with torch.tensor(value)"
            )
        value = wrap(np.asarray(fitted(value, input._array.dtype)))
    if index is False:  # it picks nothing, and does not even count as a write
        return
    index = None if index is True else index  # it picks everything, in a new first dim
    selected = _by_integers(input, index)
    view, picks = _take_views(input, index) if selected is None else (selected, {})
    if picks:
        if value.shape[:1] == (1,):
            value = _without_leading_ones(value)
        _put(view, picks, value, accumulate=False)
    elif value._array.shape == view._array.shape:
        apply_in_place(Copy, view, value)
    elif value.ndim:
        value = _without_leading_ones(value)
        _check_fit(value._array.shape, view._array.shape)
        view.copy_(value if value.shape == view.shape else value.expand(view.shape))
    else:
        check_memory(view, ())  # only an outright `fill_` may write to an expanded tensor
        view.fill_(value)


def _by_integers(input: Tensor, index: Any) -> Tensor | None:
    """`x[i]` or `x[i, j]`, which loops do so often that they get a short way. Otherwise None."""
    indices = index if type(index) is tuple else (index,)
    if not indices or type(indices[0]) is not int or len(indices) > input._array.ndim:
        return None
    shape, strides, offset = input._layout()
    for dim, part in enumerate(indices):
        if type(part) is not int or not -shape[dim] <= part < shape[dim]:
            return None
        offset += part % shape[dim] * strides[dim]
    if not is_tracked(input):  # with no nodes to record, one view will do
        return make_view(input, Layout(shape[len(indices) :], strides[len(indices) :], offset))
    for dim, part in enumerate(indices):
        input = apply(Select, input, 0, part % shape[dim])
    return input


def _without_leading_ones(values: Tensor) -> Tensor:
    """So that `x[0] = y` takes a `y` of shape (1, n) too."""
    return values.view(tuple(dropwhile(lambda size: size == 1, values.shape)))


def _check_fit(values: Shape, places: Shape) -> None:
    columns = zip(reversed(values), reversed(places), strict=False)
    if len(values) > len(places) or any(size not in (1, room) for size, room in columns):
        raise RuntimeError(
            f"shape mismatch: values of shape {values} cannot be broadcast to the places that the "
            f"index picks, which have shape {places}"
        )


@public
def index_put_(
    input: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False
) -> Tensor:
    """`input[indices] = values`; or with `accumulate`, add them, counting repeated indices."""
    if not isinstance(indices, tuple | list):
        raise TypeError(f"indices must be a tuple of tensors, not {type(indices).__name__}")
    picks, dim = {}, 0
    for tensor in (*indices, values):
        check_tensor(tensor, "each index, and values,")
    for index in map(_checked_index, indices):
        picks[dim] = index
        dim += _dims_taken(index)
    _check_count(input, dim)
    return _put(input, picks, values, flag(accumulate, "accumulate"))


def _put(target: Tensor, picks: dict[int, Tensor], values: Tensor, accumulate: bool) -> Tensor:
    key = _key(target, picks)
    by_one_mask = [index._array.dtype.kind for index in picks.values()] == ["b"]
    fills = by_one_mask and values._array.size == 1 and not accumulate
    if fills:
        check_memory(target, ())  # of the target alone
    else:
        check_same_dtype("assigning through an index", target, values)
    _check_fit(values._array.shape, _spliced(target._array.shape, key, _index_shape(key)))
    if not values.ndim and values.is_cuda != target.is_cuda:
        values = values.to(target.device)
    return apply_in_place(MaskPut if fills else IndexPut, target, values, key, accumulate)


def _take_views(input: Tensor, index: Any) -> tuple[Tensor, dict[int, Tensor]]:
    """Apply the integers, slices and Nones. Returns the view, and the index tensors by its dims."""
    parts = [_read(part) for part in _as_tuple(index)]
    taken = sum(map(_dims_taken, parts))
    _check_count(input, taken)
    view, dim, picks = input, 0, {}
    for part in parts:
        if part is ...:
            dim += input.ndim - taken
        elif part is None:
            view, dim = view.unsqueeze(dim), dim + 1
        elif isinstance(part, slice):
            size = view._array.shape[dim]
            indices = range(*part.indices(size))
            if indices.step < 0:
                raise ValueError(f"a slice's step must be positive, not {part.step}; use flip()")
            # Only `:` and `0:n` are passed over. `-n:` takes everything too, yet is a slice.
            stop = size if part.stop is None else part.stop.__index__()
            if part.start or indices.step != 1 or stop < size:
                view = apply(Slice, view, dim, indices)
            dim += 1
        elif isinstance(part, int):
            as_written = input.ndim - (view.ndim - dim)  # the dims yet to come are the input's last
            index = from_the_front(part, as_written, view._array.shape[dim])
            view = apply(Select, view, dim, index)
        else:
            if not part.ndim:  # True or False: a new dim, which is then kept or emptied
                view, part = view.unsqueeze(dim), part.reshape(1)
            picks[dim] = part
            dim += _dims_taken(part)
    return view, picks


def _as_tuple(index: Any) -> Sequence[Any]:
    if isinstance(index, list) and len(index) < 32 and any(isinstance(x, _NESTED) for x in index):
        warn("a short list of sequences is read as a tuple of indices; write x[tuple(seq)]")
        return index
    return index if isinstance(index, tuple) else (index,)


def _read(part: Any) -> Any:
    """One part of an index as None, `...`, a slice, an int, a mask or an integer tensor."""
    if part is None or part is ... or type(part) in (int, slice):
        return part
    if isinstance(part, Tensor):
        is_integer = not part._array.ndim and part._array.dtype.kind == "i"
        return int(part) if is_integer else _checked_index(part)
    if isinstance(part, (bool, np.bool_, np.ndarray, Sequence)) or is_table(part):
        given = part if isinstance(part, np.ndarray) else array_from(part)
        is_mask = given.dtype in (np.bool_, np.uint8)
        return _read(wrap(array_from(given, None if is_mask else np.dtype(np.int64))))
    if isinstance(part, SupportsIndex):
        return part.__index__()
    raise IndexError(
        f"only integers, slices, ..., None, masks and integer tensors are indices, not {part!r}"
    )


def _checked_index(index: Tensor) -> Tensor:
    if index._array.dtype == np.uint8:
        warn("a uint8 index is read as a mask; say so with .bool(), or convert with .long()")
        return index.bool()
    if index._array.dtype not in (np.int64, np.int32, np.bool_):
        raise IndexError(f"tensors used as indices must be int64, int32 or bool, not {index.dtype}")
    return index


def _dims_taken(part: Any) -> int:
    if isinstance(part, Tensor) and part._array.dtype.kind == "b":
        return part.ndim
    return 0 if part is None or part is ... else 1


def _check_count(input: Tensor, taken: int) -> None:
    if taken > input.ndim:
        hint = "" if input.ndim else "; .item() gives a 0-dim tensor's number"
        raise IndexError(f"too many indices: {taken} for the shape {input._array.shape}{hint}")


def _key(input: Tensor, picks: dict[int, Tensor]) -> Key:
    """Turn masks into index tensors, and check everything against the input's shape."""
    shape, key, unchecked = input._array.shape, list[Any](), []
    for dim, index in picks.items():
        if index.is_cuda and not input.is_cuda:
            raise RuntimeError("indices on the GPU cannot index a tensor on the CPU; use .cpu()")
        key += [ALL] * (dim - len(key))
        if index._array.dtype.kind != "b":
            unchecked.append((index, dim))
            key.append(index if index.is_cuda == input.is_cuda else index.to(input.device))
        elif index._array.shape == shape[dim : dim + index.ndim]:
            for part in index._array.nonzero():
                key.append(wrap(to_device(part, library_of(input._array)), index._counter))
        else:
            raise IndexError(
                f"a mask of shape {index._array.shape} does not match the shape {shape} from "
                f"dimension {dim} on"
            )
    if 0 not in _index_shape(key):
        for index, dim in unchecked:
            check_bounds(index, dim, shape[dim], wraps=True)
    return key


def _index_shape(key: Key) -> Shape:
    try:
        return broadcast(*{part._array.shape: None for part in key if part is not ALL})
    except RuntimeError as error:
        raise IndexError(f"shape mismatch among the index tensors: {error}") from None


def _spliced(values: Shape, key: Key, new: Shape) -> Shape:
    """`values`, one for each dim, with `new` in the place of those that the key's tensors index.

    Neighbouring index tensors keep their place; separated ones go in front.
    """
    dims = [dim for dim, part in enumerate(key) if part is not ALL]
    rest = [value for dim, value in enumerate(values) if dim not in dims]
    place = dims[0] if dims[-1] - dims[0] == len(dims) - 1 else 0
    return (*rest[:place], *new, *rest[place:])


def _picked_order(input: Tensor, key: Key, shape: Shape) -> list[int]:
    """The dims that are not indexed keep their order in memory."""
    strides = [stride * (n > 1) for stride, n in zip(input.stride(), input.shape, strict=True)]
    return memory_order(shape, [_spliced(tuple(strides), key, (0,) * len(_index_shape(key)))])


@tensor_op
def nonzero(input: Tensor, *, as_tuple: bool = False) -> Any:
    """The indices of the non-zero elements: one row for each, or one tensor for each dim.

    >>> torch.tensor([[0, 5], [7, 0]]).nonzero()
    tensor([[0, 1],
            [1, 0]])
    """
    xp = library_of(input._array)
    columns = input._array.reshape(input._array.shape or 1).nonzero()
    rows = xp.concatenate(columns, dtype="int64").reshape(len(columns), len(columns[0]))
    return wrap(rows).unbind() if flag(as_tuple, "as_tuple") else wrap(rows.T[:, : input.ndim])


class BracketMethods:
    index_put_, nonzero = index_put_, nonzero
    __getitem__, __setitem__ = getitem, setitem

    def __delitem__(self, index: Any) -> None:
        raise TypeError("a tensor's elements cannot be deleted; select the ones to keep instead")
