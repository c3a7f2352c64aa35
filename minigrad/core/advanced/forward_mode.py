"""Forward mode: beside its value, a tensor may carry a tangent for each open level.

A tangent is an ordinary tensor. While the tangent of one level is computed, only the levels outside
it are open; so tangents get tangents of their own, and two levels never mix.
"""

import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from minigrad.core.modes import modes, rare
from minigrad.core.state import Tensor


class Level:
    """One forward-mode derivative that is being taken."""

    def __init__(self) -> None:
        self.holders: list[weakref.ref[Tangents]] = []


class Tangents(dict[Level, Tensor]):
    """A tensor's tangents. Each level remembers where it has one, to remove it when it ends."""

    def __setitem__(self, level: Level, tangent: Tensor) -> None:
        super().__setitem__(level, tangent)
        level.holders.append(weakref.ref(self))


@contextmanager
def open_levels(levels: tuple[Level, ...]) -> Iterator[None]:
    earlier, modes.levels = modes.levels, levels
    rare.append(None)
    try:
        yield
    finally:
        rare.pop()
        modes.levels = earlier


@contextmanager
def new_level() -> Iterator[Level]:
    level = Level()
    try:
        with open_levels((*modes.levels, level)):
            yield level
    finally:
        for holder in level.holders:
            if tangents := holder():
                tangents.pop(level, None)


def carrier_of(tensor: Tensor) -> Tensor:
    """A view has no tangents of its own: it shows a part of its carrier's, and so sees writes."""
    return tensor if tensor._view is None or tensor._tangents is not None else tensor._view.carrier


def tangent_of(value: Any, level: Level) -> Tensor | None:
    if not isinstance(value, Tensor):
        return None
    carrier = carrier_of(value)
    tangent = carrier._tangents.get(level) if carrier._tangents else None
    if tangent is None or carrier is value:
        return tangent
    from minigrad.core.advanced.regions import reread  # an op, and ops need this file

    return reread(tangent, carrier._layout(), value._layout())


def tangents_of(tensor: Tensor) -> Tangents:
    """The tangents that `tensor` has now, whatever is written to it later."""
    tangents = Tangents()
    for level in modes.levels:
        if (tangent := tangent_of(tensor, level)) is not None:
            tangents[level] = tangent
    return tangents


def visible_tangent(tensor: Tensor) -> Tensor | None:
    return tangent_of(tensor, modes.levels[-1]) if modes.levels else None


def carry(
    inputs: Sequence[Any],
    results: Sequence[Any],
    rule: Callable[[list[Tensor | None]], Sequence[Tensor | None]],
) -> None:
    """Give new results their tangents: at each level, `rule` of the inputs' tangents."""
    levels = modes.levels
    for depth, level in enumerate(levels):
        with open_levels(levels[:depth]):
            tangents = [tangent_of(value, level) for value in inputs]
            if all(tangent is None for tangent in tangents):
                continue
            for result, tangent in zip(results, rule(tangents), strict=True):
                if tangent is not None:
                    _give(result, level, tangent.to(result.device, result.dtype))


def _give(tensor: Tensor, level: Level, tangent: Tensor) -> None:
    if tangent.shape != tensor.shape:
        tangent = tangent.expand(tensor.shape).clone()
    if tensor._tangents is None:
        tensor._tangents = Tangents()
    tensor._tangents[level] = tangent


def overwrite_tangents(target: Tensor, source: Tensor) -> None:
    """`target` has been overwritten with the values of `source`; let the tangents follow."""
    from minigrad.core.advanced.regions import overwrite

    carrier = carrier_of(target)
    whole, part = carrier._layout(), target._layout()

    def rule(tangents: list[Tensor | None]) -> list[Tensor]:
        old, new = tangents
        old = carrier.new_zeros(whole.shape) if old is None else old
        new = target.new_zeros(part.shape) if new is None else new.to(target.dtype)
        return [new if carrier is target else overwrite(old, new, whole, part)]

    updated = carrier.detach()
    carry([carrier, source], [updated], rule)
    if updated._tangents is not None:
        carrier._tangents = updated._tangents


def _with_same_tangents(tensor: Tensor, view: Tensor) -> Tensor:
    view._tangents = tangents_of(tensor)  # from here on, the view is a carrier itself
    return view


def make_dual(primal: Tensor, tangent: Tensor, level: Level) -> Tensor:
    """A view of `primal` that carries `tangent`."""
    if primal._layout().may_overlap:
        primal = primal.clone()  # elements that share a cell could not have different tangents
    dual = _with_same_tangents(primal, primal.view_as(primal))
    _give(dual, level, tangent.to(primal.dtype))
    return dual


def unpack_dual(dual: Tensor, level: Level) -> tuple[Tensor, Tensor | None]:
    """A view of `dual` without its tangent at `level`, and that tangent."""
    primal = _with_same_tangents(dual, dual[...])
    assert primal._tangents is not None
    return primal, primal._tangents.pop(level, None)
