"""Fill a parameter with starting values, in place and outside the graph."""

import math

from minigrad._left_out import missing
from minigrad._tensor import Tensor
from minigrad.extend import no_grad
from minigrad.random import Generator

__all__ = ["kaiming_uniform_", "normal_", "ones_", "uniform_", "zeros_"]


def __getattr__(name: str) -> object:
    raise missing("minigrad.nn.init", name)


def zeros_(tensor: Tensor) -> Tensor:
    """Fill with zeros."""
    with no_grad():
        return tensor.zero_()


def ones_(tensor: Tensor) -> Tensor:
    """Fill with ones."""
    with no_grad():
        return tensor.fill_(1)


def uniform_(
    tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: Generator | None = None
) -> Tensor:
    """Fill with numbers drawn uniformly between `a` and `b`."""
    with no_grad():
        return tensor.uniform_(a, b, generator=generator)


def normal_(
    tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: Generator | None = None
) -> Tensor:
    """Fill with numbers drawn from a normal distribution."""
    with no_grad():
        return tensor.normal_(mean, std, generator=generator)


def kaiming_uniform_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> Tensor:
    """Fill uniformly, at the scale that keeps a signal's variance from layer to layer.

    "fan_in" keeps it going forward and "fan_out" going backward. The gain makes up for what the
    `nonlinearity` takes away; `a` is a leaky ReLU's slope below zero.
    """
    gains = dict.fromkeys(["linear", "conv1d", "conv2d", "sigmoid"], 1.0)
    gains |= {"tanh": 5 / 3, "selu": 3 / 4, "relu": math.sqrt(2)}
    gains["leaky_relu"] = math.sqrt(2 / (1 + a**2))
    if nonlinearity not in gains:
        raise ValueError(f"nonlinearity must be one of {list(gains)}, but got {nonlinearity!r}.")
    if mode not in ("fan_in", "fan_out"):
        raise ValueError(f'mode must be "fan_in" or "fan_out", but got {mode!r}.')
    if tensor.ndim < 2:
        raise ValueError(f"A weight has at least 2 dimensions, but got {tuple(tensor.shape)}.")
    if tensor.numel() == 0:
        return tensor
    fan = tensor.shape[1 if mode == "fan_in" else 0] * math.prod(tensor.shape[2:])
    bound = gains[nonlinearity] * math.sqrt(3 / fan)  # within ±bound, the variance is bound² / 3
    return uniform_(tensor, -bound, bound, generator)
