"""Looking at a node: as PyTorch shows it, and in pictures."""

from __future__ import annotations

import functools
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from minigrad.core.modes import modes
from minigrad.core.state import Tensor, as_tensor, wrap

if TYPE_CHECKING:
    from minigrad.core.graph import Node
    from minigrad.core.op import Args, Op


def note_constants(op: Op, args: Args) -> None:
    """Remember the inputs that need no gradient, weakly and only so that they can be drawn."""
    op.constants = constants = []
    for rule in op.rules[:8]:  # a picture has room for few, and `cat` may have thousands
        arg = args[rule.position]
        if isinstance(arg, Tensor) and not arg._requires_grad:
            storage = None if arg._storage is None else weakref.ref(arg._storage)
            constants.append((weakref.ref(arg), storage))


def full_name(label: str) -> str:
    built_in = label in ("AccumulateGrad", "CopySlices", "CopyBackwards")
    return f"torch::autograd::{label}" if built_in else label


def named(node: Node) -> Node:
    """The node, in a class named like PyTorch's: people print `type(y.grad_fn).__name__`."""
    if type(node).__name__ != node.label:
        node.__class__ = _named_subclass(kind_of(node), node.label)  # type: ignore[arg-type]
    return node


def kind_of(node: Node) -> type[Node]:
    """The class that it was made with, whatever `named` has done since."""
    kind: type[Node] = vars(type(node)).get("_kind", type(node))
    return kind


@functools.cache
def _named_subclass(kind: Any, name: str) -> Any:
    label = getattr(kind, "label", name)  # for a further call of the same op, made by a rule
    return type(name, (kind,), {"__module__": "builtins", "_kind": kind, "label": label})


def step_by_hand(node: Node, grads: tuple[Any, ...]) -> Any:
    if len(grads) != node.n_outputs or not all(isinstance(x, Tensor | None) for x in grads):
        raise TypeError(
            f"{node.label} takes a tensor, or None, for each of its {node.n_outputs} results, but "
            f"got ({', '.join(type(grad).__name__ for grad in grads)})"
        )
    with np.errstate(all="ignore"):
        inputs = tuple(map(as_tensor, node.backward(grads, node.edges)))
    return inputs[0] if len(inputs) == 1 else inputs


def saved_value(op: Op, name: str) -> Any:
    """For an attribute such as `_saved_self`."""
    if not any(name in rule.needs for rule in op.rules):
        raise AttributeError(f"{op.label} does not save its {name}")
    if op.freed_at:
        op.backward([None] * op.n_outputs, op.edges)  # raises the usual error
    saved = next((saved for saved in op.saved if saved.name == name), None)
    value = op.values.get(name) if saved is None else saved.unpack(op)
    return wrap(np.asarray(value)) if isinstance(value, int | float) else value


def renamed(result: Tensor, label: str) -> Tensor:
    """Give the last node of a composite op the name that PyTorch prints for the whole."""
    if result._edge is not None and modes.grad_enabled:  # or else the node is an older op's
        result._edge.node.label = label
    return result
