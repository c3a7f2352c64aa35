"""Padding: a border around the last dimensions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from minigrad._tensor import Tensor
from minigrad.backend import Array, Shape, remembered, to_device
from minigrad.backend.arrays import add_at
from minigrad.core import Args, Linear, apply, renamed
from minigrad.ops.arguments import integers
from minigrad.ops.likeness import also_saving, channels_like
from minigrad.ops.spellings import tensor_op

Widths = tuple[tuple[int, int], ...]  # before and after, for every dimension

_LABELS = {
    "constant": "ConstantPadNdBackward0",
    "reflect": "ReflectionPad{}DBackward0",
    "replicate": "ReplicationPad{}DBackward0",
    "circular": "CopySlices",
}


@tensor_op
def pad(
    input: Tensor, pad: Sequence[int], mode: str = "constant", value: float | None = None
) -> Tensor:
    """Add a border. `pad` is (before, after) for the last dimension, then the one before it...

    The border holds `value` (0 by default), or with another `mode` copies of the input: mirrored
    ("reflect"), its edge ("replicate") or its other end ("circular"). A negative width crops.

    >>> torch.nn.functional.pad(torch.tensor([[1, 2, 3]]), (2, 1), "reflect")
    tensor([[3, 2, 1, 2, 3, 2]])
    """
    sizes = integers((pad,))
    if mode not in _LABELS:
        raise NotImplementedError(f"mode must be one of {list(_LABELS)}, but got {mode!r}.")
    if mode != "constant" and value:
        raise RuntimeError(f"mode={mode!r} copies from the input, and takes no value.")
    added, removed = _widths(input._array.shape, sizes, mode)
    if mode == "circular":  # it wraps around what is left; the others copy from the whole
        return renamed(apply(Pad, _cropped(input, removed), added, mode, 0), _LABELS[mode])
    result = apply(Pad, input, added, mode, value or 0)
    if min(sizes, default=0) < 0:
        result = _cropped(result, removed).clone()
    renamed(result, _LABELS[mode].format(len(sizes) // 2))
    return channels_like(also_saving(result, input=None if mode == "constant" else input), input)


@remembered
def _widths(shape: Shape, sizes: tuple[int, ...], mode: str) -> tuple[Widths, Widths]:
    """How much is added, and how much is removed."""
    others = len(shape) - len(sizes) // 2
    if len(sizes) % 2 or others < 0:
        raise RuntimeError(
            f"pad takes two widths for each of up to {len(shape)} dims, not {sizes}."
        )
    if mode != "constant" and others not in (1, 2):
        raise NotImplementedError(
            f"mode={mode!r} pads all dimensions after (channels) or (batch, channels), but got "
            f"{sizes} for shape {shape}. Use unsqueeze, or add widths of 0."
        )
    widths = [(0, 0)] * others + list(zip(sizes[-2::-2], sizes[::-2], strict=True))
    added = tuple((max(before, 0), max(after, 0)) for before, after in widths)
    removed = tuple((max(-before, 0), max(-after, 0)) for before, after in widths)
    for size, wide, cut in zip(shape, added, removed, strict=True):
        most = {"reflect": size - 1, "circular": size - sum(cut)}.get(mode)
        if most is not None and max(wide) > max(most, 0):
            raise RuntimeError(
                f"mode={mode!r} can add at most {most} to a size of {size}: {sizes}."
            )
    return added, removed


def _cropped(input: Tensor, widths: Widths) -> Tensor:
    for dim, (before, after) in enumerate(widths):
        if before or after:
            input = input.narrow(dim, before, input.shape[dim] - before - after)
    return input


@remembered
def _inside(shape: Shape, widths: Widths) -> tuple[slice, ...]:
    dims = zip(shape, widths, strict=True)
    return tuple(slice(before, n - after) for n, (before, after) in dims)


@remembered
def _copies(shape: Shape, widths: Widths, mode: str) -> list[tuple[int, Array, Array]]:
    """For each padded dimension: its number, where its border is, and what that is a copy of."""
    found = []
    for dim, (before, after) in enumerate(widths):
        if mode != "constant" and (before or after):
            places = np.arange(shape[dim], dtype=np.int64)
            how: Any = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}[mode]
            sources = np.pad(places[before : shape[dim] - after], (before, after), how)
            found.append((dim, places[sources != places], sources[sources != places]))
    return found


class Pad(Linear):
    plain_rules = True

    def forward(self, input: Array, widths: Widths, mode: str, value: float) -> Array:
        shape = tuple([n + sum(sides) for n, sides in zip(input.shape, widths, strict=True)])
        padded = self.xp.full(shape, float(value), dtype=input.dtype)
        padded[_inside(shape, widths)] = input
        for dim, border, sources in _copies(shape, widths, mode):
            rows = padded.swapaxes(0, dim)
            rows[to_device(border, self.xp)] = rows[to_device(sources, self.xp)]
        return padded

    def d_input(self, grad: Tensor, widths: Widths, mode: str) -> Tensor:
        return self.use(Unpad, grad, widths, mode)

    def jvp(self, args: Args, tangents: list[Tensor | None], result: Tensor) -> Tensor:
        return apply(Pad, tangents[0], args[1], args[2], 0)  # the value is constant


class Unpad(Linear):
    """Cut the border off, and add each copy in it back to where it came from."""

    def forward(self, input: Array, widths: Widths, mode: str) -> Array:
        padded = input if mode == "constant" else input.copy()
        for dim, border, sources in _copies(input.shape, widths, mode):
            rows = padded.swapaxes(0, dim)
            add_at(rows, to_device(sources, self.xp), rows[to_device(border, self.xp)])
        return padded[_inside(input.shape, widths)].copy()

    def d_input(self, grad: Tensor, widths: Widths, mode: str) -> Tensor:
        return apply(Pad, grad, widths, mode, 0)
