"""What a node keeps for backward, and the two ways to lose it: freed, or overwritten."""

from __future__ import annotations

import weakref
from typing import Any

from minigrad.backend.arrays import Array
from minigrad.core.advanced import advice, forward_mode, inference
from minigrad.core.advanced.observers import notify, observers
from minigrad.core.advanced.quoting import quote
from minigrad.core.graph import Edge, Node
from minigrad.core.modes import modes, rare
from minigrad.core.state import Storage, Tensor, VersionCounter, wrap


class Saved(weakref.ref[Tensor]):
    """A tensor's memory, and the version that it had when a node saved it. Nothing is copied.

    It holds the tensor itself only weakly. A node that held its own result would make a cycle
    (result, node, result), and a dropped graph would linger. So would one that held the `a` of
    `a += a * w`. And because a `Saved` *is* that weak reference, `x.data = new` can find every
    node that saved `x`: see `saved_as_input`.
    """

    array: Array  # None once freed
    storage: Storage | None
    offset: int
    counter: VersionCounter
    version: int
    name: str  # what the node calls it
    output: int | None  # if it is one of the node's own results, which one
    edge: Edge | None  # if it is not, its history
    tangents: Any  # for forward mode
    audit: Any  # a further check that `debug` may add
    __slots__ = tuple(__annotations__)

    original = weakref.ref.__call__  # gives the tensor, or None if it is gone

    def free(self) -> None:
        self.array = self.storage = self.edge = self.tangents = self.audit = None

    def check(self, node: Node) -> Array:
        """The array, provided that it still holds what was saved."""
        if self.array is None:
            raise freed_error(node)
        if self.counter.version != self.version:
            raise _overwritten_error(node, self)
        if self.audit is not None:
            self.audit(node, self)
        return self.array

    def unpack(self, node: Node) -> Tensor:
        """The saved tensor with its history, so that a gradient can be differentiated again."""
        array = self.check(node)
        if self.output is None and (original := self.original()) is not None:
            return original
        twin = wrap(array, self.counter)
        twin._storage, twin._offset = self.storage, self.offset
        return self.give_history(twin, node)

    def give_history(self, twin: Tensor, node: Node) -> Tensor:
        """Join a new tensor to the graph at the place where the saved one was."""
        if self.output is None:
            twin._edge = self.edge
        # An op that wrote to a view has a weak reference to a wrapper. Skip this until views.py.
        elif wrapper := node.wrapper and node.wrapper():
            twin._edge = wrapper.edge_to_part(twin)
        else:
            twin._edge = Edge(node, self.output, twin._array)
        twin._requires_grad, twin._tangents = twin._edge is not None, self.tangents
        return twin


def save(node: Node, tensor: Tensor, name: str, output: int | None = None) -> Saved:
    """Keep `tensor` for `node`."""
    counter = tensor._counter
    if counter.inference:
        raise inference.cannot_save(node)
    saved = Saved(tensor)  # a weak reference to it
    saved.array, saved.storage, saved.offset = tensor._array, tensor._storage, tensor._offset
    saved.counter, saved.version = counter, counter.version
    saved.name, saved.output, saved.audit = name, output, None
    saved.edge = tensor._edge if output is None else None
    saved.tangents = forward_mode.tangents_of(tensor) if rare and modes.levels else None
    if rare and modes.pack:
        saved = modes.pack(saved, tensor)  # another kind of `Saved`, which the hooks look after
    node.saved += (saved,)
    node.single_use = True
    if observers:
        notify("tensor_saved", node, saved)
    return saved


def saved_as_input(tensor: Tensor) -> list[Saved]:
    """Where nodes have saved `tensor` as it is now. Python lists an object's weak references."""
    found = [each for each in weakref.getweakrefs(tensor) if isinstance(each, Saved)]
    return [saved for saved in found if saved.output is None and saved.array is tensor._array]


# The two errors. `advice` picks the last sentences: the cure that fits how the tensor was lost.


def freed_error(node: Node) -> RuntimeError:
    error = RuntimeError(
        f"backward reached {node.label} a second time, but what that node saved was freed by\n"
        f"{quote(node.freed_at)}\n{advice.on_freed(node)}"
    )
    notify("saved_lost", node, None, error)
    return error


def _overwritten_error(node: Node, saved: Saved) -> RuntimeError:
    if saved.counter.version < 0:  # `detach_()` on a saved input gives its `Saved` such a counter
        return RuntimeError(advice.on_detached(node))
    error = RuntimeError(
        "a tensor that backward needs was modified by an inplace operation.\n"
        f"{node.label} saved it as `{saved.name}`, with shape {saved.array.shape}, "
        f"at version {saved.version}:\n{quote(node.place)}\n"
        f"It was overwritten, and is now at version {saved.counter.version}:\n"
        f"{quote(saved.counter.last_write)}\n{advice.on_overwritten(node, saved)}"
    )
    notify("saved_lost", node, saved, error)
    return error
