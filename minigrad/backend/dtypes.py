"""Shapes and dtypes: the types of elements, and which an op on mixed types gives."""

import functools
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

NumpyDtype: TypeAlias = np.dtype[Any]


class dtype:
    """The type of a tensor's elements, such as `float32`."""

    def __init__(self, name: str) -> None:
        self.numpy: NumpyDtype = np.dtype(name)
        self.itemsize = self.numpy.itemsize
        self.is_floating_point = self.numpy.kind == "f"

    def __repr__(self) -> str:
        return f"torch.{self.numpy.name}"

    def __reduce__(self) -> tuple[Any, ...]:
        return dtype_of, (self.numpy,)  # a copy of a dtype is the same object


DType: TypeAlias = dtype | None  # a `dtype=` argument

bool_, uint8 = dtype("bool"), dtype("uint8")
int8, int16, int32, int64 = dtype("int8"), dtype("int16"), dtype("int32"), dtype("int64")
float16, float32, float64 = dtype("float16"), dtype("float32"), dtype("float64")

_ALL = {d.numpy: d for d in (bool_, uint8, int8, int16, int32, int64, float16, float32, float64)}
_RANK = {"b": 0, "u": 1, "i": 1, "f": 2}  # bools, then integers, then floats
_default = float32


def get_default_dtype() -> dtype:
    """The dtype that Python floats get: `float32` unless it was changed."""
    return _default


def set_default_dtype(d: dtype, /) -> None:
    """Choose the dtype that Python floats get."""
    global _default
    if not (isinstance(d, dtype) and d.is_floating_point):
        raise TypeError(f"the default dtype must be a floating-point dtype, not {d!r}")
    _default = d


def dtype_of(numpy: NumpyDtype) -> dtype:
    if numpy not in _ALL:
        names = ", ".join(d.name for d in _ALL)
        raise TypeError(f"a tensor cannot hold NumPy's {numpy}; minigrad has {names}")
    return _ALL[numpy]


def numpy_dtype(given: Any, otherwise: NumpyDtype) -> NumpyDtype:
    """Read a `dtype=` argument."""
    if given is None:
        return otherwise
    if isinstance(given, dtype):
        return given.numpy
    if given is bool or given is int or given is float:
        return np.dtype(np.int64 if given is int else given)
    raise TypeError(f"dtype must be a dtype such as torch.float32, not {given!r}")


def can_cast(source: NumpyDtype, target: NumpyDtype) -> bool:
    """A result may lose precision when it is stored, but not drop from float to int to bool."""
    return _RANK[source.kind] <= _RANK[target.kind]


def promote(a: NumpyDtype, b: NumpyDtype) -> NumpyDtype:
    """Unlike in NumPy, int64 with float32 is float32: the higher kind wins as it is."""
    if _RANK[a.kind] == _RANK[b.kind]:
        return np.promote_types(a, b)
    return b if can_cast(a, b) else a


def common_dtype(values: Iterable[Any]) -> NumpyDtype:
    """The dtype for an op on these arrays and Python numbers.

    Arrays with dimensions decide. A 0-dim array, and after it a number, has a say only if it is
    of a higher kind: so a float64 scalar never widens a float32 vector.
    """
    kinds: Any = [type(x) if isinstance(x, (int, float)) else (x.dtype, x.ndim > 0) for x in values]
    return common_of_kinds(_default, *kinds)


@functools.cache
def common_of_kinds(default: dtype, *kinds: Any) -> NumpyDtype:
    """The same, from each number's type, and each array's dtype and whether it has dims."""
    tiers: dict[int, NumpyDtype] = {}
    for kind in kinds:
        if isinstance(kind, tuple):
            tier, own = (0 if kind[1] else 1), kind[0]
        else:
            meaning = bool_ if kind is bool else int64 if issubclass(kind, int) else default
            tier, own = 2, meaning.numpy
        tiers[tier] = promote(tiers[tier], own) if tier in tiers else own
    strongest_first = [tiers[tier] for tier in sorted(tiers)]
    return max(strongest_first, key=lambda candidate: _RANK[candidate.kind])
