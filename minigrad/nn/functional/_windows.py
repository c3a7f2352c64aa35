"""Sliding windows, for convolution and pooling; and blocks, to do a large job in pieces."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from minigrad.backend.arrays import Array, cells_of, layout_of, library_of, strided
from minigrad.backend.layout import Layout, Shape, remembered

Sizes = tuple[int, ...]  # one for down and one for across


class Windows(NamedTuple):
    """Where a kernel is placed as it slides over an image."""

    image: Sizes
    kernel: Sizes
    stride: Sizes
    padding: Sizes  # before the image. After it, there is as much as the last window needs.
    dilation: Sizes  # how far apart the kernel's cells are
    grid: Sizes  # how many placements there are

    @remembered
    def padded(self, shape: Shape) -> Shape:
        """The shape of a batch of images once every window fits."""
        dims = zip(*self, strict=True)
        sizes = [max(p + n, (g - 1) * s + (k - 1) * d + 1) for n, k, s, p, d, g in dims]
        return (*shape[:2], *sizes)

    @property
    def inside(self) -> tuple[Any, ...]:
        """The image within the padded one."""
        return (..., *[slice(p, p + n) for n, p in zip(self.image, self.padding, strict=True)])

    def pad(self, images: Array, fill: float = 0) -> Array:
        shape = self.padded(images.shape)
        if shape == images.shape:
            return images
        padded = library_of(images).full(shape, fill, dtype=images.dtype)
        padded[self.inside] = images
        return padded

    def view(self, padded: Array) -> Array:
        """What each cell of the kernel sees, as (channel, *kernel, image, *grid). It is no copy."""
        return strided(cells_of(padded), self._layout_over(layout_of(padded)))

    @remembered
    def _layout_over(self, padded: Layout) -> Layout:
        (images, channels, *_), (image, channel, *pixel), _ = padded
        cell = [step * d for step, d in zip(pixel, self.dilation, strict=True)]
        place = [step * s for step, s in zip(pixel, self.stride, strict=True)]
        return Layout((channels, *self.kernel, images, *self.grid), (channel, *cell, image, *place))


@remembered
def windows_over(
    image: Sizes, kernel: Sizes, stride: Sizes, padding: Sizes, dilation: Sizes, ceil: bool = False
) -> Windows:
    """As many windows as fit. With `ceil`, the last may hang over the edge."""
    if min(*kernel, *stride, *dilation) < 1 or min(padding) < 0:
        raise RuntimeError(
            f"the kernel size {kernel}, stride {stride} and dilation {dilation} must be positive, "
            f"and the padding {padding} must not be negative"
        )
    grid = []
    for n, k, s, p, d in zip(image, kernel, stride, padding, dilation, strict=True):
        room = n + 2 * p - (k - 1) * d - 1
        one_more = ceil and room % s and (room // s + 1) * s < n + p  # it starts in the image
        grid.append(room // s + 1 + bool(one_more))
    if min(grid) < 1:
        raise RuntimeError(
            f"a kernel of size {kernel} with padding {padding} and dilation {dilation} does not "
            f"fit an input of size {tuple(image)}. Use a smaller kernel, more padding, or fewer "
            "layers that shrink the input."
        )
    return Windows(tuple(image), kernel, stride, padding, dilation, tuple(grid))


Block = tuple[slice, ...]


def blocks_of(shape: Shape, limit: int) -> Iterator[Block]:
    """Cover an array of this shape with slices that hold at most `limit` elements each."""
    if 0 in shape:
        return
    step = limit // math.prod(shape[1:])
    if step:
        for start in range(0, shape[0], step):
            yield slice(start, min(start + step, shape[0])), *[slice(0, n) for n in shape[1:]]
    else:  # even one row is too large
        for row in range(shape[0]):
            for rest in blocks_of(shape[1:], limit):
                yield slice(row, row + 1), *rest
