"""Pooling."""

from __future__ import annotations

import math

from minigrad._tensor import Tensor
from minigrad.backend.arrays import Array, library_of
from minigrad.extend import Args, Linear, Op, apply, renamed, wrap
from minigrad.nn._arguments import Pair, check_images, pair, refuse_unless
from minigrad.nn.functional._windows import Sizes, Unfold, windows_over
from minigrad.ops.pointwise.masking import keep_where
from minigrad.ops.spellings import public


@public
def max_pool2d(
    input: Tensor,
    kernel_size: Pair,
    stride: Pair | None = None,
    padding: Pair = 0,
    dilation: Pair = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor:
    """Take the largest value in each window. By default the windows do not overlap.

    `dilation`, `ceil_mode` and `return_indices` must keep their defaults.
    """
    refuse_unless("dilation", pair("dilation", dilation), (1, 1))
    refuse_unless("ceil_mode", ceil_mode, False)
    refuse_unless("return_indices", return_indices, False)
    check_images("max_pool2d", input)
    if input.ndim == 3:
        image = max_pool2d(input.unsqueeze(0), kernel_size, stride, padding)[0]
        return renamed(image.clone(), "MaxPool2DWithIndicesBackward0")  # PyTorch's is no view
    kernel = pair("kernel_size", kernel_size)
    step = kernel if stride is None else pair("stride", stride)
    return max_of_windows(input, kernel, step, pair("padding", padding))


def max_of_windows(input: Tensor, kernel: Sizes, stride: Sizes, padding: Sizes) -> Tensor:
    windows = windows_over(input, kernel, stride, padding)
    if any(2 * p > k for p, k in zip(padding, kernel)):
        raise RuntimeError(f"the padding {padding} may be at most half of the kernel size {kernel}")
    floats = input.is_floating_point()
    lowest = -math.inf if floats else library_of(input._array).iinfo(input._array.dtype).min
    return apply(Pool, apply(Unfold, input, windows, lowest))


class Pool(Op):
    """The largest value in each window. The first cell that has it gets the gradient."""

    label = "MaxPool2DWithIndicesBackward0"

    def forward(self, input: Array) -> Array:
        return input.max(axis=2)

    def d_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return apply(Keep, grad.unsqueeze(2), _winners(input))

    def jvp(self, args: Args, tangents: list[Tensor | None], result: Tensor) -> Tensor:
        return apply(Keep, tangents[0], _winners(args[0])).sum(2)


def _winners(cells: Tensor) -> Tensor:
    array = cells._array
    winners = (array == array.max(axis=2, keepdims=True)) | (array != array)
    undecided = ~winners[:, :, 0]
    for cell in range(1, array.shape[2]):
        candidates = winners[:, :, cell]
        candidates &= undecided
        undecided &= ~candidates
    return wrap(winners)


class Keep(Linear):
    def forward(self, input: Array, mask: Array) -> Array:
        return keep_where(mask, input)

    def d_input(self, grad: Tensor, mask: Tensor) -> Tensor:
        return apply(Keep, grad, mask)
