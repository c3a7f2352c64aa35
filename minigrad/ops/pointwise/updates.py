"""Arithmetic: the steps that optimizers take, each as one op."""

from typing import Any

import numpy as np

from minigrad.backend.arrays import Array
from minigrad.core import Elementwise, Tensor, apply
from minigrad.ops.arguments import Operand, check_floating, check_same_dtype, check_tensor, number
from minigrad.ops.pointwise.masking import choose
from minigrad.ops.spellings import in_place, tensor_op


class Lerp(Elementwise):
    plain_rules = True

    def forward(self, input: Array, end: Array, weight: Any) -> Array:
        # Counting from the nearer end makes a weight of 1 give exactly `end`.
        gap = end - input
        if isinstance(weight, (int, float, np.floating)):
            return input + weight * gap if -0.5 < weight < 0.5 else end - gap * (1 - weight)
        return choose(abs(weight) < 0.5, input + weight * gap, end - gap * (1 - weight))

    def forward_in_place(self, input: Array, end: Array, weight: Any) -> None:
        if type(weight) is float and abs(weight) < 0.5:
            input += weight * (end - input)
        else:
            input[...] = self.forward(input, end, weight)

    def d_input(self, grad: Tensor, weight: Operand) -> Tensor:
        return grad * (1 - weight)

    def d_end(self, grad: Tensor, weight: Operand) -> Tensor:
        return grad * weight


class LerpByTensor(Lerp):
    label = "LerpBackward1"

    def d_weight(self, grad: Tensor, input: Tensor, end: Tensor) -> Tensor:
        return grad * (end - input)


@tensor_op
def lerp(input: Tensor, end: Tensor, weight: Operand, *, out: Tensor | None = None) -> Tensor:
    """The point a fraction `weight` of the way from `input` to `end`."""
    check_tensor(end, "the end of lerp")
    check_floating(input, "lerp", NotImplementedError)
    for other in end, weight:
        if isinstance(other, Tensor) and (other is end or other.ndim):
            check_same_dtype("lerp", input, other)
    return apply(LerpByTensor if isinstance(weight, Tensor) else Lerp, input, end, weight, out=out)


class Addcmul(Elementwise):
    plain_rules, refuses_bool = True, NotImplementedError
    deciding = 3  # `value` has no say in the dtype

    def forward(self, input: Array, tensor1: Array, tensor2: Array, value: float) -> Array:
        return input + value * tensor1 * tensor2

    def forward_in_place(self, input: Array, tensor1: Array, tensor2: Array, value: float) -> None:
        input += value * tensor1 * tensor2

    def d_input(self, grad: Tensor) -> Tensor:
        return grad

    def d_tensor1(self, grad: Tensor, tensor2: Tensor, value: float) -> Tensor:
        return grad * (tensor2 * float(value))  # a product of integers could wrap round

    def d_tensor2(self, grad: Tensor, tensor1: Tensor, value: float) -> Tensor:
        return grad * (tensor1 * float(value))


@tensor_op
def addcmul(
    input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1, out: Tensor | None = None
) -> Tensor:
    """`input + value * tensor1 * tensor2`."""
    check_tensor(tensor1, "tensor1")
    check_tensor(tensor2, "tensor2")
    return apply(Addcmul, input, tensor1, tensor2, number(value), out=out)


class Addcdiv(Addcmul):
    def forward(self, input: Array, tensor1: Array, tensor2: Array, value: float) -> Array:
        return input + value * tensor1 / tensor2

    def forward_in_place(self, input: Array, tensor1: Array, tensor2: Array, value: float) -> None:
        input += value * tensor1 / tensor2

    def d_tensor1(self, grad: Tensor, tensor2: Tensor, value: float) -> Tensor:
        return grad * (value / tensor2)

    def d_tensor2(self, grad: Tensor, tensor1: Tensor, tensor2: Tensor, value: float) -> Tensor:  # type: ignore[override]
        return -grad * (float(value) * tensor1 / (tensor2 * tensor2))


@tensor_op
def addcdiv(
    input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1, out: Tensor | None = None
) -> Tensor:
    """`input + value * tensor1 / tensor2`."""
    check_tensor(tensor1, "tensor1")
    check_tensor(tensor2, "tensor2")
    if tensor1._array.dtype.kind != "f" and tensor2._array.dtype.kind != "f":
        raise RuntimeError("addcdiv does not divide integers; convert one with .float() first")
    return apply(Addcdiv, input, tensor1, tensor2, number(value), out=out)


class UpdateMethods:
    addcdiv, addcdiv_ = addcdiv, in_place(addcdiv, factor="value")
    addcmul, addcmul_ = addcmul, in_place(addcmul, factor="value")
    lerp, lerp_ = lerp, in_place(lerp)
