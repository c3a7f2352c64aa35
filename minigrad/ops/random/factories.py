"""Random numbers: new tensors of them."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Unpack, cast

from minigrad.backend import Array, dtypes
from minigrad.core import Tensor, apply, renamed, wrap
from minigrad.ops.arguments import integer, new_shape, number
from minigrad.ops.creation.constants import Options, empty, empty_like, factory, filled
from minigrad.ops.random import sampling
from minigrad.ops.spellings import F, public, tensor_op

if TYPE_CHECKING:
    from minigrad.random import Generator


@factory
def rand(
    *sizes: Any,
    size: Sequence[int] | None = None,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Draw numbers evenly from [0, 1). Takes `dtype`, `device` and `requires_grad`.

    >>> _ = torch.manual_seed(0)
    >>> torch.rand(2, 3)
    tensor([[0.4963, 0.7682, 0.0885],
            [0.1320, 0.3074, 0.6341]])
    """
    new = filled(new_shape(sizes, size), ..., **options)
    return _holding(new, sampling.draw_uniform(new, 0.0, 1.0, generator))


@factory
def randn(
    *sizes: Any,
    size: Sequence[int] | None = None,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Draw normal numbers of mean 0 and variance 1. Takes `dtype`, `device` and `requires_grad`.

    >>> _ = torch.manual_seed(0)
    >>> torch.randn(3)
    tensor([ 1.5410, -0.2934, -2.1788])
    """
    new = filled(new_shape(sizes, size), ..., **options)
    return _holding(new, sampling.draw_normal(new, 0.0, 1.0, generator))


@public
def rand_like(
    input: Tensor, *, generator: Generator | None = None, **options: Unpack[Options]
) -> Tensor:
    """`rand`, with the shape of `input` and by default its dtype and device."""
    new = empty_like(input, **options)
    return _holding(new, sampling.draw_uniform(new, 0.0, 1.0, generator))


@public
def randn_like(
    input: Tensor, *, generator: Generator | None = None, **options: Unpack[Options]
) -> Tensor:
    """`randn`, with the shape of `input` and by default its dtype and device."""
    new = empty_like(input, **options)
    return _holding(new, sampling.draw_normal(new, 0.0, 1.0, generator))


def _needing_high(function: F) -> F:
    """`randint(5, size=...)` draws below 5, so `low=5` alone must not be taken for that."""

    @functools.wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        if "low" in options and options.get("high") is None:
            raise TypeError("randint needs high, the end of its range, and low alone is not that")
        return function(*args, **options)

    return public(cast(F, call))


@_needing_high
@factory
def randint(
    low: Any = None,
    high: Any = None,
    size: Sequence[int] | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Draw whole numbers from `low` to `high - 1`; `randint(high, size)` starts from 0.

    Takes `dtype`, `device` and `requires_grad`.

    >>> _ = torch.manual_seed(0)
    >>> torch.randint(1, 7, (5,))
    tensor([3, 4, 6, 1, 2])
    """
    if size is None:
        low, high, size = None, low, high
    elif high is None:
        low, high = None, low
    if not isinstance(size, Sequence):
        raise TypeError("randint's size is a tuple: randint(10, (3,)), randint(5, 10, (3,))")
    low, high = integer(0 if low is None else low, "low"), integer(high, "high")
    options["dtype"] = options.get("dtype") or dtypes.int64
    new = filled(new_shape((size,)), ..., **options)
    return _holding(new, sampling.draw_integers(new, low, high, generator))


@factory
def randperm(n: int, *, generator: Generator | None = None, **options: Unpack[Options]) -> Tensor:
    """Return 0 to `n - 1` in random order. Takes `dtype`, `device` and `requires_grad`.

    >>> _ = torch.manual_seed(0)
    >>> torch.randperm(5)
    tensor([4, 0, 1, 3, 2])
    """
    options["dtype"] = options.get("dtype") or dtypes.int64
    new = filled(new_shape((integer(n, "n"),)), ..., **options)
    new._array = sampling.draw_order(new, generator)
    return new


@public
def normal(
    mean: Tensor | float,
    std: Tensor | float = 1.0,
    size: Sequence[int] | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Draw normal numbers, either for each element of tensors `mean` and `std`, or in a `size`.

    With `size` it takes `dtype`, `device` and `requires_grad`. The gradient of `mean` and `std` is
    zero; to learn them, write `mean + std * randn_like(mean)`.
    """
    parameters = [value for value in (mean, std) if isinstance(value, Tensor)]
    if isinstance(size, Sequence) and all(value.ndim == 0 for value in parameters):
        new = empty(size, **options)
        drawn = sampling.draw_normal(new, float(number(mean)), float(number(std)), generator)
        return _holding(new, drawn)
    if size is not None or options or not parameters:
        raise TypeError(
            "normal takes either two numbers and a size, as in normal(0, 1, (2, 3)), or a tensor "
            "for mean or std, which then decides the size, dtype and device"
        )
    # This sum stands for both parameters in the graph, and gives the result its shape.
    both: Any = mean + std
    both = both.to(parameters[0].dtype).contiguous()
    if isinstance(std, Tensor):
        if not (std >= 0).all():
            raise RuntimeError(f"a standard deviation cannot be negative; std has {std.min():g}")
        noise = wrap(sampling.draw_normal(both, 0.0, 1.0, generator)) * std
    else:
        noise = wrap(sampling.draw_normal(both, 0.0, std, generator))
    overload = isinstance(mean, Tensor) + 2 * isinstance(std, Tensor)
    return renamed(apply(sampling.Normal, both, (noise + mean)._array), f"NormalBackward{overload}")


def _holding(new: Tensor, drawn: Array) -> Tensor:
    """Give a new tensor its first values. That is no in-place op, so its version stays 0."""
    new._array[...] = drawn
    return new


@_needing_high
@tensor_op
def randint_like(
    input: Tensor,
    low: int | None = None,
    high: int | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """`randint`, with the shape of `input` and by default its dtype and device."""
    low, high = (None, low) if high is None else (low, high)
    new = empty_like(input, **options)
    return _holding(new, sampling.draw_integers(new, low or 0, integer(high, "high"), generator))
