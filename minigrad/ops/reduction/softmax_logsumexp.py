"""Softmax: exponentials that add up to one, and the logarithm of their sum."""

from typing import Any

from minigrad.backend import Array, DType
from minigrad.core import Args, Op, Tensor, apply
from minigrad.ops.arguments import Dims, check_floating, dim_of, dims_of
from minigrad.ops.pointwise.exp_log import Exp
from minigrad.ops.reduction.common import Axes, Reduction, restore
from minigrad.ops.spellings import tensor_op


def _lowered(input: Array, dim: int) -> Array:
    """Subtracting the largest value changes no softmax, and keeps `exp` from overflowing."""
    return input - input.max(dim if input.ndim else None, keepdims=True) if input.size else input


def _total(x: Any, dim: int) -> Any:
    return x.sum(dim, keepdims=True) if x.ndim else x  # tensors take this spelling too


class Softmax(Op):
    plain_rules, widens_half = True, True

    def forward(self, input: Array, dim: int) -> Array:
        weights = self.xp.exp(_lowered(input, dim))
        return weights / _total(weights, dim)

    def d_input(self, grad: Tensor, result: Tensor, dim: int) -> Any:
        return result * (grad - _total(grad * result, dim))

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Any:
        return self.d_input(tangents[0], result, args[1])  # the Jacobian is symmetric


class LogSoftmax(Op):
    plain_rules, widens_half = True, True

    def forward(self, input: Array, dim: int) -> Array:
        lowered = _lowered(input, dim)
        return lowered - self.xp.log(_total(self.xp.exp(lowered), dim))

    def d_input(self, grad: Tensor, result: Tensor, dim: int) -> Any:
        return grad - self.use(Exp, result) * _total(grad, dim)

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Any:
        return tangents[0] - _total(tangents[0] * result.exp(), args[1])


def _normalised(kind: type[Op], input: Tensor, dim: int, dtype: DType) -> Tensor:
    input, dim = input if dtype is None else input.to(dtype=dtype), dim_of(dim, input.ndim)
    check_floating(input, "softmax", NotImplementedError)
    return apply(kind, input, dim)


@tensor_op
def softmax(input: Tensor, dim: int, dtype: DType = None) -> Tensor:
    """`exp(input)`, scaled to add up to 1 along `dim`.

    >>> torch.tensor([0.0, 0.0, 1000.0]).softmax(0)
    tensor([0., 0., 1.])
    """
    return _normalised(Softmax, input, dim, dtype)


@tensor_op
def log_softmax(input: Tensor, dim: int, dtype: DType = None) -> Tensor:
    """`log(softmax(input))`, which stays finite where the softmax rounds to 0."""
    return _normalised(LogSoftmax, input, dim, dtype)


class Logsumexp(Reduction):
    plain_rules = True

    def forward(self, input: Array, dims: Axes, keepdim: bool) -> Array:
        xp = self.xp
        # Taking the largest value out first keeps `exp` from overflowing.
        top = (input.max if input.size else input.sum)(axis=dims, keepdims=True)
        top = xp.where(xp.isinf(top), 0, top)
        result = xp.log(xp.exp(input - top).sum(axis=dims, keepdims=True)) + top
        return result if keepdim else result.squeeze(dims)

    def d_input(self, grad: Any, input: Any, result: Any, dims: Axes, keepdim: bool) -> Any:
        return restore(grad, dims, keepdim) * self.use(Exp, input - restore(result, dims, keepdim))


@tensor_op
def logsumexp(input: Tensor, dim: Dims, keepdim: bool = False) -> Tensor:
    """`log(sum(exp(input)))` along `dim`, without overflow."""
    floats = input if input.is_floating_point() else input * 1.0
    return apply(Logsumexp, floats, dims_of(dim, input.ndim), keepdim)


class SoftmaxMethods:
    log_softmax, logsumexp, softmax = log_softmax, logsumexp, softmax
