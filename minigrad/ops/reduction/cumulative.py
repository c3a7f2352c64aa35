"""Running sums and products."""

from typing import Any

from minigrad.backend import DType
from minigrad.backend.arrays import Array, along
from minigrad.core import Args, Linear, Op, Tensor, apply
from minigrad.ops.arguments import dim_of
from minigrad.ops.reduction.common import summable
from minigrad.ops.shape.cat_stack import cat
from minigrad.ops.spellings import tensor_op


def _running(method: str, input: Array, dim: int) -> Array:
    """Rounding errors pile up along the way, so floats are carried in float64."""
    carried = "float64" if input.dtype.kind == "f" else input.dtype
    running = getattr(input, method)(dim, carried) if input.ndim else input.copy()
    return running.astype(input.dtype, copy=False)


class Cumsum(Linear):
    def forward(self, input: Array, dim: int) -> Array:
        return _running("cumsum", input, dim)

    def d_input(self, grad: Tensor, dim: int) -> Tensor:
        return grad.flip(dim).cumsum(dim).flip(dim)  # an element is in every sum from its own on


@tensor_op
def cumsum(input: Tensor, dim: int, *, dtype: DType = None) -> Tensor:
    """The running sum along `dim`.

    >>> torch.tensor([1, 2, 3]).cumsum(0)
    tensor([1, 3, 6])
    """
    return apply(Cumsum, summable(input, dtype), dim_of(dim, input.ndim))


class Cumprod(Op):
    """At zeros, differentiated as the recurrence `result[i] = result[i - 1] * input[i]`."""

    def forward(self, input: Array, dim: int) -> Array:
        return _running("cumprod", input, dim)

    def d_input(self, grad: Tensor, input: Tensor, result: Tensor, dim: int) -> Tensor:
        if input.numel() <= 1:
            return grad
        if not input.is_cuda and input._array.all():  # each is a factor of every later result
            return (grad * result).flip(dim).cumsum(dim).flip(dim) / input
        carried_back = _recurrence(delayed(input.flip(dim), dim, 1, 1), grad.flip(dim), dim)
        return delayed(result, dim, 1, 1) * carried_back.flip(dim)

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Tensor:
        (input, dim), (tangent,) = args, tangents
        if input.numel() <= 1:
            return tangent  # type: ignore[no-any-return]
        return _recurrence(input, delayed(result, dim, 1, 1) * tangent, dim)


def delayed(x: Tensor, dim: int, steps: int, fill: int) -> Tensor:
    """`x` moved `steps` places along `dim`, with `fill` in the places left open."""
    start = x.new_full(x.narrow(dim, 0, steps).shape, fill)
    return cat([start, x.narrow(dim, 0, x.shape[dim] - steps)], dim)


def _recurrence(factors: Tensor, terms: Tensor, dim: int) -> Tensor:
    """Solve `s[i] = factors[i] * s[i - 1] + terms[i]`, looking twice as far back in each round."""
    reach = 1
    while reach < terms.shape[dim]:
        later, earlier = along(dim, slice(reach, None)), along(dim, slice(-reach))
        joined = terms[later] + factors[later] * terms[earlier]
        terms = cat([terms.narrow(dim, 0, reach), joined], dim)
        factors = factors * delayed(factors, dim, reach, 1)
        reach *= 2
    return terms


@tensor_op
def cumprod(input: Tensor, dim: int, *, dtype: DType = None) -> Tensor:
    """The running product along `dim`."""
    return apply(Cumprod, summable(input, dtype), dim_of(dim, input.ndim))


class CumulativeMethods:
    cumprod, cumsum = cumprod, cumsum
