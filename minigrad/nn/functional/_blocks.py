"""Blocks: cutting a large job into pieces whose working memory stays small."""

import math
from collections.abc import Iterator

from minigrad.backend.layout import Shape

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
