"""Leaves: the node at which each path ends, and how gradients add up in `.grad`."""

import sys
import threading
import weakref
from typing import Any

from minigrad.core.advanced.observers import notify, observers
from minigrad.core.advanced.quoting import see
from minigrad.core.graph import Edge, Edges, Grads, Node, clock
from minigrad.core.modes import modes
from minigrad.core.state import Tensor, as_tensor, wrap

_ADDING = threading.RLock()  # two threads that add to one `.grad` at once would lose a term


class AccumulateGrad(Node):
    """The end of every path: what arrives here is added to a leaf's `.grad`."""

    label, edges, plain_rules = "AccumulateGrad", (), True

    def __init__(self, leaf: Tensor) -> None:
        self.variable = leaf  # PyTorch's name for it
        self.priority = sys.maxsize - next(clock)  # it runs as soon as it is ready
        # The leaf keeps its own hooks. An empty dict here makes backward look for them.
        self.hooks = {} if leaf._hooks else None
        if observers:
            notify("node_made", self)

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        leaf, (grad,) = self.variable, grads
        # A write can give a leaf a history. (Skip the half about views until views.py.)
        if leaf._edge or (leaf._view and leaf.grad_fn):
            raise RuntimeError(
                "a leaf of this graph has since been overwritten by a tracked value, so it is "
                f"a leaf no more. Compute the graph again after the write. {see(7)}"
            )
        if grad is not None and leaf._requires_grad:
            accumulate(leaf, grad)
        return ()


def leaf_edge(leaf: Tensor) -> Edge:
    """Every use of a leaf leads to one node, which lives only as long as some graph needs it."""
    node = leaf._accumulator() if leaf._accumulator else None  # calling a weakref follows it
    if node is None:
        node = AccumulateGrad(leaf)
        leaf._accumulator = weakref.ref(node)
    return Edge(node, 0, leaf._array)


def accumulate(tensor: Tensor, grad: Tensor) -> None:
    """Add `grad` to the `.grad` of a leaf, or of a tensor that called `retain_grad`."""
    if observers:
        notify("grad_arrived", tensor, as_tensor(grad))
    with _ADDING:
        if tensor._grad is None:
            tensor._grad = own_copy(grad, tensor)
        elif modes.grad_enabled or tensor._edge is not None:
            # Backward turns grad mode off, unless create_graph=True asks it to record itself. Then
            # the old sum may have been saved, so make a new tensor. PyTorch does so for a non-leaf
            # as well.
            tensor._grad = tensor._grad + as_tensor(grad)
        else:
            tensor._grad += as_tensor(grad)


def own_copy(grad: Any, tensor: Tensor) -> Tensor:
    """`grad`, laid out as `tensor` is, in memory that no other gradient shows."""
    if not isinstance(grad, Tensor) and grad.base is None and grad.strides == tensor._array.strides:
        return wrap(grad)  # a bare array that is no view is new, and for this leaf alone
    grad = as_tensor(grad)
    if grad._array.shape != tensor._array.shape:  # `tensor.data = other` since the forward pass
        grad = grad.expand_as(tensor)
    if tensor._array.flags.c_contiguous and not (modes.grad_enabled or modes.levels):
        return wrap(grad._array.copy())  # there is nothing to arrange, and nothing to record
    from minigrad.core.copies import clone_like  # an op, and so from a later file

    return clone_like(grad, tensor)
