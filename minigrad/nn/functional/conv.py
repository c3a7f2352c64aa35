"""Convolution."""

from __future__ import annotations

import math

from minigrad._tensor import Tensor
from minigrad.extend import apply, renamed
from minigrad.nn._arguments import (
    Pair,
    check_filters,
    check_images,
    check_padding_name,
    pair,
    refuse_unless,
)
from minigrad.nn.functional._windows import Sizes, Unfold, windows_over
from minigrad.ops.arguments import check_same_dtype
from minigrad.ops.shape.reshaping import reshape_temporary
from minigrad.ops.spellings import public


@public
def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Pair = 1,
    padding: Pair | str = 0,
    dilation: Pair = 1,
    groups: int = 1,
) -> Tensor:
    """Slide (out, in, height, width) filters over (batch, in, height, width) images.

    `padding` is a number of zeros for each side, "valid" for none, or "same" to keep the size.
    `dilation` and `groups` must keep their defaults.
    """
    refuse_unless("dilation", pair("dilation", dilation), (1, 1))
    refuse_unless("groups", groups, 1)
    check_images("conv2d", input)
    check_filters(input, weight)
    if input.ndim == 3:
        return conv2d(input.unsqueeze(0), weight, bias, stride, padding).squeeze(0)
    stride = pair("stride", stride)
    if not isinstance(padding, str):
        return convolve(input, weight, bias, stride, pair("padding", padding))
    check_padding_name(padding, stride, RuntimeError)
    if padding == "valid":
        return convolve(input, weight, bias, stride, (0, 0))
    height, width = weight.shape[-2:]
    result = convolve(input, weight, bias, stride, (height // 2, width // 2))
    if height % 2 and width % 2:
        return result
    # An even filter needs one zero fewer before the image than after it: drop the extra output.
    cropped = result[:, :, 1 - height % 2 :, 1 - width % 2 :]
    return renamed(cropped.clone(), "ConvolutionBackward0")


def convolve(
    input: Tensor, weight: Tensor, bias: Tensor | None, stride: Sizes, padding: Sizes
) -> Tensor:
    """A convolution is a matrix product of the kernels with the unfolded images."""
    check_same_dtype("conv2d", input, weight)
    channels, _, height, width = weight.shape
    windows = windows_over(input, (height, width), stride, padding)
    kernels = weight.flatten(1)
    columns = apply(Unfold, input, windows, 0)
    result = kernels @ columns.view(len(input), kernels.shape[1], math.prod(windows.grid))
    if bias is not None:
        check_same_dtype("conv2d", input, bias)
        if bias.shape != (channels,):
            raise RuntimeError(f"the bias must have shape ({channels},), not {tuple(bias.shape)}")
        result += bias.unsqueeze(1)
    result = reshape_temporary(result, (len(input), channels, *windows.grid))
    return renamed(result, "ConvolutionBackward0")
