"""Powers and roots."""

import math
from typing import Any

import numpy as np

from minigrad.backend.arrays import Array
from minigrad.core import Elementwise, Tensor, apply
from minigrad.core.advanced.promotion import operand_of
from minigrad.ops.arguments import Number, Operand
from minigrad.ops.pointwise.exp_log import Smooth
from minigrad.ops.pointwise.masking import where
from minigrad.ops.spellings import in_place, operators, public, tensor_op


class Power(Elementwise):
    refuses_bool = NotImplementedError

    def forward(self, input: Array, exponent: Array) -> Array:
        if self.xp.result_type(input, exponent).kind == "f":
            return input**exponent
        # A negative power of an integer is a fraction, which is cut to 0.
        return self.xp.where((exponent < 0) & (abs(input) != 1), 0, input ** abs(exponent))


class PowerOfTensor(Power):
    label, plain_rules = "PowBackward0", True

    def forward(self, input: Array, exponent: Any) -> Array:
        if exponent == -0.5:  # differs from the general power at -0 and -inf
            return 1 / self.xp.sqrt(input)
        if input.dtype.kind != "f" or exponent % 1 != 0:
            return super().forward(input, exponent)
        # A general power is slow, and a hundred times slower still for a negative base.
        if exponent in (2, 3, -2):
            product = input * input
            if exponent == 3:
                product *= input
            return product if exponent > 0 else 1 / product
        if exponent in (0, 1, -1):
            return input ** int(exponent)
        sizes = abs(input) ** exponent
        return self.xp.copysign(sizes, input) if exponent % 2 else sizes

    def d_input(self, grad: Any, input: Tensor, exponent: Number) -> Any:
        if exponent == 0:
            return grad.new_zeros(grad.shape) if isinstance(grad, Tensor) else np.zeros_like(grad)
        return grad * (exponent * self.use(PowerOfTensor, input, exponent - 1))


class PowerOfNumber(Power):
    label = "PowBackward2"

    def d_exponent(self, grad: Tensor, input: Operand, exponent: Tensor, result: Tensor) -> Tensor:
        base = input.to(result.dtype) if isinstance(input, Tensor) else result.new_full((), input)
        # log(0) is -inf, but 0 ** exponent does not change with the exponent.
        return grad * where((base == 0) & (exponent >= 0), 0, result * base.log())


class Pow(PowerOfNumber):
    label = "PowBackward1"

    def forward(self, input: Array, exponent: Array) -> Array:
        result = super().forward(input, exponent)
        # For a single 0.5 NumPy takes the square root, which is NaN at -inf.
        if exponent.size == 1 and result.dtype.kind == "f":
            return self.xp.where((input == -math.inf) & (exponent == 0.5), math.inf, result)
        return result

    def d_input(self, grad: Tensor, input: Tensor, exponent: Tensor, result: Tensor) -> Tensor:
        # PyTorch saves the result here too.
        return where(exponent == 0, 0, grad * (exponent * input ** (exponent.to(grad.dtype) - 1)))


@public
def pow(input: Operand, exponent: Operand, *, out: Tensor | None = None) -> Tensor:
    """`input ** exponent`.

    >>> torch.tensor([-1.0, 0.5, 2.0]).pow(3)
    tensor([-1.0000,  0.1250,  8.0000])
    """
    if isinstance(exponent, Tensor):
        return apply(Pow if isinstance(input, Tensor) else PowerOfNumber, input, exponent, out=out)
    exponent = operand_of(exponent)
    if isinstance(input, Tensor) and type(exponent) is int and exponent < 0:
        if not input.is_floating_point():
            raise RuntimeError(f"integers cannot be raised to the power {exponent}; use .float()")
    return apply(PowerOfTensor, input, exponent, out=out)


@tensor_op
def square(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`input ** 2`.

    >>> torch.tensor([-1.0, 0.5, 2.0]).square()
    tensor([1.0000, 0.2500, 4.0000])
    """
    return pow(input, 2, out=out)


class Sqrt(Smooth):
    def forward(self, input: Array) -> Array:
        return self.xp.sqrt(input)

    def d_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return grad / (2 * result)


@tensor_op
def sqrt(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The square root. Its slope at 0 is inf.

    >>> torch.tensor([0.0, 1.0, 4.0]).sqrt()
    tensor([0., 1., 2.])
    """
    return apply(Sqrt, input, out=out)


class Rsqrt(Smooth):
    def forward(self, input: Array) -> Array:
        return self.xp.reciprocal(self.xp.sqrt(input))

    def d_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return -0.5 * grad * (result * result * result)


@tensor_op
def rsqrt(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`1 / sqrt(input)`."""
    return apply(Rsqrt, input, out=out)


class PowerMethods:
    pow, pow_ = pow, in_place(pow)
    rsqrt, rsqrt_ = rsqrt, in_place(rsqrt)
    sqrt, sqrt_ = sqrt, in_place(sqrt)
    square, square_ = square, in_place(square)
    __pow__, __rpow__, __ipow__ = operators(pow)
