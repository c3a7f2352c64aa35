"""Random numbers: ops that draw them. That happens on the host, whatever the device."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from minigrad.backend import QUIET, Array, dtypes, library_of, remembered, to_device
from minigrad.core import Tensor, apply, apply_in_place
from minigrad.ops.arguments import flag, integer, number
from minigrad.ops.copy import Fill
from minigrad.ops.random.stream import Stream, default_stream
from minigrad.ops.reduction.min_max import chosen_from
from minigrad.ops.spellings import public, tensor_op

if TYPE_CHECKING:
    from minigrad.random import Generator


class Draw(Fill):
    """Random numbers take the place of `input`. No gradient passes through them."""

    writes_one_value = False

    def forward(self, input: Array, value: Array) -> Array:
        return value.astype(input.dtype, copy=False)


class Uniform(Draw):
    """`Draw` under the name that PyTorch shows: UniformBackward0."""


class Normal(Draw):
    """`Draw` under the name that PyTorch shows: NormalBackward0."""


class Bernoulli(Draw):
    """`Draw` under the name that PyTorch shows: BernoulliBackward0."""


def stream_for(tensor: Tensor, generator: Generator | None) -> Stream:
    if generator is None:
        return default_stream
    if not hasattr(generator, "_stream"):
        raise TypeError(
            f"generator must be a minigrad.Generator, not {type(generator).__name__}; "
            "make one with Generator().manual_seed(seed)"
        )
    if generator.device.type != tensor.device.type:
        raise RuntimeError(
            f"a generator for '{generator.device}' cannot draw a tensor on '{tensor.device}'; "
            f"use Generator(device='{tensor.device.type}')"
        )
    return generator._stream


def require_floating(tensor: Tensor, what: str) -> None:
    if tensor._array.dtype.kind != "f":
        raise NotImplementedError(
            f"{what} need a floating-point dtype, not {tensor.dtype}; "
            "convert with .float(), or use randint for random whole numbers"
        )


def arrange(numbers: Array, like: Tensor) -> Array:
    """Shape flat numbers so that, written into `like`, they lie in memory in the order drawn."""
    if like._array.flags.c_contiguous:
        return numbers.reshape(like._array.shape)
    outermost_first = sorted(range(like.ndim), key=like.stride, reverse=True)
    numbers = numbers.reshape([like.shape[dim] for dim in outermost_first])
    return numbers.transpose(np.argsort(outermost_first))


def _in_pieces(like: Tensor, draw: Callable[[int], Array], dtype: type | None = None) -> Array:
    """`draw(n)` for all of a tensor's elements, a piece at a time so that little else is held."""
    n, size = like._array.size, 2**16  # a whole number of the blocks in which normals are drawn
    if n < 2 * size:
        numbers = draw(n)
    else:
        numbers = np.empty(n, dtype or like._array.dtype)
        for start, stop in itertools.pairwise([*range(0, n - size + 1, size), n]):
            numbers[start:stop] = draw(stop - start)
    return to_device(arrange(numbers, like), library_of(like._array))


def draw_uniform(like: Tensor, low: float, high: float, generator: Generator | None) -> Array:
    require_floating(like, "uniform random numbers")
    dtype = like._array.dtype
    largest = 1.0 if (low, high) == (0, 1) else float(np.finfo(dtype).max)
    if not (-largest <= low <= high <= largest and high - low <= largest):
        raise RuntimeError(
            f"cannot draw from [{low}, {high}): the ends must be in order, "
            f"and they and their distance must fit in {like.dtype}"
        )
    stream = stream_for(like, generator)

    def draw(n: int) -> Array:
        numbers = stream.uniform(n, dtype)
        if (low, high) == (0, 1) and numbers.dtype == dtype:
            return numbers
        # Scaling in float64 rounds only once, as PyTorch's fused multiply-add does.
        start, end = np.array([low, high], numbers.dtype)
        numbers = (numbers * np.float64(end - start) + start).astype(numbers.dtype).astype(dtype)
        numbers[numbers == high] = low  # rounding may reach the end that is excluded
        return numbers

    return _in_pieces(like, draw)


def draw_normal(like: Tensor, mean: float, std: float, generator: Generator | None) -> Array:
    require_floating(like, "normal random numbers")
    if not std >= 0:
        raise RuntimeError(f"a standard deviation cannot be negative, but std is {std}")
    stream, dtype = stream_for(like, generator), like._array.dtype
    in_blocks = like._array.size >= 16 and like._array.flags.c_contiguous

    def draw(n: int) -> Array:
        numbers = stream.normal_in_blocks(n, dtype) if in_blocks else stream.normal_in_pairs(n)
        is_standard = std == 1 and mean == 0
        return (numbers if is_standard else numbers * std + mean).astype(dtype, copy=False)

    return QUIET.copy().run(_in_pieces, like, draw)


def draw_bernoulli(like: Tensor, p: Tensor | float, generator: Generator | None) -> Array:
    stream = stream_for(like, generator)
    if isinstance(p, Tensor):
        require_floating(p, "probabilities")
        chance = (p if p._array.shape == like._array.shape else p.detach().expand_as(like))._host()
        least, most = chance.min(initial=0), chance.max(initial=0)
    else:
        least = most = p = float(p)
    if not 0 <= least <= most <= 1:
        culprit = most if least >= 0 else least
        raise RuntimeError(f"a probability must lie in [0, 1], but one is {culprit}")
    if not isinstance(p, Tensor):
        return _in_pieces(like, lambda n: stream.uniform(n) < p, bool)
    numbers = arrange(stream.uniform(like.numel(), chance.dtype), like)
    return to_device(np.asarray(numbers < chance), library_of(like._array))


@public
def uniform_(
    input: Tensor, low: float = 0.0, /, to: float = 1.0, *, generator: Generator | None = None
) -> Tensor:
    """Fill the tensor with numbers drawn evenly from [`low`, `to`)."""
    drawn = draw_uniform(input, float(number(low)), float(number(to)), generator)
    return apply_in_place(Uniform, input, drawn)


@public
def normal_(
    input: Tensor, mean: float = 0.0, std: float = 1.0, *, generator: Generator | None = None
) -> Tensor:
    """Fill the tensor with numbers drawn from a normal distribution."""
    drawn = draw_normal(input, float(number(mean)), float(number(std)), generator)
    return apply_in_place(Normal, input, drawn)


@public
def bernoulli_(
    input: Tensor, p: Tensor | float = 0.5, *, generator: Generator | None = None
) -> Tensor:
    """Set each element to 1 with probability `p`, and otherwise to 0."""
    return apply_in_place(Bernoulli, input, draw_bernoulli(input, p, generator))


@tensor_op
def bernoulli(
    input: Tensor, p: float | None = None, *, generator: Generator | None = None
) -> Tensor:
    """Draw a 0 or a 1 for each element of `input`, which holds the probabilities of a 1.

    If `p` is given it is the probability, and `input` gives only the shape and dtype.

    >>> torch.bernoulli(torch.tensor([0.0, 1.0]))
    tensor([0., 1.])
    """
    drawn = draw_bernoulli(input.contiguous(), input if p is None else p, generator)
    return apply(Bernoulli, input, drawn)


@tensor_op
def multinomial(
    input: Tensor,
    num_samples: int,
    replacement: bool = False,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Draw indices with chances in proportion to the weights in `input`, or in each of its rows.

    >>> torch.multinomial(torch.tensor([0.0, 0.0, 5.0]), 2, replacement=True)
    tensor([2, 2])
    """
    weights = input._host()
    check_weights(weights, integer(num_samples, "num_samples"), flag(replacement, "replacement"))
    stream = stream_for(input, generator)
    with np.errstate(all="ignore"):
        if num_samples == 1 or not replacement:
            # A race: each index waits a random time, shorter for more weight. The first ones win.
            waits = -np.log1p(-arrange(stream.uniform(weights.size), input))
            speeds = weights / waits.astype(weights.dtype)
            if num_samples == 1:
                chosen = speeds.argmax(-1, keepdims=True)
            else:
                chosen = np.argsort(-speeds, axis=-1, kind="stable")[..., :num_samples]
        else:
            # The weights divide [0, 1) into stretches; see where uniform numbers land.
            ends = np.atleast_2d(weights).cumsum(-1)
            ends = ends / ends[:, -1:]
            drawn = stream.uniform(len(ends) * num_samples).reshape(len(ends), num_samples)
            rows = list(map(np.ndarray.searchsorted, ends, drawn))
            chosen = np.array(rows).reshape(*weights.shape[:-1], num_samples)
    return chosen_from(input, library_of(input._array).asarray(chosen, dtype=np.int64, order="C"))


def check_weights(weights: Array, num_samples: int, replacement: bool) -> None:
    if weights.ndim not in (1, 2) or weights.dtype.kind != "f":
        raise RuntimeError(
            "multinomial needs a vector or matrix of floating-point weights, "
            f"but got shape {weights.shape} and dtype {weights.dtype}"
        )
    if num_samples < 1 or (num_samples > weights.shape[-1] and not replacement):
        raise RuntimeError(
            f"cannot draw {num_samples} samples from {weights.shape[-1]} weights: num_samples "
            "must be at least 1, and can exceed the number of weights only with replacement=True"
        )
    valid = np.isfinite(weights) & (weights >= 0)
    if not valid.all():
        raise RuntimeError(
            f"multinomial needs finite weights of 0 or more, but one is {weights[~valid][0]}; "
            "if these are logits, apply softmax first"
        )
    if not weights.any(axis=-1).all():
        raise RuntimeError("multinomial needs a weight above 0 in each row, but a row has none")


@remembered
def _whole_numbers_of(dtype: dtypes.dtype) -> tuple[int, int]:
    """The range in which the dtype holds every whole number."""
    if dtype.is_floating_point:
        highest = 2 ** (np.finfo(dtype.numpy).nmant + 1)
        return -highest, highest
    if dtype is dtypes.bool_:
        return 0, 1
    return np.iinfo(dtype.numpy).min, np.iinfo(dtype.numpy).max


def _check_range(least: int, most: int, dtype: dtypes.dtype) -> None:
    lowest, highest = _whole_numbers_of(dtype)
    if least < lowest or most > highest:
        raise RuntimeError(f"{dtype} lacks some integers from {least} to {most}; use a wider dtype")


def draw_integers(like: Tensor, low: int, high: int, generator: Generator | None) -> Array:
    if low >= high:
        raise RuntimeError(f"drawing needs low < high (high is excluded), but got {low} and {high}")
    _check_range(low, high - 1, like.dtype)
    stream = stream_for(like, generator)
    return _in_pieces(like, lambda n: stream.integers(n, low, high))


def draw_order(like: Tensor, generator: Generator | None) -> Array:
    _check_range(0, like._array.size - 1, like.dtype)
    order = stream_for(like, generator).permutation(like._array.size)
    return to_device(order.astype(like._array.dtype, copy=False), library_of(like._array))


class Random(Draw):
    """`Draw` under the name that PyTorch shows: RandomBackward0."""


@public
def random_(
    input: Tensor,
    low: int | None = None,
    /,
    to: int | None = None,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Fill with whole numbers below `to`, from 0 or `low` on: by default, any that fit."""
    low, to = (0, low) if to is None else (low or 0, to)
    if to is not None:
        drawn = draw_integers(input, integer(low, "from"), integer(to, "to"), generator)
    else:
        stream, bits = stream_for(input, generator), 64 if input.element_size() == 8 else 32
        _, most = _whole_numbers_of(input.dtype)
        drawn = _in_pieces(input, lambda n: (stream.words(n, bits) % (most + 1)).astype(np.int64))
    return apply_in_place(Random, input, drawn)


class SamplingMethods:
    bernoulli, bernoulli_ = bernoulli, bernoulli_
    multinomial, normal_ = multinomial, normal_
    random_, uniform_ = random_, uniform_
