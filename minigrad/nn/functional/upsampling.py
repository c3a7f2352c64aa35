"""Resizing: signals and images on a finer grid, or a coarser one."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from minigrad._tensor import Tensor
from minigrad.backend import dtypes
from minigrad.core import Clone, apply, renamed
from minigrad.nn.functional._resampling import Blend, blend, equal_shares, resample
from minigrad.ops.arguments import check_floating, integers
from minigrad.ops.likeness import also_saving, channels_like
from minigrad.ops.shape.reshaping import reshape_temporary
from minigrad.ops.spellings import tensor_op

_MODES = {
    3: ("nearest", "nearest-exact", "area", "linear"),
    4: ("nearest", "nearest-exact", "area", "bilinear", "bicubic"),
}


@tensor_op
def interpolate(
    input: Tensor,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    """Resize the dimensions after (batch, channels), to a `size` or by a `scale_factor`.

    `mode` is "nearest", "nearest-exact", "area", "linear" for signals, or "bilinear" or "bicubic"
    for images. `align_corners` lines up the centres of the corner pixels, and not their edges.
    With `antialias`, a smaller image draws on all the pixels that each of its own covers.

    >>> torch.nn.functional.interpolate(torch.tensor([[[0.0, 4.0]]]), size=4, mode="linear")
    tensor([[[0., 1., 3., 4.]]])
    """
    if antialias and (mode not in ("bilinear", "bicubic") or input.ndim != 4):
        raise ValueError('antialias=True needs images, and the mode "bilinear" or "bicubic".')
    if (size is None) == (scale_factor is None):
        raise ValueError("Give interpolate either a size or a scale_factor.")
    if align_corners is not None and mode in ("nearest", "nearest-exact", "area"):
        raise ValueError(f"align_corners means nothing with mode={mode!r}. Leave it out.")
    old = input._array.shape[2:]
    given: Any = scale_factor if size is None else size
    given = given if isinstance(given, Sequence) else [given] * len(old)
    if len(given) != len(old):
        raise ValueError(
            f"An input of shape {tuple(input.shape)}, read as (batch, channels, ...), has "
            f"{len(old)} dimensions to resize, but got {given}. Use unsqueeze if it has no batch."
        )
    if mode not in _MODES.get(input.ndim, ()):
        raise NotImplementedError(
            f"interpolate has no mode {mode!r} for an input with {input.ndim} dimensions. "
            f"The modes, by the number of dimensions, are {_MODES}."
        )
    if input.dtype != dtypes.uint8 or not mode.startswith("nearest"):
        check_floating(input, "interpolate", NotImplementedError)
    wanted = [int(n * f) for n, f in zip(old, given, strict=True)] if size is None else given
    new = integers((wanted,))
    if min(*old, *new) < 1:
        raise RuntimeError(f"Sizes must be positive, but these go from {old} to {new}.")
    exact = scale_factor is None or recompute_scale_factor
    sizes = zip(old, new, given, strict=True)
    steps = [n / m if exact else 1 / float(factor) for n, m, factor in sizes]
    # At these sizes PyTorch ignores the factor.
    for dim, (n, m) in enumerate(zip(old, new, strict=True)):
        unchanged = m == n and ("linear" in mode or antialias)
        if unchanged or (m in (n, 2 * n) and (mode, len(old)) == ("nearest", 2)):
            steps[dim] = n / m
    # Which pixel is nearest can turn on rounding, so positions have the precision of PyTorch's.
    real = np.float64 if input.dtype == dtypes.float64 and "nearest" not in mode else np.float32
    make, sizes = _smooth_blend if antialias else _blend, zip(old, new, steps, strict=True)
    blends = [make(mode, n, m, real(step), align_corners) for n, m, step in sizes]
    name = "AdaptiveAvgPool" if mode == "area" else "Upsample" + mode.title().replace("-", "")
    result = renamed(resample(input, blends), f"{name}{len(old)}D{'Aa' * antialias}Backward0")
    return channels_like(also_saving(result, input=input if mode == "area" else None), input)


@functools.lru_cache(typed=True)
def _blend(mode: str, old: int, new: int, step: Any, align_corners: bool | None) -> Blend:
    """The weights along one dimension, where a new pixel is `step` old ones wide."""
    if mode == "area":
        return equal_shares(old, new)
    index = np.arange(new, dtype=step.dtype)[:, None]
    if mode.startswith("nearest"):
        places = (index + (0.5 if mode == "nearest-exact" else 0)) * step
        return blend(old, np.minimum(places.astype(np.int64), old - 1), 1.0)
    places = index * ((old - 1) / max(new - 1, 1)) if align_corners else (index + 0.5) * step - 0.5
    near = np.floor(places).astype(np.int64) + ([-1, 0, 1, 2] if mode == "bicubic" else [0, 1])
    distance = abs(near - places)
    weights = _cubic(distance) if mode == "bicubic" else 1 - distance
    return blend(old, near.clip(0, old - 1), weights)


@functools.lru_cache(typed=True)
def _smooth_blend(mode: str, old: int, new: int, step: Any, align_corners: bool | None) -> Blend:
    """The same curve, made as wide as a new pixel. What hangs over the edge is left out."""
    if align_corners:
        step = (old - 1) / (new - 1) if new > 1 else 0
    width, reach = max(step, 1), 2 if mode == "bicubic" else 1
    centres = (np.arange(new)[:, None] + 0.5) * step
    near = (centres - reach * width).astype(np.int64) + np.arange(int(2 * reach * width) + 2)
    distance = abs(near + 0.5 - centres) / width
    weights = _cubic(distance, -0.5) if mode == "bicubic" else 1 - distance
    weights = weights * ((distance < reach) & (near >= 0) & (near < old))
    return blend(old, near, weights / weights.sum(1, keepdims=True))


def _cubic(x: Any, a: float = -0.75) -> Any:
    """Keys' smooth curve, which is 1 at a distance of 0 and is 0 at 1 and 2."""
    return np.where(x <= 1, (a + 2) * x**3 - (a + 3) * x**2 + 1, a * (x - 1) * (x - 2) ** 2)


@tensor_op
def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    """Lay out each `upscale_factor²` channels as a square of pixels in one channel.

    >>> torch.nn.functional.pixel_shuffle(torch.arange(4).view(4, 1, 1), 2).tolist()
    [[[0, 1], [2, 3]]]
    """
    r = upscale_factor
    if input.ndim < 3 or r < 1 or input._array.shape[-3] % r**2:
        raise RuntimeError(
            "pixel_shuffle needs (..., channels, height, width) and a positive factor whose square "
            f"divides the channels, but got shape {tuple(input.shape)} and the factor {r}."
        )
    *batch, channels, height, width = input._array.shape
    squares = input.unflatten(-3, (channels // r**2, r, r)).movedim((-4, -3), (-3, -1))
    result = apply(Clone, squares, None)
    shape = *batch, channels // r**2, height * r, width * r
    return channels_like(renamed(reshape_temporary(result, shape), "PixelShuffleBackward0"), input)
