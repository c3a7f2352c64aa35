"""Sliding a window over images: what convolution and pooling have in common."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from minigrad._tensor import Tensor
from minigrad.backend.arrays import Array
from minigrad.backend.layout import Shape
from minigrad.extend import Args, Linear, apply

Sizes = tuple[int, int]


class Windows(NamedTuple):
    """Where a kernel is placed as it slides over images of `shape` (N, C, H, W)."""

    shape: Shape
    kernel: Sizes
    stride: Sizes
    padding: Sizes

    @property
    def padded(self) -> Shape:
        return (*self.shape[:2], *[n + 2 * p for n, p in zip(self.shape[2:], self.padding)])

    @property
    def inside(self) -> tuple[Any, ...]:
        """The image within the padded one."""
        return (..., *[slice(p, p + n) for n, p in zip(self.shape[2:], self.padding)])

    @property
    def grid(self) -> Shape:
        """How many placements there are, down and across."""
        return tuple((n - k) // s + 1 for n, k, s in zip(self.padded[2:], self.kernel, self.stride))

    def taps(self) -> Iterator[tuple[Any, ...]]:
        """For each cell of the kernel, the pixels that it visits."""
        for start in itertools.product(*map(range, self.kernel)):
            yield (..., *[slice(i, i + n * s, s) for i, n, s in zip(start, self.grid, self.stride)])


def windows_over(input: Tensor, kernel: Sizes, stride: Sizes, padding: Sizes) -> Windows:
    windows = Windows(input._array.shape, kernel, stride, padding)
    if min(*kernel, *stride) < 1 or min(padding) < 0 or min(windows.grid) < 1:
        raise RuntimeError(
            f"a kernel of size {kernel} with stride {stride} and padding {padding} does not fit "
            f"images of shape {windows.shape}"
        )
    return windows


class Unfold(Linear):
    """Copy out what each cell of the kernel sees: (N, C, H, W) to (N, C, cells, down, across)."""

    def forward(self, input: Array, windows: Windows, fill: float) -> Array:
        images = input
        if any(windows.padding):
            images = self.xp.full(windows.padded, fill, dtype=input.dtype)
            images[windows.inside] = input
        return self.xp.stack([images[tap] for tap in windows.taps()], axis=2)

    def d_input(self, grad: Tensor, windows: Windows) -> Tensor:
        return apply(Fold, grad, windows)

    def jvp(self, args: Args, tangents: list[Tensor | None], result: Tensor) -> Tensor:
        return apply(Unfold, tangents[0], args[1], 0)  # the padding is constant


class Fold(Linear):
    """Add each value back onto the pixel that `Unfold` copied it from."""

    def forward(self, input: Array, windows: Windows) -> Array:
        images = self.xp.zeros(windows.padded, dtype=input.dtype)
        for cell, tap in enumerate(windows.taps()):
            pixels = images[tap]
            pixels += input[:, :, cell]
        return images[windows.inside]

    def d_input(self, grad: Tensor, windows: Windows) -> Tensor:
        return apply(Unfold, grad, windows, 0)
