"""Activations."""

from __future__ import annotations

import math
import warnings

from minigrad import ops
from minigrad._tensor import Tensor
from minigrad.backend import dtypes
from minigrad.backend.arrays import Array
from minigrad.extend import Elementwise, apply, renamed
from minigrad.ops.arguments import check_floating, check_tensor
from minigrad.ops.pointwise.error_function import error_function
from minigrad.ops.spellings import public, tensor_op


@public
def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Replace negative values with zero."""
    return input.relu_() if inplace else ops.relu(input)


class NormalCdf(Elementwise):
    """The chance that a standard normal number is below the input."""

    def forward(self, input: Array) -> Array:
        chance = error_function(input * math.sqrt(0.5))
        chance += 1
        chance *= 0.5
        return chance

    def d_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * (-0.5 * input * input).exp() / math.sqrt(2 * math.pi)


@tensor_op
def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """A smooth ReLU: x times the normal distribution function at x, or its "tanh" estimate."""
    check_floating(input, "gelu", NotImplementedError)
    if approximate == "none":
        chance = apply(NormalCdf, input)
    elif approximate == "tanh":
        chance = (
            0.5 + 0.5 * (math.sqrt(2 / math.pi) * input * (1 + 0.044715 * input * input)).tanh()
        )
    else:
        raise RuntimeError(f"approximate is 'none' or 'tanh', not {approximate!r}")
    return renamed(input * chance, "GeluBackward0")


@public
def hardtanh(
    input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False
) -> Tensor:
    """Limit values to a range. Unlike `clamp`, it passes no gradient at the bounds themselves."""
    check_tensor(input, "the input of hardtanh")
    if min_val > max_val:
        raise ValueError(f"hardtanh's min_val, {min_val}, is above its max_val, {max_val}.")
    limited = input.detach().clamp(min_val, max_val).type_as(input)
    result = ops.where((input <= min_val) | (input >= max_val), limited, input)
    return renamed(input.copy_(result) if inplace else result, "HardtanhBackward0")


@public
def softmax(input: Tensor, dim: int | None = None, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """Turn scores into probabilities that add up to one along `dim`."""
    return ops.softmax(input, _guess_dim(input) if dim is None else dim, dtype=dtype)


@public
def log_softmax(
    input: Tensor, dim: int | None = None, *, dtype: dtypes.dtype | None = None
) -> Tensor:
    """The logarithm of `softmax`, computed without overflow."""
    return ops.log_softmax(input, _guess_dim(input) if dim is None else dim, dtype=dtype)


def _guess_dim(input: Tensor) -> int:
    dim = 0 if input.ndim in (0, 1, 3) else 1
    warnings.warn(f"No dim was given, so dim={dim} is used. Say which you mean.", stacklevel=3)
    return dim
