"""Making tensors: the old way, by calling a class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from minigrad._tensor.size import Size
from minigrad.backend import dtypes
from minigrad.backend.arrays import Array
from minigrad.extend import Tensor, wrap
from minigrad.ops import parsing
from minigrad.ops.arguments import new_shape
from minigrad.ops.spellings import public


@public
def legacy_array(args: tuple[Any, ...], dtype: dtypes.NumpyDtype) -> Array:
    """Read the arguments of `Tensor(...)` or `LongTensor(...)`, which are sizes or data."""
    data = args[0] if len(args) == 1 else None
    if isinstance(data, np.ndarray) and data.dtype == dtype:
        return parsing.shareable(data)  # unlike `tensor(...)`, these copy only if they must
    if isinstance(data, Sequence | np.ndarray) and not isinstance(data, Size):
        return parsing.array_from(data, dtype)
    return np.empty(new_shape(args or (0,)), dtype)


class LegacyType(type):
    """`LongTensor(data)` makes a plain tensor, and `isinstance(x, LongTensor)` tests the dtype."""

    dtype: dtypes.dtype

    def __call__(cls, *args: Any) -> Tensor:
        if len(args) == 1 and isinstance(args[0], Tensor):
            if not isinstance(args[0], cls):
                raise TypeError(f"{cls.__name__} does not convert {args[0].dtype}; use .to(dtype)")
            return args[0][...]
        return wrap(legacy_array(args, cls.dtype.numpy))

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor) and instance.dtype is cls.dtype and not instance.is_cuda


class FloatTensor(metaclass=LegacyType):
    """The old way to make a float32 tensor, from data or from sizes."""

    dtype = dtypes.float32


class LongTensor(metaclass=LegacyType):
    """The old way to make an int64 tensor, from data or from sizes."""

    dtype = dtypes.int64
