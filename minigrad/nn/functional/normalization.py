"""Normalization."""

from __future__ import annotations

from collections.abc import Sequence

from minigrad._tensor import Tensor
from minigrad.backend import dtypes
from minigrad.extend import renamed
from minigrad.ops.arguments import check_floating, check_tensor
from minigrad.ops.spellings import public


@public
def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Give the last dimensions mean 0 and variance 1, then multiply by `weight` and add `bias`."""
    check_tensor(input, "the input of layer_norm")
    shape = tuple(normalized_shape)
    if not shape or input.shape[-len(shape) :] != shape:
        raise RuntimeError(
            f"layer_norm needs an input whose shape ends in {shape}, but got {tuple(input.shape)}."
        )
    # The squares in a variance soon overflow float16.
    wide = input.float() if input.dtype == dtypes.float16 else input
    for name, given in (("weight", weight), ("bias", bias)):
        if given is None:
            continue
        if given.shape != shape or given.dtype not in (input.dtype, wide.dtype):
            raise RuntimeError(
                f"layer_norm needs a {name} of shape {shape} and the input's dtype, {input.dtype}, "
                f"but got {tuple(given.shape)} and {given.dtype}."
            )
    check_floating(input, "layer_norm", NotImplementedError)
    result = standardized(wide.contiguous(), len(shape), eps)
    if weight is not None:
        result = result * weight
    if bias is not None:
        result = result + bias
    return renamed(result.type_as(input), "NativeLayerNormBackward0")


def standardized(input: Tensor, n_dims: int, eps: float) -> Tensor:
    """Shift and scale the last `n_dims` dims to mean 0 and variance 1."""
    dims = tuple(range(-n_dims, 0))
    centred = input - input.mean(dims, keepdim=True)
    return centred * ((centred * centred).mean(dims, keepdim=True) + eps).rsqrt()
