"""Normalization: mean 0 and variance 1. The layers differ in which values are taken together."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from minigrad._tensor import Tensor
from minigrad.backend import QUIET, Array, Shape, broadcast, dtypes
from minigrad.core import renamed
from minigrad.core.advanced.out import write_out
from minigrad.core.advanced.promotion import library_of_all
from minigrad.core.writes import check_memory
from minigrad.nn.functional._fused import Kernel
from minigrad.ops.arguments import Dims, check_floating, check_tensor
from minigrad.ops.likeness import CHANNELS_LAST, also_saving, channels_like, laid_out
from minigrad.ops.reduction.common import count_of
from minigrad.ops.shape.reshaping import reshape_temporary
from minigrad.ops.spellings import public, tensor_op


@tensor_op
def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Give the last dimensions mean 0 and variance 1, then multiply by `weight` and add `bias`."""
    rows = _as_rows("layer_norm", input, tuple(normalized_shape))
    _check_parameters("layer_norm", input, tuple(normalized_shape), weight=weight, bias=bias)
    kernel = Normalize("NativeLayerNormBackward0", rows, (1,), (1, rows[1]), eps)
    return kernel.compute(input, weight, bias)[0]


@tensor_op
def rms_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    eps: float | None = None,
) -> Tensor:
    """Divide the last dimensions by their root mean square: `layer_norm` without the shifts."""
    rows = _as_rows("rms_norm", input, tuple(normalized_shape))
    _check_parameters("rms_norm", input, tuple(normalized_shape), weight=weight)
    if eps is None:
        eps = float(np.finfo(np.float64 if input.dtype == dtypes.float64 else np.float32).eps)
    kernel = Normalize("MulBackward0", rows, (1,), (1, rows[1]), eps)
    kernel.centre = False
    return channels_like(kernel.compute(input, weight, None)[0], input)


@tensor_op
def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Normalize each sample of (batch, channels, ...) alone, in groups of neighbouring channels."""
    batch, channels, rest = _as_channels("group_norm", input)
    if num_groups < 1 or channels % num_groups:
        raise RuntimeError(f"{channels} channels cannot be split into {num_groups} equal groups.")
    _check_parameters("group_norm", input, (channels,), weight=weight, bias=bias)
    groups = num_groups, channels // num_groups
    shape, weight_shape = (batch, *groups, rest), (1, *groups, 1)
    kernel = Normalize("NativeGroupNormBackward0", shape, (2, 3), weight_shape, eps)
    kernel.unsaved = ("bias",)
    return channels_like(kernel.compute(input, weight, bias)[0], input)


@tensor_op
def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Normalize each channel of (batch, channels, ...) across the whole batch.

    In `training` this uses the batch's own mean and variance, and moves the running ones towards
    them by `momentum`, in place. Otherwise it uses the running ones.
    """
    batch, channels, rest = _as_channels("batch_norm", input)
    running = {"running_mean": running_mean, "running_var": running_var}
    _check_parameters("batch_norm", input, (channels,), **running, weight=weight, bias=bias)
    label, count = "NativeBatchNormBackward0", batch * rest
    if not training:
        if running_mean is None or running_var is None:
            raise RuntimeError("Outside training, batch_norm needs running_mean and running_var.")
        column = (channels, *[1] * (input.ndim - 2))
        scale = (running_var + eps).rsqrt() * (1 if weight is None else weight)
        shift = (0 if bias is None else bias) - running_mean * scale
        result = (input * scale.view(column)).add_(shift.view(column))
        result = renamed(result.type_as(input), label)
        return also_saving(result, input=input, weight=weight, **running)

    if count == 1:
        raise ValueError(
            "Batch norm needs more than 1 value per channel when training, but the input has "
            f"shape {tuple(input.shape)}. Call model.eval() to predict, and give the DataLoader "
            "drop_last=True if its last batch has one sample."
        )
    if rest == 1:
        kernel = Normalize(label, (batch, channels), (0,), (1, channels), eps)
    else:
        kernel = Normalize(label, (batch, channels, rest), (0, 2), (1, channels, 1), eps)
    kernel.unsaved = ("bias",)
    result = also_saving(kernel.compute(input, weight, bias)[0], **running)
    if running_mean is not None and running_var is not None and count:
        library_of_all([input, running_mean, running_var])
        QUIET.copy().run(kernel.track, running_mean, running_var, float(momentum))
    if not input.is_contiguous() and input.is_contiguous("channels_last"):
        return laid_out(result, CHANNELS_LAST)
    return channels_like(result, input)


@tensor_op
def normalize(
    input: Tensor, p: float = 2.0, dim: Dims = 1, eps: float = 1e-12, out: Tensor | None = None
) -> Tensor:
    """Scale the vectors along `dim` to length one, as the `p`-norm measures it."""
    result = input / input.norm(p, dim, keepdim=True).clamp(min=eps)
    return result if out is None else write_out(out, result)


def _as_rows(op: str, input: Tensor, last: Shape) -> tuple[int, int]:
    shape = input._array.shape
    if not last or shape[-len(last) :] != last:
        raise RuntimeError(f"{op} needs a shape that ends in {last}, not {shape}.")
    return math.prod(shape[: -len(last)]), math.prod(last)


def _as_channels(op: str, input: Tensor) -> tuple[int, int, int]:
    if input.ndim < 2:
        raise RuntimeError(f"{op} needs (batch, channels, ...), but got {tuple(input.shape)}.")
    batch, channels, *rest = input._array.shape
    return batch, channels, math.prod(rest)


def _check_parameters(op: str, input: Tensor, shape: Shape, **given: Tensor | None) -> None:
    own = input._array.dtype
    allowed = own, np.float32 if own == np.float16 else own
    for name, tensor in given.items():
        if tensor is not None:
            check_tensor(tensor, name)
            if tensor._array.shape != shape or tensor._array.dtype not in allowed:
                raise RuntimeError(
                    f"For an input of shape {tuple(input.shape)} and dtype {input.dtype}, {op} "
                    f"needs a {name} of shape {shape} and that dtype, but got "
                    f"{tuple(tensor.shape)} and {tensor.dtype}. Make the layer fit its input."
                )
    check_floating(input, op, NotImplementedError)


class Normalize(Kernel):
    """See the input as `shape`, normalize over `dims`, and see the parameters as `weights`."""

    mean: Array  # the statistics of the last input, which batch norm wants to know
    variance: Array
    centre = True  # whether the mean is taken away

    def __init__(self, label: str, shape: Shape, dims: Shape, weights: Shape, eps: float) -> None:
        self.label, self.shape, self.dims, self.weight_shape = label, shape, dims, weights
        self.eps, self.count = eps, count_of(shape, dims)

    def formula(self, input: Tensor, weight: Tensor | None, bias: Tensor | None) -> list[Tensor]:
        # The squares in a variance soon overflow float16.
        x = input.float() if input.dtype == dtypes.float16 else input
        x = x.contiguous().view(self.shape)
        if self.centre:
            mean = x.mean(self.dims, keepdim=True)
            x, self.mean = x - mean, mean._array
        variance = (x * x).mean(self.dims, keepdim=True)
        x, self.variance = x * (variance + self.eps).rsqrt(), variance._array
        if weight is not None:
            x = x * weight.reshape(self.weight_shape)
        if bias is not None:
            x = x + bias.reshape(self.weight_shape)
        return [renamed(reshape_temporary(x.type_as(input), input.shape), self.label)]

    def forward(self, input: Array, weight: Array, bias: Array) -> Any:
        x = np.ascontiguousarray(input).reshape(self.shape)
        self.mean = _total(x, None, self.dims) / self.count if self.centre else 0
        unit = x - self.mean
        self.variance = _total(unit, unit, self.dims) / self.count
        scale = 1 / np.sqrt(self.variance + float(self.eps))
        unit *= scale
        result = unit.copy() if weight is None else unit * weight.reshape(self.weight_shape)
        if bias is not None:
            result += bias.reshape(self.weight_shape)
        return [result.reshape(input.shape)], {"unit": unit, "scale": scale}

    def gradients(
        self, grad: Array, input: Array, weight: Array, bias: Array, **kept: Array
    ) -> Any:
        unit, scale = kept["unit"], kept["scale"]
        grad = np.ascontiguousarray(grad).reshape(self.shape)
        shared = tuple(dim for dim, size in enumerate(self.weight_shape) if size == 1)
        d_weight = None if weight is None else _total(grad, unit, shared).reshape(weight.shape)
        d_bias = None if bias is None else _total(grad, None, shared).reshape(bias.shape)
        # Stretching or shifting the input changes nothing, so those parts leave the gradient.
        d_unit = grad.copy() if weight is None else grad * weight.reshape(self.weight_shape)
        shift = _total(d_unit, None, self.dims) / self.count if self.centre else 0
        d_unit -= unit * (_total(d_unit, unit, self.dims) / self.count)
        d_unit -= shift
        d_unit *= scale
        return d_unit.reshape(input.shape), d_weight, d_bias

    def track(self, running_mean: Tensor, running_var: Tensor, momentum: float) -> None:
        """Move them towards the last input's statistics. As in PyTorch, no version counts it."""
        unbiased = self.variance * (self.count / (self.count - 1))
        for old, new in (running_mean, self.mean), (running_var, unbiased):
            check_memory(old, ())
            old._array *= new.dtype.type(1 - momentum)  # so that float16 is multiplied in float32
            old._array += new.reshape(-1) * momentum


def _total(a: Array, b: Array, dims: Shape) -> Array:
    """The sum over `dims` of `a * b`, or of `a` if `b` is None. The dims stay, with size 1."""
    if a.ndim - 1 in dims:  # a dot product needs no temporary, and is quicker than a sum
        terms = np.vecdot(a, np.ones(a.shape[-1], a.dtype) if b is None else b)[..., None]
    else:
        terms = a if b is None else a * b
    # NumPy adds rows one after another, and over very many float32 would round much away.
    wide = np.float64 if 0 in dims and len(terms) > 4096 else None
    return terms.sum(dims, dtype=wide, keepdims=True).astype(a.dtype, copy=False)


@public
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between vectors along `dim`. The two inputs broadcast."""
    check_tensor(x1, "x1")
    check_tensor(x2, "x2")
    shape = broadcast(x1._array.shape, x2._array.shape)
    first, second = (normalize(x.expand(shape), dim=dim, eps=eps) for x in (x1, x2))
    return (first * second).sum(dim)
