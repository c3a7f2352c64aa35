"""The graph: a node for each recorded op, and edges that lead back towards the leaves.

    y = (x * 2).sum()        y --> SumBackward0 --> MulBackward0 --> AccumulateGrad --> x

Edges lead to nodes and never to tensors. So a tensor can be overwritten or dropped without
changing the history of others, and a graph is freed as soon as nothing leads into it.
"""

from __future__ import annotations

import itertools
import sys
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from minigrad.backend.arrays import Array
from minigrad.core.advanced.inspecting import Inspectable
from minigrad.core.advanced.observers import notify, observers
from minigrad.core.state import Tensor

if TYPE_CHECKING:
    from minigrad.core.advanced.quoting import Place
    from minigrad.core.saved import Saved

Edges: TypeAlias = "Sequence[Edge | None]"  # None for an input that needs no gradient
Grads: TypeAlias = Sequence[Tensor | None]  # None where no gradient flows

_clock = itertools.count()


class Edge:
    """Where the gradient of one tensor goes, and what that gradient must look like."""

    __slots__ = ("array_type", "dtype", "node", "output", "shape")

    def __init__(self, node: Node, output: int, like: Array) -> None:
        self.node = node
        self.output = output  # which of the node's results: `split` has several
        self.shape, self.dtype = like.shape, like.dtype
        self.array_type = type(like)  # tells the device


class Node(Inspectable):
    """A recorded op. It turns the gradients of its results into gradients for its inputs.

    `Inspectable` adds the ways to look at one: its printed name, `next_functions`, and the
    `hooks` and `retained` tensors that want to see its gradients.
    """

    __slots__ = ("edges", "freed_at", "label", "n_outputs", "place", "priority", "saved")

    def __init__(self, label: str, edges: Edges, n_outputs: int = 1) -> None:
        self.label = label  # such as "MulBackward0"
        self.edges = edges  # one for each input
        self.n_outputs = n_outputs
        self.priority = next(_clock)  # of the nodes that are ready, the newest runs first
        self.saved: list[Saved] = []  # the tensors that it keeps for backward
        self.place: Place | None = None  # the line that made it, if it saved anything
        self.freed_at: Place | None = None  # the backward call that let go of what it saved
        if observers:
            notify("node_made", self)

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        """One gradient per edge. `wanted` is `edges`, less those that this pass has no use for."""
        raise NotImplementedError

    def free(self, place: Place) -> None:
        """Let go of what was saved. `place` is the backward call to blame if it is missed."""
        self.freed_at = place
        for saved in self.saved:
            saved.free()


class AccumulateGrad(Node):
    """The end of every path: what arrives here is added to a leaf's `.grad`."""

    def __init__(self, leaf: Tensor) -> None:
        self.variable = leaf
        super().__init__("AccumulateGrad", ())
        self.priority = sys.maxsize - self.priority  # runs as soon as it is ready
        self.hooks = leaf._hooks


def leaf_edge(leaf: Tensor) -> Edge:
    """Every use of a leaf leads to one node, which lives only as long as some graph needs it."""
    node = leaf._accumulator() if leaf._accumulator else None  # calling a weakref follows it
    if node is None:
        node = AccumulateGrad(leaf)
        leaf._accumulator = weakref.ref(node)
    return Edge(node, 0, leaf._array)


def attach(tensor: Tensor, node: Node, output: int = 0) -> None:
    """Make `node` the tensor's `grad_fn`."""
    tensor._edge = Edge(node, output, tensor._array)
    tensor._requires_grad = True
    if tensor._retains_grad:  # after a write, `retain_grad` follows the new value
        node.retain(tensor, output)  # notes it in `node.retained`
