"""Tensors that a node keeps for backward, and the two ways to lose one: freed, or overwritten."""

from __future__ import annotations

import weakref
from typing import Any

from minigrad.core.advanced import advice
from minigrad.core.advanced.forward_mode import tangents_of
from minigrad.core.advanced.observers import notify, observers
from minigrad.core.advanced.quoting import Place, quote, see
from minigrad.core.graph import Edge, Node
from minigrad.core.modes import modes
from minigrad.core.state import Tensor, wrap


def save(node: Node, tensor: Tensor, name: str, output: int | None = None) -> Saved:
    """Keep `tensor` for `node`. If it is one of the node's own results, `output` says which."""
    # Under `saved_tensors_hooks`, `pack` makes another kind of `Saved`. Otherwise it is None.
    saved: Saved = (modes.pack or Saved)(tensor, name, output)
    node.saved.append(saved)
    if observers:
        notify("tensor_saved", node, saved)
    return saved


class Memory:
    """Where a saved tensor's values are.

    The tensor and the nodes that saved it share this object. So after `t.data = other` they all
    see the new memory, as in PyTorch, even if `t` itself is dropped before backward.
    """

    __slots__ = ("array", "offset", "storage")

    def __init__(self, tensor: Tensor) -> None:
        self.array, self.storage, self.offset = tensor._array, tensor._storage, tensor._offset


class Saved:
    """A saved tensor. Nothing is copied: this is its memory, and the version that it had."""

    memory: Memory | None  # None once it is freed
    audit: Any = None  # a further check that `debug` may add
    retained_by: Place | None = None  # the last backward call that used it, and did not free it

    def __init__(self, tensor: Tensor, name: str, output: int | None) -> None:
        self.name, self.output = name, output
        self.counter = tensor._counter
        self.version = tensor._counter.version
        # Weak, because after `a += a * w` the history of `a` has saved `a`: a cycle.
        self.original = weakref.ref(tensor)
        if output is None:  # an input
            self.memory = tensor._saved_memory = tensor._saved_memory or Memory(tensor)
            self.edge = tensor._edge
        else:  # a result, whose edge leads to the node that saves it: a cycle too, if we kept it
            self.memory, self.edge = Memory(tensor), None
        self.tangents = tangents_of(tensor) if modes.levels else None  # for forward mode

    @property
    def array(self) -> Any:
        """The values; None once they are freed."""
        return None if self.memory is None else self.memory.array

    def free(self) -> None:
        self.memory = self.edge = self.tangents = self.audit = None

    def check(self, node: Node) -> Memory:
        """The memory, provided that it still holds what was saved."""
        if self.memory is None:
            raise freed_error(node)
        if self.counter.version != self.version:
            raise _overwritten_error(node, self)
        # It had a history when it was saved, and `detach_()` has taken that away.
        if self.edge and (original := self.original()) is not None and original._edge is None:
            raise RuntimeError(
                f"a tensor that {node.label} saved has been detached in-place since\n"
                f"{quote(node.place)}\nUse detach(), which leaves the original alone. {see(6)}"
            )
        if self.audit is not None:
            self.audit(node, self)
        return self.memory

    def unpack(self, node: Node) -> Tensor:
        """The saved tensor, with its history, so that a gradient can be differentiated again."""
        memory, original = self.check(node), self.original()
        if original is not None and self.output is None:
            return original
        tensor = wrap(memory.array)
        tensor._storage, tensor._offset = memory.storage, memory.offset
        tensor._counter = self.counter
        return self.with_history(tensor, node)

    def with_history(self, tensor: Tensor, node: Node) -> Tensor:
        """Give a stand-in for the saved tensor the edge that the real one had."""
        if self.output is None:
            edge = self.edge
        elif node.wrapper and (wrapper := node.wrapper()):  # the op wrote to a view: see views.py
            edge = wrapper.edge_to_part(tensor._array)
        else:
            edge = Edge(node, self.output, tensor._array)
        tensor._edge, tensor._requires_grad = edge, edge is not None
        tensor._tangents = self.tangents
        return tensor


# The two errors. `advice` picks the last sentences: the cure that fits how the tensor was lost.


def freed_error(node: Node) -> RuntimeError:
    error = RuntimeError(
        f"backward reached {node.label} a second time, but what that node saved was freed by\n"
        f"{quote(node.freed_at)}\n{advice.on_freed(node)}"
    )
    if observers:
        notify("saved_lost", node, None, error)
    return error


def _overwritten_error(node: Node, saved: Saved) -> RuntimeError:
    error = RuntimeError(
        "a tensor that backward needs was modified by an inplace operation.\n"
        f"{node.label} saved it as `{saved.name}`, with shape {saved.array.shape}, "
        f"at version {saved.version}:\n{quote(node.place)}\n"
        f"It was overwritten, and is now at version {saved.counter.version}:\n"
        f"{quote(saved.counter.last_write)}\n{advice.on_overwritten(node, saved)}"
    )
    if observers:
        notify("saved_lost", node, saved, error)
    return error
