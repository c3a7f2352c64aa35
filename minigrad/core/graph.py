"""The graph: a node for each recorded op, and edges that lead back towards the leaves.

    y = (x * 2).sum()        y --> SumBackward0 --> MulBackward0 --> AccumulateGrad --> x

Edges lead to nodes and never to tensors. So a tensor can be overwritten or dropped without
changing the history of others, and a graph is freed as soon as nothing leads into it.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from minigrad.backend.arrays import Array
from minigrad.core.advanced import hooks, inspecting
from minigrad.core.advanced.hooks import RemovableHandle
from minigrad.core.advanced.quoting import Place
from minigrad.core.state import Tensor

if TYPE_CHECKING:
    from minigrad.core.saved import Saved

Edges: TypeAlias = "Sequence[Edge | None]"  # None for an input that needs no gradient
Grads: TypeAlias = Sequence[Tensor | None]  # None where no gradient flows
# Most gradients are made by one rule and used up by the next, and nobody sees them. So between
# nodes that have `plain_rules`, they travel as bare arrays. Everything else is given tensors.
# A bare array only ever goes along one edge, so whoever receives it may keep it.

clock = itertools.count()  # `next(clock)` numbers the nodes, from old to new


class Edge:
    """Where the gradient of one tensor goes, and what that gradient must look like."""

    __slots__ = ("array_type", "dtype", "node", "output", "shape")

    def __init__(self, node: Node, output: int, like: Array) -> None:
        self.node = node
        self.output = output  # which of the node's results: `split` has several
        self.shape, self.dtype = like.shape, like.dtype
        self.array_type = type(like)  # tells the device


class Node:
    """One step of backward: it turns the gradients of its results into those of its inputs."""

    label: str  # such as "MulBackward0"
    edges: Edges  # one for each input that has a derivative rule; None if it needs no gradient
    # Of the nodes that are ready to run, the highest goes first: the newest, as in PyTorch. Any
    # order would give the same gradients, up to rounding. No two nodes have the same.
    priority: int
    n_outputs = 1
    plain_rules: ClassVar[bool] = False  # True if `backward` can take and give bare arrays

    # Most nodes never set the rest.
    saved: tuple[Saved, ...] = ()  # the tensors that it keeps for backward
    single_use = False  # True if it saved a tensor, or the 2 of `x * 2`; backward frees those
    place: Place | None = None  # the line that made it, if it keeps anything
    freed_at: Place | None = None  # the backward call that freed it
    retained_by: Place | None = None  # the last backward call that ran it with retain_graph
    hooks: dict[object, Any] | None = None  # from `register_hook` and `retain_grad`
    constants: Sequence[Any] = ()  # its inputs that have no edge, noted only for `viz` to draw
    wrapper: Any = None  # set if it wrote to a view: see `CopySlices` in views.py

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        """One gradient per edge. `wanted` is `edges`, less those that this pass has no use for."""
        raise NotImplementedError

    def free(self, place: Place) -> None:
        """Let go of what was saved. `place` is the backward call to blame if it is missed."""
        self.freed_at = place
        for saved in self.saved:
            saved.free()

    # What PyTorch offers on a `grad_fn`. The engine itself uses none of it.

    @property
    def next_functions(self) -> tuple[tuple[Node | None, int], ...]:
        """For each input, the node that its gradient goes to and the output number there."""
        return tuple((inspecting.named(e.node), e.output) if e else (None, 0) for e in self.edges)

    def name(self) -> str:
        """The name that PyTorch gives this node."""
        return inspecting.full_name(self.label)

    def register_prehook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(grad_outputs)` before this node runs. What it returns replaces them."""
        return hooks.add(self, "before", hook)

    def register_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(grad_inputs, grad_outputs)` after it has run. It may replace the first."""
        return hooks.add(self, "after", hook)

    def __call__(self, *grads: Tensor | None) -> Any:
        """One step of backward, by hand."""
        return inspecting.step_by_hand(self, grads)

    def __repr__(self) -> str:
        return f"<{self.label} object at {id(self):#x}>"


def attach(tensor: Tensor, node: Node, output: int = 0) -> None:
    """Make `node` the tensor's `grad_fn`."""
    tensor._edge = Edge(node, output, tensor._array)
    tensor._requires_grad = True
    if tensor._retains_grad:  # after a write, `retain_grad` follows the new value
        hooks.retain(tensor, node, output)
