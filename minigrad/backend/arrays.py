"""The seam between minigrad and its array library: NumPy on the CPU, CuPy on the GPU.

Ops call the functions that the two have in common through `xp`. What differs is here.
"""

import contextvars
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from minigrad.backend import gpu
from minigrad.backend.devices import CPU, CUDA, DeviceLike, device, get_default_device
from minigrad.backend.layout import Layout, Shape, memory_order, packed, remembered

Array: TypeAlias = Any  # a numpy.ndarray, or its twin on the GPU

# PyTorch divides by zero in silence. NumPy keeps its warning settings in a context variable, so
# `QUIET.copy().run(kernel)` is silent, costs next to nothing and leaves the user's settings alone.
QUIET = contextvars.Context()
QUIET.run(np.seterr, all="ignore")

# Each training step frees its arrays, and the next makes them again. On Linux, `malloc` hands that
# memory back in between, and fetching it anew is slow. It stops once it has seen a larger block
# come and go. This one is never touched, so it uses no memory.
np.empty(2**24, np.uint8)


def device_of(array: Array) -> device:
    return CPU if type(array) is np.ndarray else CUDA


def device_for(array_type: type) -> device:
    return CPU if array_type is np.ndarray else CUDA


def library_of(array: Array) -> Any:
    return np if type(array) is np.ndarray else gpu.library()


def library_for(where: DeviceLike | None) -> Any:
    """Read a `device=` argument."""
    place = get_default_device() if where is None else where
    place = place if isinstance(place, device) else device(place)
    if place.type == "cpu":
        return np
    if place.index:
        raise RuntimeError(f"minigrad uses one GPU, 'cuda:0', so there is no '{place}'")
    return gpu.library()


def to_device(array: Array, xp: Any) -> Array:
    """The array in the library `xp`: itself if it is there already, otherwise a copy."""
    if library_of(array) is xp:
        return array
    if xp is np:
        return array.get()
    # A single number travels as a kernel's argument, which is cheaper than a transfer.
    return xp.asarray(array) if array.ndim else xp.full((), array[()], dtype=array.dtype)


def address(array: Array) -> int:
    return int(array.ctypes.data if type(array) is np.ndarray else array.data.ptr)


def layout_of(array: Array, offset: int = 0) -> Layout:
    return layout_from(array.shape, array.strides, array.itemsize, offset)


@remembered
def layout_from(shape: Shape, byte_strides: Shape, itemsize: int, offset: int) -> Layout:
    if 0 in shape and not any(byte_strides):  # NumPy gives a new empty array no strides
        return packed(shape)._replace(offset=offset)
    # Arrays count strides in bytes, tensors in elements.
    return Layout(shape, tuple([stride // itemsize for stride in byte_strides]), offset)


@remembered
def _in_bytes(strides: Shape, itemsize: int) -> Shape:
    return tuple([stride * itemsize for stride in strides])


def cells_of(array: Array) -> Array:
    """The memory under an array as a flat row, from its first element to its last."""
    if array.flags.c_contiguous:
        return array.reshape(-1)
    as_strided = np.lib.stride_tricks.as_strided if type(array) is np.ndarray else gpu.strided
    return as_strided(array, (layout_of(array).end,), (array.itemsize,))


def strided(cells: Array, layout: Layout) -> Array:
    """An array that shows the flat row `cells` through `layout`, without copying."""
    shape, strides, offset = layout
    itemsize = cells.itemsize
    byte_strides = _in_bytes(strides, itemsize)
    if 0 in shape:
        offset = 0  # an empty view may start past the end
    if type(cells) is np.ndarray:
        return np.ndarray(shape, cells.dtype, cells, offset * itemsize, byte_strides)
    return gpu.strided(cells[offset:], shape, byte_strides)


def along(dim: int, index: Any) -> tuple[Any, ...]:
    """The key that applies `index` to one dim: `along(2, 5)` is the `[:, :, 5]`."""
    return (slice(None),) * dim + (index,)


def in_order(array: Array, order: Sequence[int]) -> Array:
    """The same values, packed with the dimensions in `order` going from outermost to innermost."""
    return array if array.transpose(order).flags.c_contiguous else copy_in_order(array, order)


def copy_in_order(array: Array, order: Sequence[int]) -> Array:
    return array.transpose(order).copy().transpose([order.index(dim) for dim in range(array.ndim)])


def order_of(array: Array) -> tuple[int, ...] | None:
    """The dimensions from outermost to innermost in memory; None if the array is contiguous."""
    return None if array.flags.c_contiguous else tuple(memory_order(array.shape, [array.strides]))


def in_blocks(function: Callable[..., Array], *arrays: Array) -> Array:
    """A long elementwise formula, a piece at a time, so that its steps stay in the CPU's cache."""
    first, size = arrays[0], 2**17 // arrays[0].itemsize
    if type(first) is not np.ndarray or first.size <= size:
        return function(*arrays)
    rows, result = [array.reshape(-1) for array in arrays], np.empty(first.size, first.dtype)
    for start in range(0, first.size, size):
        result[start : start + size] = function(*[row[start : start + size] for row in rows])
    return result.reshape(first.shape)


def assign(target: Array, source: Array) -> None:
    """`target[...] = source`, right even when the two overlap."""
    if type(target) is np.ndarray:
        target[...] = source
    else:
        gpu.assign(target, source)


def put(target: Array, key: tuple[Any, ...], values: Array) -> None:
    """`target[key] = values`, where the last write to a cell wins."""
    if type(target) is np.ndarray:
        # NumPy may go on reading an index or a value while it overwrites it, as in `x[x] = v`.
        *parts, values = [a.copy() if np.may_share_memory(a, target) else a for a in (*key, values)]
        target[tuple(parts)] = values
    else:
        gpu.put(target, key, values)


def first_extreme(array: Array, op: str, axis: int | None, keepdims: bool) -> Array:
    """`op` is "argmax" or "argmin". Of equal elements, or of several NaNs, it finds the first."""
    if type(array) is np.ndarray:
        return getattr(array, op)(axis=axis, keepdims=keepdims)
    return gpu.first_extreme(array, op, axis, keepdims)


def add_at(target: Array, key: Any, values: Array) -> None:
    """`target[key] += values`, where a cell that is named twice is added to twice."""
    key = key if type(key) is tuple else (key,)
    if type(target) is not np.ndarray:
        gpu.add_at(target, key, values)
    elif not target.flags.c_contiguous or not target.size:
        np.add.at(target, key, values)
    elif len(key) == 1 and target[0].size >= 256:  # long rows: one vector addition for each
        values = values.copy() if np.may_share_memory(values, target) else values
        row_shape = target.shape[1:]
        rows = np.broadcast_to(values, key[0].shape + row_shape).reshape(-1, *row_shape)
        for index, row in zip(key[0].ravel().tolist(), rows, strict=True):
            target[index] += row
    else:  # `add.at` is many times faster with one flat index than with a key
        cells = _cells_at(target.shape, key)
        values = values if values.shape == cells.shape else np.broadcast_to(values, cells.shape)
        np.add.at(target.reshape(-1), cells.ravel(), values.ravel())


def _cells_at(shape: Shape, key: tuple[Any, ...]) -> Array:
    """`arange(size).reshape(shape)[key]`, in time and memory that go by the result's size."""
    if len(shape) == 1:
        return key[0]  # `add.at` counts a negative one from the end, too
    if math.prod(shape) <= 4096:
        return np.arange(math.prod(shape), dtype=np.intp).reshape(shape)[key]
    cells: Array = 0
    at_zero = [x if isinstance(x, slice) else np.zeros((1,) * x.ndim, np.intp) for x in key]
    for dim, (size, stride) in enumerate(zip(shape, packed(shape).strides, strict=True)):
        steps = np.arange(size, dtype=np.intp) * stride
        # This dim alone: every other has size 1, and so may be indexed only at 0.
        alone = steps.reshape([size if other == dim else 1 for other in range(len(shape))])
        cells = cells + alone[(*at_zero[:dim], *key[dim : dim + 1], *at_zero[dim + 1 :])]
    return cells
