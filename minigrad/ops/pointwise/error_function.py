"""The error function: `erf`, which NumPy does not have."""

import functools
import math

import numpy as np

from minigrad.backend import gpu
from minigrad.backend.arrays import Array, in_blocks
from minigrad.core import Tensor, apply
from minigrad.ops.pointwise.exp_log import Exp, Smooth
from minigrad.ops.spellings import in_place, tensor_op


class Erf(Smooth):
    def forward(self, input: Array) -> Array:
        return in_blocks(error_function, input)

    def d_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * (2 / math.sqrt(math.pi)) * self.use(Exp, -input * input)


@tensor_op
def erf(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The error function: the area under a bell curve, scaled to (-1, 1)."""
    return apply(Erf, input, out=out)


# erf looks much like tanh, and erf(x) = tanh(x * p(x * x)) for a gently varying p. This polynomial,
# highest power first, is a least-squares fit of p on [0, 4] with a relative error in erf of 1e-7.
# Beyond 4 it keeps growing, so tanh stays at 1.
_HIGH = 1.41893203e-07, -5.66901923e-06, 8.76398165e-05, -6.19789442e-04
_LOW = -1.91827066e-04, 0.102769055, 1.12837927
_POLYNOMIAL = [np.array(each, np.float32) for each in _HIGH + _LOW]  # NumPy is slower with numbers


def error_function(x: Array) -> Array:
    if not issubclass(type(x), (np.ndarray, np.generic)):
        return gpu.erf(x)
    return _by_table(x) if x.dtype == np.float64 else _by_tanh(x)


def _by_tanh(x: Array) -> Array:
    square = x * x
    total = square * _POLYNOMIAL[0]
    for coefficient in _POLYNOMIAL[1:-1]:  # Horner's rule, reusing one array
        total += coefficient
        total *= square
    total += _POLYNOMIAL[-1]
    total *= x
    return np.tanh(total)


def _by_table(x: Array) -> Array:
    """To float64's last digit or two: five terms of Taylor's series at the nearest table entry."""
    size = np.minimum(np.abs(x), 6.0)  # from here on, erf is 1
    nearest = np.rint(np.fmin(size, 6.0) * 1024.0)  # `fmin` passes over NaN
    step, places = size - nearest * 2**-10, nearest.astype(np.intp)
    highest, *lower = _taylor_table()
    total = highest.take(places)
    for coefficients in lower:
        total *= step
        total += coefficients.take(places)
    return np.copysign(total, x)


@functools.cache
def _taylor_table() -> list[Array]:
    x = np.arange(6 * 1024 + 1) / 1024
    slope = 2 / math.sqrt(math.pi) * np.exp(-x * x)
    factors = (4 * x**4 - 12 * x**2 + 3) / 30, (3 * x - 2 * x**3) / 6, (2 * x**2 - 1) / 3, -x, 1
    return [*[slope * factor for factor in factors], np.array(list(map(math.erf, x)))]


class ErfMethods:
    erf, erf_ = erf, in_place(erf)
