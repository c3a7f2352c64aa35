"""Quick looks at an array. Each is taken for nearly every op, so it has to cost less than one."""

import math

import numpy as np

from minigrad.backend.arrays import Array, to_device


def on_host(array: Array) -> Array:
    return array if type(array) is np.ndarray else to_device(array, np)


def fingerprint(array: Array) -> int:
    """A number that all but surely changes when the values do."""
    if type(array) is not np.ndarray:
        array = to_device(array, np)
    if array.nbytes <= 8192:
        return hash(array.tobytes())
    bits = array.view(f"u{array.itemsize}")
    return int(bits.sum(dtype=bits.dtype))  # as integers, so that no change is lost to rounding


def is_finite(array: Array) -> bool:
    if type(array) is not np.ndarray:
        array = to_device(array, np)
    # A sum of squares is finite only if every value is, and is much the quicker test.
    if array.itemsize > 2 and array.flags.c_contiguous and math.isfinite(np.vdot(array, array)):
        return True
    return bool(np.isfinite(array).all())


def has_nan(array: Array) -> bool:
    return bool(np.isnan(on_host(array)).any())


def is_zero(array: Array) -> bool:
    return not on_host(array).any()
