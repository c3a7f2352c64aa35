"""Division that rounds: exact on both devices, and quick for float32."""

import numpy as np

from minigrad.backend import gpu
from minigrad.backend.arrays import Array


def floor_divide(a: Array, b: Array) -> Array:
    """`a // b`, exact as in Python: 1 // 0.1 is 9, because 0.1 is stored a little too large."""
    if not _on_host(a, b):
        return gpu.floor_divide(a, b)
    quotient = _wide_quotient(a, b)
    return a // b if quotient is None else np.floor(quotient).astype(np.float32)


def fmod(a: Array, b: Array) -> Array:
    """The remainder that has the sign of `a`, exact for integers of any size."""
    if not _on_host(a, b):
        return gpu.fmod(a, b)
    if (rest := _wide_quotient(a, b)) is None:
        return np.fmod(a, b)
    np.trunc(rest, out=rest)
    rest *= np.float32(b)
    rest -= a
    return np.copysign(rest.astype(np.float32), a)


def _wide_quotient(a: Array, b: Array) -> Array | None:
    """A large float32 `a / b` in float64, if its whole part is sure to be exact there.

    NumPy's own `//` and `fmod` work digit by digit, and take several times as long.
    """
    if np.size(a) < 1024 or np.result_type(a, b) != np.float32 or not np.isfinite(b).all():
        return None
    quotient = np.divide(a, np.float32(b), dtype=np.float64)
    return quotient if -(2**23) < quotient.min() and quotient.max() < 2**23 else None


def _on_host(a: Array, b: Array) -> bool:
    kinds = np.ndarray, np.generic, int, float
    return isinstance(a, kinds) and isinstance(b, kinds)
