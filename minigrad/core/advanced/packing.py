"""A tensor saved under `saved_tensors_hooks`: the hooks keep it, and no version is checked."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from minigrad.backend.arrays import Array
from minigrad.core.advanced.hooks import as_reader
from minigrad.core.graph import Node
from minigrad.core.leaves import AccumulateGrad
from minigrad.core.modes import no_grad
from minigrad.core.saved import Saved, freed_error
from minigrad.core.state import Tensor
from minigrad.core.views import edge_to


class Packed(Saved):
    fetch: Callable[[], Any] | None  # in the place of `array`

    def free(self) -> None:
        super().free()
        self.fetch = None

    def check(self, node: Node) -> Array:
        return self.unpack(node)._array

    def unpack(self, node: Node) -> Tensor:
        if self.fetch is None:
            raise freed_error(node)
        found = self.fetch()
        if not isinstance(found, Tensor):
            raise TypeError(f"an unpack hook must return a tensor, not {type(found).__name__}")
        twin = self.give_history(found.detach(), node)
        if self.edge and isinstance(self.edge.node, AccumulateGrad):  # it stands in for a leaf
            twin._edge, twin._accumulator = None, weakref.ref(self.edge.node)
        return twin


def packed(
    saved: Saved, tensor: Tensor, pack: Callable[..., Any], unpack: Callable[..., Any]
) -> Packed:
    """Hand `tensor` to the hooks, and keep only what `saved` knows of its history."""
    with no_grad():
        kept = pack(tensor)
    if tensor._counter.version != saved.version:
        raise RuntimeError(
            "a pack hook modified its tensor in place, which backward would never hear of. "
            "Have it return a new tensor instead."
        )
    other = Packed(tensor)
    other.free()  # it holds no memory
    other.name, other.output, other.version = saved.name, saved.output, saved.version
    other.edge = edge_to(tensor) if saved.output is None else None
    other.tangents, other.fetch = saved.tangents, lambda: as_reader(unpack, kept)
    return other
