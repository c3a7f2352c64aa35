"""What to advise when backward finds that a saved tensor is lost.

The same error has several causes, and the cure for one makes another worse. Two clues tell them
apart: whether this very backward call has been here before, and whether a parameter was written.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from minigrad.core.advanced.quoting import DIAGNOSE, quote, readers_place, see
from minigrad.core.graph import Node
from minigrad.core.leaves import AccumulateGrad

if TYPE_CHECKING:
    from minigrad.core.saved import Saved

_CARRIED = (
    "If a tensor is carried over from an earlier step, such as a hidden state or a running total, "
    "cut its history with detach() between the steps. If it was computed once, before the loop, "
    "compute it in each step."
)


def on_freed(node: Node) -> str:
    if node.freed_at == readers_place():
        return (
            f"That is this same call, in an earlier round. {_CARRIED} Only if nothing is updated "
            f"between the rounds is retain_graph=True the cure. {DIAGNOSE} {see(8)}"
        )
    return (
        "The two calls share that part of the graph. Run its forward pass again for the second "
        "call, or add the losses and call backward once, or pass retain_graph=True to the first "
        "call and update nothing in between. If one call is not meant to reach that part, give it "
        f"a detach() of the shared tensor. {see(8)}"
    )


def on_overwritten(node: Node, saved: Saved) -> str:
    if not is_parameter(node, saved):
        return (
            "Make a new tensor instead (y = y + 1 for y += 1), write to a clone(), or move the "
            f"write after backward. {see(9)}"
        )
    if node.retained_by == readers_place():
        return (
            "That write is an update of a parameter, and is not the fault: this same backward "
            "call has been through the node before, so the loss leads back into the graph of an "
            f"earlier step. {_CARRIED} Then drop retain_graph=True. {DIAGNOSE} {see(8)}"
        )
    return (
        "So a leaf that requires grad was changed between a forward pass and its backward. Run "
        "that forward pass again after the write, or move the write after backward. Computing "
        f"with a clone() would only give the gradient for the old values. {see(9)}"
    )


def on_detached(node: Node) -> str:
    return (
        f"a tensor that {node.label} saved has been detached in-place since\n"
        f"{quote(node.place)}\nUse detach(), which leaves the original alone. {see(6)}"
    )


def is_parameter(node: Node, saved: Saved) -> bool:
    """Whether what `node` saved is a leaf that requires grad, or a view such as `weight.t()`."""
    if (tensor := saved.original()) is not None and tensor._edge is None:
        return tensor._requires_grad
    edges = list([saved.edge] if saved.edge else node.edges)
    for edge in edges:  # which grows as we go: a view's node has one edge, towards its base
        if edge and isinstance(edge.node, AccumulateGrad):
            if edge.node.variable._counter is saved.counter:
                return True
        elif edge and len(edge.node.edges) == 1:
            edges.append(edge.node.edges[0])
    return False
