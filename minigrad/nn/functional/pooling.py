"""Pooling: one number for each window, its largest value or its average."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from minigrad._tensor import Tensor
from minigrad.backend import Array, Shape, library_of, to_device
from minigrad.core import Args, Linear, apply, is_tracked, renamed, wrap
from minigrad.core.modes import modes
from minigrad.nn._arguments import Pair, check_images, pair
from minigrad.nn.functional._resampling import Blend, averages, equal_shares, resample
from minigrad.nn.functional._windows import Sizes, Windows, windows_over
from minigrad.ops.arguments import check_floating
from minigrad.ops.likeness import also_saving, channels_like
from minigrad.ops.spellings import public


@public
def max_pool1d(
    input: Tensor,
    kernel_size: Pair,
    stride: Pair | None = None,
    padding: Pair = 0,
    dilation: Pair = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """Take the largest value in each window of (batch, channels, length). See `max_pool2d`."""
    check_images("max_pool1d", input, n_dims=1)
    kernel, step = _kernel_and_stride(kernel_size, stride, 1)
    padding, dilation = (0, *pair("padding", padding, 1)), (1, *pair("dilation", dilation, 1))
    row = input.contiguous().unsqueeze(-2)  # a signal is an image with one row
    windows = _pooling_windows(row, (1, *kernel), (1, *step), padding, dilation, ceil_mode)
    rows = _max_pool(row, windows, return_indices)
    return tuple(part.squeeze(-2) for part in rows) if return_indices else rows.squeeze(-2)


@public
def max_pool2d(
    input: Tensor,
    kernel_size: Pair,
    stride: Pair | None = None,
    padding: Pair = 0,
    dilation: Pair = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """Take the largest value in each window. By default the windows do not overlap.

    `ceil_mode` keeps a last window that hangs over the edge. With `return_indices`, a second
    result says where each value was, as `row * width + column`.
    """
    check_images("max_pool2d", input)
    kernel, step = _kernel_and_stride(kernel_size, stride)
    padding, dilation = pair("padding", padding), pair("dilation", dilation)
    windows = _pooling_windows(input, kernel, step, padding, dilation, ceil_mode)
    return _max_pool(input, windows, return_indices)


def _max_pool(input: Tensor, windows: Windows, return_indices: bool) -> Any:
    # Finding where each value was is most of the work, and a mere prediction has no use for it.
    locate = bool(return_indices or modes.levels or (modes.grad_enabled and is_tracked(input)))
    largest, places = _largest(input._array, windows, locate)
    result = also_saving(apply(Pick, input, wrap(places) if locate else None, largest), input=input)
    if not return_indices:
        return channels_like(result, input)
    indices = wrap(places % math.prod(windows.image))
    return channels_like(result, input), channels_like(indices, input)


@public
def avg_pool2d(
    input: Tensor,
    kernel_size: Pair,
    stride: Pair | None = None,
    padding: Pair = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """Take the average of each window. The padding's zeros count if `count_include_pad`."""
    check_images("avg_pool2d", input)
    check_floating(input, "avg_pool2d", NotImplementedError)
    if divisor_override == 0:
        raise RuntimeError("divisor_override is what each sum is divided by, so it cannot be 0.")
    kernel, step = _kernel_and_stride(kernel_size, stride)
    windows = _pooling_windows(input, kernel, step, pair("padding", padding), (1, 1), ceil_mode)
    counted = "nothing" if divisor_override else "padding" if count_include_pad else "pixels"
    sizes = zip(*windows, strict=True)
    blends = [_window_averages(n, k, s, p, count, counted) for n, k, s, p, _, count in sizes]
    result = resample(input, blends)
    result = result / divisor_override if divisor_override else result
    return channels_like(also_saving(renamed(result, "AvgPool2DBackward0"), input=input), input)


@functools.lru_cache
def _window_averages(n: int, k: int, s: int, p: int, count: int, counted: str) -> Blend:
    firsts = np.arange(count, dtype=np.int64) * s - p
    starts, stops = np.maximum(firsts, 0), np.minimum(firsts + k, n)
    sizes = np.minimum(firsts + k, n + p) - firsts if counted == "padding" else stops - starts
    return averages(n, starts, stops, np.ones(count) if counted == "nothing" else sizes)


@public
def adaptive_avg_pool2d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """Average over windows chosen to give `output_size`, in which None keeps the input's size."""
    check_images("adaptive_avg_pool2d", input)
    check_floating(input, "adaptive_avg_pool2d", NotImplementedError)
    old = input._array.shape[-2:]
    asked = output_size if isinstance(output_size, Sequence) else [output_size] * 2
    new = [n if size is None else size for n, size in zip(old, asked, strict=False)]
    if len(asked) != 2 or min(new) < 0 or 0 in old:
        raise RuntimeError(f"Images of size {old} cannot be pooled to {output_size}.")
    if new == [1, 1]:
        return input.mean((-2, -1), keepdim=True)
    result = resample(input, [equal_shares(*sizes) for sizes in zip(old, new, strict=True)])
    result = also_saving(renamed(result, "AdaptiveAvgPool2DBackward0"), input=input)
    return channels_like(result, input)


def _kernel_and_stride(kernel: Pair, stride: Pair | None, n_dims: int = 2) -> tuple[Sizes, Sizes]:
    step = kernel if stride is None or stride in ((), []) else stride
    return pair("kernel_size", kernel, n_dims), pair("stride", step, n_dims)


def _pooling_windows(
    input: Tensor, kernel: Sizes, stride: Sizes, padding: Sizes, dilation: Sizes, ceil_mode: bool
) -> Windows:
    windows = windows_over(input._array.shape[-2:], kernel, stride, padding, dilation, ceil_mode)
    if 2 * padding[0] > kernel[0] or 2 * padding[1] > kernel[1]:
        raise RuntimeError(f"the padding {padding} may be at most half of the kernel size {kernel}")
    return windows


def _largest(images: Array, windows: Windows, locate: bool) -> tuple[Array, Array]:
    """Each window's largest value and, if asked, where in the flattened images it first occurs."""
    xp = library_of(images)
    lowest = -math.inf if images.dtype.kind == "f" else np.iinfo(images.dtype).min
    planes = images.reshape(math.prod(images.shape[:-2]), 1, *windows.image)
    seen = windows.view(windows.pad(planes, lowest))[0]
    best = seen[0, 0].copy()
    # The number of the winning cell, in the smallest integers that will do: they are the fastest.
    counter = np.min_scalar_type(math.prod(windows.kernel)).type
    winner = xp.zeros(best.shape, dtype=counter)
    for number in range(1, math.prod(windows.kernel)):
        values = xp.ascontiguousarray(seen[divmod(number, windows.kernel[1])])
        if locate:
            better = (values > best) | (values != values)  # NaN beats everything
            xp.maximum(winner, better * counter(number), out=winner)
        xp.maximum(best, values, out=best)
    shape = (*images.shape[:-2], *windows.grid)
    return best.reshape(shape), _places(winner, windows).reshape(shape) if locate else None


def _places(winner: Array, windows: Windows) -> Array:
    """From the number of a cell in each window to a position in the flattened images."""
    xp, area = library_of(winner), math.prod(windows.image)
    rows, columns = (to_device(table, xp) for table in _pixel_tables(windows))
    if any(windows.padding):
        down, across = (xp.arange(count, dtype="int64") for count in windows.grid)
        i, j = winner // windows.kernel[1], winner % windows.kernel[1]
        places = rows[down[:, None], i] + columns[across, j]
    else:  # every window is the first one, shifted
        places = (rows[0, :, None] + columns[0]).take(winner)
        places += rows[:, :1] + columns[:, 0]
    places += xp.arange(0, len(winner) * area, area or 1, dtype="int64").reshape(-1, 1, 1)
    return places


@functools.lru_cache
def _pixel_tables(windows: Windows) -> list[Array]:
    """For each window's each cell: where its row starts in the image, and which column it is in.

    Padding wins only in a window of nothing but -inf, and then stands for the first real pixel.
    """
    tables = []
    for n, k, s, p, d, count in zip(*windows, strict=True):
        pixels = np.arange(count, dtype=np.int64)[:, None] * s - p + np.arange(k) * d
        tables.append(np.minimum(np.where(pixels < 0, pixels % d, pixels), n - 1))
    return [tables[0] * windows.image[1], tables[1]]


class Pick(Linear):
    """The values at some places of the flattened input, unless they are `known` already."""

    label, plain_rules = "MaxPool2DWithIndicesBackward0", True

    def forward(self, input: Array, places: Array, known: Array) -> Array:
        return input.take(places) if known is None else known

    def d_input(self, grad: Tensor, places: Tensor, input_shape: Shape) -> Tensor:
        return self.use(PutBack, grad, places, input_shape)

    def jvp(self, args: Args, tangents: list[Tensor | None], result: Tensor) -> Tensor:
        return apply(Pick, tangents[0], args[1], None)


class PutBack(Linear):
    """Zeros, with each value added at the place that it was picked from."""

    label = "MaxPool2DWithIndicesBackwardBackward0"

    def forward(self, input: Array, places: Array, shape: Shape) -> Array:
        result = self.xp.zeros(shape, dtype=input.dtype)
        self.xp.add.at(result.reshape(-1), places.reshape(-1), input.reshape(-1))
        return result

    def d_input(self, grad: Tensor, places: Tensor) -> Tensor:
        return apply(Pick, grad, places, None)
