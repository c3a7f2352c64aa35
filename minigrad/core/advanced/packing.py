"""A tensor saved under `saved_tensors_hooks`: the hooks keep it, and no version is checked."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from minigrad.core.graph import AccumulateGrad, Node
from minigrad.core.modes import no_grad
from minigrad.core.saved import Memory, Saved, freed_error
from minigrad.core.state import Tensor
from minigrad.core.views import edge_to


class Packed(Saved):
    fetch: Callable[[], Any] | None = None

    def pack(self, tensor: Tensor, pack: Callable[..., Any], unpack: Callable[..., Any]) -> Packed:
        with no_grad():
            packed = pack(tensor)
        if self.counter.version != self.version:
            raise RuntimeError(
                "a pack hook modified its tensor in place, which backward would never hear of. "
                "Have it return a new tensor instead."
            )
        self.fetch, self.memory = lambda: unpack(packed), None
        if self.output is None:
            self.edge = edge_to(tensor)
        return self

    def free(self) -> None:
        super().free()
        self.fetch = None

    def check(self, node: Node) -> Memory:
        return Memory(self._fetched(node))

    def unpack(self, node: Node) -> Tensor:
        tensor = self.with_history(self._fetched(node).detach(), node)
        if self.edge and isinstance(self.edge.node, AccumulateGrad):  # it stands in for a leaf
            tensor._edge, tensor._accumulator = None, weakref.ref(self.edge.node)
        return tensor

    def _fetched(self, node: Node) -> Tensor:
        if self.fetch is None:
            raise freed_error(node)
        tensor = self.fetch()
        if not isinstance(tensor, Tensor):
            raise TypeError(f"an unpack hook must return a tensor, not {type(tensor).__name__}")
        return tensor
