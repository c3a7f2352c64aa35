"""Reading and writing at the places that index tensors name: the ops under all advanced indexing.

A key is a list with, for each of the first dims, an integer tensor or `slice(None)`.
"""

from typing import Any, TypeAlias

import numpy as np

from minigrad.backend.arrays import Array, add_at, library_of, put
from minigrad.backend.layout import Shape
from minigrad.core import Args, Linear, Tensor, save, see, wrap
from minigrad.ops.arguments import fitted

Key: TypeAlias = list[Any]


ALL = slice(None)


def all_in_range(index: Tensor, stop: int, start: int = 0) -> bool:
    """Whether each index is from `start` to `stop - 1`."""
    array = index._array
    if type(array) is not np.ndarray:
        return bool(((start <= array) & (array < stop)).all())  # one wait for the GPU, not two
    if 0 < array.size <= 4096:  # `argmin` gets going four times sooner than `min`, but may copy
        return bool(start <= array.item(array.argmin()) and array.item(array.argmax()) < stop)
    return not array.size or bool(start <= array.min() and array.max() < stop)


def check_bounds(
    index: Tensor, dim: int, size: int, error: type[Exception] = IndexError, wraps: bool = False
) -> None:
    """NumPy would check as it reads, but CuPy would wrap around in silence."""
    array, start = index._array, -size if wraps else 0
    if not all_in_range(index, size, start):
        culprit = array[(array < start) | (array >= size)][0].item()
        raise error(f"index {culprit} is out of bounds for dimension {dim} with size {size}")


def key_along(index: Tensor, dim: int, keepdim: bool = True) -> Key:
    """The key for "`index` says where to go along `dim`; along the other dims, stay in place"."""
    xp, shape, key = library_of(index._array), index._array.shape, []
    for own, size in enumerate(shape):
        if own != dim or not keepdim:
            column = (size,) + (1,) * (len(shape) - 1 - own)
            key.append(wrap(xp.arange(size, dtype="int64").reshape(column)))
    key.insert(dim, index)
    return key


class Keyed(Linear):
    """An op whose argument `key` is a list that holds tensors, which the engine would overlook."""

    plain_rules = True

    def unwrap(self, args: Args) -> list[Any]:
        arrays = super().unwrap(args)
        at = self.positions["key"]
        arrays[at] = tuple([part if part is ALL else part._array for part in args[at]])
        return arrays

    def keep(self, name: str, value: Any) -> None:
        if name != "key":
            return super().keep(name, value)
        self.values[name] = names = [f"index[{dim}]" for dim in range(len(value))]
        for each, part in zip(names, value, strict=True):
            if part is not ALL:
                save(self, part, each)

    def recall(self, plain: bool) -> dict[str, Any]:
        values = super().recall(plain)
        if "key" in values:
            values["key"] = tuple([values.get(part, ALL) for part in values["key"]])
        return values


class Index(Keyed):
    def forward(self, input: Array, key: tuple[Any, ...]) -> Array:
        first, *others = [dim for dim, part in enumerate(key) if part is not ALL]
        if not key[first].ndim:  # an array library may take it for a plain integer, and give a view
            return input[key].copy()
        if not others and self.xp is np and input.flags.c_contiguous and input.size:
            return input.take(key[first], first)  # the same, but faster
        return input[key]

    def d_input(self, grad: Tensor, input_shape: Shape, key: Key) -> Tensor:
        return self.use(Unindex, grad, input_shape, key)


class Unindex(Keyed):
    """Zeros, with each value added at the place that `Index` took it from."""

    label = "IndexPutBackward0"

    def forward(self, input: Array, shape: Shape, key: tuple[Any, ...]) -> Array:
        whole = self.xp.zeros(shape, dtype=input.dtype)
        add_at(whole, key, input)
        return whole

    def d_input(self, grad: Tensor, key: Key) -> Tensor:
        return self.use(Index, grad, key)


def _shows_the_same(a: Tensor, b: Tensor) -> bool:
    if a is not b and (a._storage is None or a._storage is not b._storage):
        return False
    first, second = a._layout(), b._layout()
    overlap = max(first.offset, second.offset) < min(first.end, second.end)
    return a is b or (overlap and first.is_dense and second.is_dense)


class IndexPut(Keyed):
    def forward(self, input: Array, values: Array, key: tuple[Any, ...], accumulate: bool) -> Array:
        result = input.copy()
        (add_at if accumulate else put)(result, key, values)
        return result

    def update(self, args: Args) -> None:
        for source in args[1], *args[2]:
            if source is not ALL and _shows_the_same(args[0], source):
                raise RuntimeError(
                    "the target of this write and its source, or its index, share a single memory "
                    f"location, so it would read what it has just written. clone() it. {see(9)}"
                )
        target, values, key, accumulate = self.unwrap(args)
        (add_at if accumulate else put)(target, key, values)

    def d_input(self, grad: Tensor, key: Key, accumulate: bool) -> Tensor:
        zero = grad.new_zeros(()) if isinstance(grad, Tensor) else 0
        return grad if accumulate else self.use(IndexPut, grad, zero, key, False)

    def d_values(self, grad: Tensor, key: Key) -> Tensor:
        return self.use(Index, grad, key)


class MaskPut(IndexPut):
    """`x[mask] = one_value` reads the value first. So it may have any dtype, and may be in `x`."""

    label, writes_one_value = "IndexPutBackward0", True

    def update(self, args: Args) -> None:
        target, value, key, _ = self.unwrap(args)
        if value.dtype != target.dtype:
            value = self.xp.asarray(fitted(value.item(), target.dtype))
        put(target, key, value)
