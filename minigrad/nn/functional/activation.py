"""Activations: the bends between linear layers."""

import math
import warnings
from typing import Any

import numpy as np

import minigrad.ops as ops
from minigrad._tensor import Tensor
from minigrad.backend import DType
from minigrad.backend.arrays import Array, in_blocks
from minigrad.core import IN_PLACE, Elementwise, apply, renamed
from minigrad.nn.functional._fused import Kernel
from minigrad.ops.arguments import check_floating
from minigrad.ops.pointwise.activations import Gate, Relu, Sigmoid
from minigrad.ops.pointwise.error_function import error_function
from minigrad.ops.pointwise.exp_log import Exp
from minigrad.ops.pointwise.masking import Only, Where, choose
from minigrad.ops.spellings import public, tensor_op


@tensor_op
def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Replace negative values with zero.

    >>> torch.nn.functional.relu(torch.tensor([-1.0, 2.0]))
    tensor([0., 2.])
    """
    return apply(Relu, input, out=IN_PLACE if inplace else None)


def _activate(kind: type[Elementwise], input: Tensor, inplace: bool, *options: float) -> Tensor:
    check_floating(input, kind.__name__, NotImplementedError)
    return apply(kind, input, *map(float, options), out=IN_PLACE if inplace else None)


def _check_recoverable(slope: float) -> None:
    """In place, the slope is worked out from the result, which must have the input's sign."""
    if slope < 0:
        raise RuntimeError(
            f"with a negative factor ({slope}), the result of an in-place activation does not "
            "tell which inputs were negative, so it has no gradient. Pass inplace=False."
        )


# Leaky ReLU and ELU avoid `where`, which is slow when it cannot guess its next choice.
class LeakyRelu(Elementwise):
    plain_rules = True

    def forward(self, input: Array, slope: float) -> Array:
        if 1e-30 < slope <= 1:  # the usual case, in fewer passes. A slope of 0 makes inf a NaN.
            return self.xp.maximum(input, input * slope)
        return choose(input > 0, input, input * slope)

    def d_input(self, grad: Tensor, input: Tensor, slope: float) -> Tensor:
        return self.use(Only, grad, input <= 0) * slope + self.use(Gate, grad, input)


class LeakyReluInPlace(LeakyRelu):
    label = "LeakyReluBackward1"

    def d_input(self, grad: Tensor, result: Tensor, slope: float) -> Tensor:
        _check_recoverable(slope)
        return super().d_input(grad, result, slope)


@tensor_op
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """Multiply negative values by `negative_slope`, so that they still pass some gradient."""
    return _activate(LeakyReluInPlace if inplace else LeakyRelu, input, inplace, negative_slope)


class Elu(Elementwise):
    plain_rules = True

    def forward(self, input: Array, alpha: float) -> Array:
        below = self.xp.expm1(input.clip(-math.inf, 0)) * alpha
        return below + input.clip(0, math.inf)

    def d_input(self, grad: Tensor, input: Tensor, alpha: float) -> Tensor:
        below = self.use(Only, grad, input <= 0) * alpha * self.use(Exp, input.clip(-math.inf, 0))
        return below + self.use(Gate, grad, input)


class EluInPlace(Elu):
    label = "EluBackward1"

    def d_input(self, grad: Tensor, result: Tensor, alpha: float) -> Tensor:
        _check_recoverable(alpha)
        return self.use(Where, result <= 0, grad * (result + alpha), grad)


@tensor_op
def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """Keep positive values, and replace the rest with `alpha * (exp(x) - 1)`."""
    return _activate(EluInPlace if inplace else Elu, input, inplace, alpha)


class Silu(Elementwise):
    plain_rules = True

    def forward(self, input: Array) -> Array:
        return input / (self.xp.exp(-input) + 1)

    def d_input(self, grad: Tensor, input: Tensor) -> Tensor:
        gate = self.use(Sigmoid, input)
        return ((1 - gate) * input + 1) * gate * grad


@tensor_op
def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """`x * sigmoid(x)`, also called swish."""
    return _activate(Silu, input, inplace)


class Softplus(Elementwise):
    plain_rules = True

    def forward(self, input: Array, beta: float, threshold: float) -> Array:
        scaled = input * beta
        smooth = scaled.clip(0, math.inf) + self.xp.log1p(self.xp.exp(-abs(scaled)))
        return self.xp.where(scaled > threshold, input, smooth / beta)

    def d_input(self, grad: Tensor, input: Tensor, beta: float, threshold: float) -> Tensor:
        scaled = input * beta
        return self.use(Where, scaled > threshold, grad, grad * self.use(Sigmoid, scaled))


@tensor_op
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """`log(1 + exp(beta * x)) / beta`, a smooth ReLU. Past the `threshold` it is just `x`."""
    return _activate(Softplus, input, False, beta, threshold)


class LogSigmoid(Elementwise):
    plain_rules = True

    def forward(self, input: Array) -> Array:
        return input.clip(-math.inf, 0) - self.xp.log1p(self.xp.exp(-abs(input)))

    def d_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * self.use(Sigmoid, -input)


@tensor_op
def logsigmoid(input: Tensor) -> Tensor:
    """`log(sigmoid(x))`, which stays finite where the sigmoid rounds to 0."""
    return _activate(LogSigmoid, input, False)


class Gelu(Kernel):
    label = "GeluBackward0"

    def formula(self, x: Tensor) -> list[Tensor]:
        return [renamed(x * (0.5 + 0.5 * (x * math.sqrt(0.5)).erf()), self.label)]

    def forward(self, input: Array) -> Any:
        chance = in_blocks(self.chance, input)
        return [np.multiply(input, chance, out=np.empty_like(input))], {"chance": chance}

    def gradients(self, grad: Array, input: Array, chance: Array) -> Any:
        return [in_blocks(self.slope_times, grad, input, chance)]

    def chance(self, x: Array) -> Array:
        return (error_function(x * math.sqrt(0.5)) + 1) * 0.5

    def slope_times(self, grad: Array, x: Array, chance: Array) -> Array:
        return (np.exp(x * x * -0.5) * x * (1 / math.sqrt(2 * math.pi)) + chance) * grad


class TanhGelu(Gelu):
    label = "GeluBackward0"
    a, b = math.sqrt(2 / math.pi), math.sqrt(2 / math.pi) * 0.044715

    def formula(self, x: Tensor) -> list[Tensor]:
        return [renamed(x * (0.5 + 0.5 * (x * (self.a + self.b * x * x)).tanh()), self.label)]

    def chance(self, x: Array) -> Array:
        return np.tanh((x * x * self.b + self.a) * x) * 0.5 + 0.5

    def slope_times(self, grad: Array, x: Array, chance: Array) -> Array:
        return ((1 - chance) * (x * x * (6 * self.b) + 2 * self.a) * x + 1) * chance * grad


@tensor_op
def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """A smooth ReLU: x times the normal distribution function at x, or its "tanh" estimate.

    >>> torch.nn.functional.gelu(torch.tensor([-1.0, 0.0, 1.0]))
    tensor([-0.1587,  0.0000,  0.8413])
    """
    check_floating(input, "gelu", NotImplementedError)
    if approximate not in ("none", "tanh"):
        raise RuntimeError(f"approximate is 'none' or 'tanh', not {approximate!r}")
    kernel = Gelu() if approximate == "none" else TanhGelu()
    return kernel.compute(input)[0]


class Hardtanh(Elementwise):
    plain_rules = True

    def forward(self, input: Array, low: float, high: float) -> Array:
        return input.clip(low, high)

    def d_input(self, grad: Tensor, input: Tensor, low: float, high: float) -> Tensor:
        return self.use(Gate, grad, ~((input <= low) | (input >= high)))


@tensor_op
def hardtanh(
    input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False
) -> Tensor:
    """Limit values to a range. Unlike `clamp`, it passes no gradient at the bounds themselves."""
    if min_val > max_val:
        raise ValueError(f"hardtanh's min_val, {min_val}, is above its max_val, {max_val}.")
    if input.is_floating_point():
        return _activate(Hardtanh, input, inplace, min_val, max_val)
    limited = input.clamp(min_val, max_val).type_as(input)
    return input.copy_(limited) if inplace else limited


@public
def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """A ReLU that stops rising at 6."""
    return hardtanh(input, 0.0, 6.0, inplace)


@public
def softmax(input: Tensor, dim: int | None = None, *, dtype: DType = None) -> Tensor:
    """Turn scores into probabilities that add up to one along `dim`."""
    return ops.softmax(input, _guess_dim(input) if dim is None else dim, dtype=dtype)


@public
def log_softmax(input: Tensor, dim: int | None = None, *, dtype: DType = None) -> Tensor:
    """The logarithm of `softmax`, computed without overflow."""
    return ops.log_softmax(input, _guess_dim(input) if dim is None else dim, dtype=dtype)


def _guess_dim(input: Tensor) -> int:
    dim = 0 if input.ndim in (0, 1, 3) else 1
    warnings.warn(f"No dim was given, so dim={dim} is used. Say which you mean.", stacklevel=3)
    return dim
