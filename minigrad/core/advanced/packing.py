"""A tensor saved under `saved_tensors_hooks`: the hooks keep it, and no version is checked."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from minigrad.core.graph import Edge, Node
from minigrad.core.modes import no_grad
from minigrad.core.saved import Memory, Saved, freed_error
from minigrad.core.state import Tensor


class Packed(Saved):
    fetch: Callable[[], Any] | None = None

    def pack(self, tensor: Tensor, pack: Callable[..., Any], unpack: Callable[..., Any]) -> Packed:
        with no_grad():
            packed = pack(tensor)
        self.fetch, self.memory = lambda: unpack(packed), None
        if tensor._edge is None and tensor._accumulator and (leaf := tensor._accumulator()):
            self.edge = Edge(leaf, 0, tensor._array)
        return self

    def free(self) -> None:
        super().free()
        self.fetch = None

    def check(self, node: Node) -> Memory:
        return Memory(self._fetched(node))

    def unpack(self, node: Node) -> Tensor:
        return self.with_history(self._fetched(node).detach(), node)

    def _fetched(self, node: Node) -> Tensor:
        if self.fetch is None:
            raise freed_error(node)
        tensor = self.fetch()
        if not isinstance(tensor, Tensor):
            raise TypeError(f"an unpack hook must return a tensor, not {type(tensor).__name__}")
        return tensor
