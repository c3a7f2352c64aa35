"""Resampling: each new position along a dimension is a weighted sum of a few old ones.

Average pooling and interpolation do this once for each dimension, and differ only in the weights.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from minigrad._tensor import Tensor
from minigrad.backend.arrays import Array, to_device
from minigrad.core import Linear, apply


@dataclass
class Blend:
    """A sparse matrix, as a list of its entries: `new[targets] += weights * old[sources]`."""

    old_size: int
    new_size: int
    sources: Array
    targets: Array
    weights: Array

    @cached_property
    def transposed(self) -> Blend:
        return Blend(self.new_size, self.old_size, self.targets, self.sources, self.weights)

    @cached_property
    def rounds(self) -> list[tuple[Array, Array, Array]]:
        """Every target's first term, then its second, and so on.

        A round has the sources, the weights unless all are 1, and the targets that are done.
        """
        order = np.argsort(self.targets, kind="stable")
        targets = self.targets[order]
        turns = np.arange(len(targets)) - np.searchsorted(targets, targets)
        shape = turns.max(initial=0) + 1, self.new_size
        sources, weights = np.zeros(shape, np.int64), np.zeros(shape)
        sources[turns, targets], weights[turns, targets] = self.sources[order], self.weights[order]
        rows = zip(sources, weights, strict=True)
        return [(s, None if (w == 1).all() else w, np.flatnonzero(w == 0)) for s, w in rows]


def blend(old_size: int, sources: Array, weights: Array) -> Blend:
    """From two tables with a row for each new position. Terms with a weight of 0 are dropped."""
    sources, weights = np.broadcast_arrays(sources, weights)
    used = weights != 0
    return Blend(old_size, len(sources), sources[used], used.nonzero()[0], weights[used])


def averages(old_size: int, starts: Array, stops: Array, divisors: Array) -> Blend:
    """New position `i` is `old[starts[i] : stops[i]].sum() / divisors[i]`."""
    sources = starts[:, None] + np.arange((stops - starts).max(initial=0))
    return blend(old_size, sources, (sources < stops[:, None]) / divisors[:, None])


@lru_cache
def equal_shares(old_size: int, new_size: int) -> Blend:
    """The averages of `new_size` stretches that cover the old positions evenly."""
    bounds = np.arange(new_size + 1, dtype=np.int64) * old_size
    starts, stops = bounds[:-1] // new_size, -(-bounds[1:] // new_size)
    return averages(old_size, starts, stops, stops - starts)


def resample(input: Tensor, blends: list[Blend]) -> Tensor:
    """Apply one blend to each of the last dimensions."""
    steps = list(enumerate(blends, start=input.ndim - len(blends)))
    if blends[-1].new_size > blends[-1].old_size:
        steps.reverse()  # the last dimension is the slowest, so it comes while the data is small
    for dim, one in steps:
        input = apply(Resample, input, dim, one)
    return input


class Resample(Linear):
    plain_rules = widens_half = True

    def forward(self, input: Array, dim: int, blend: Blend) -> Array:
        total, column = None, (-1, *[1] * (input.ndim - dim - 1))
        for sources, weights, done in blend.rounds:
            term = input.take(to_device(sources, self.xp), dim)
            if done.size:  # their weight is 0, but 0 * inf would be NaN
                term.swapaxes(0, dim)[to_device(done, self.xp)] = 0
            if weights is not None:
                term *= to_device(weights.astype(input.dtype).reshape(column), self.xp)
            total = term if total is None else self.xp.add(total, term, out=total)
        return total

    def d_input(self, grad: Tensor, dim: int, blend: Blend) -> Tensor:
        return self.use(Resample, grad, dim, blend.transposed)
