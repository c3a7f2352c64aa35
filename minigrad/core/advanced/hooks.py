"""Gradients: seeing one on its way through a pass, with a hook or `retain_grad`.

A node's `hooks` holds them all. They run in this order, and each kind in the order of its making:

    "output"        `tensor.register_hook`: the gradient of one result
    "retain"        `tensor.retain_grad`
    "before"        `node.register_prehook`: those of all results; and then the node itself runs
    "accumulated"   `leaf.register_post_accumulate_grad_hook`
    "after"         `node.register_hook`: the gradients that it is about to send

A leaf outlives its graphs, so it keeps its own hooks, and its node looks there too.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from minigrad.core.modes import modes
from minigrad.core.state import Tensor, as_tensor

if TYPE_CHECKING:
    from minigrad.core.graph import Edges, Grads, Node


class Hook(NamedTuple):
    when: str
    function: Any
    output: int = 0


class RemovableHandle:
    """Removes a hook: call `remove()`, or use the handle in a `with` block."""

    def __init__(self, hooks: dict[object, Any], hook: Any) -> None:
        self.hooks, self.key = hooks, object()
        hooks[self.key] = hook

    def remove(self) -> None:
        self.hooks.pop(self.key, None)

    def __enter__(self) -> RemovableHandle:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


def add(node: Node, when: str, function: Any, output: int = 0) -> RemovableHandle:
    return RemovableHandle(_hooks_of(node), Hook(when, function, output))


def add_to_leaf(leaf: Tensor, when: str, function: Any) -> RemovableHandle:
    leaf._hooks = {} if leaf._hooks is None else leaf._hooks
    if node := leaf._accumulator and leaf._accumulator():
        _hooks_of(node)
    return RemovableHandle(leaf._hooks, Hook(when, function))


def retain(tensor: Tensor, node: Node, output: int) -> None:
    """Have backward store the gradient of this output in `tensor.grad`."""
    _hooks_of(node)[output] = Hook("retain", weakref.ref(tensor), output)


def _hooks_of(node: Node) -> dict[object, Any]:
    node.hooks = {} if node.hooks is None else node.hooks
    return node.hooks


def _due(node: Node, when: str) -> list[Hook]:
    of_leaf = node.variable._hooks if node.label == "AccumulateGrad" else None  # type: ignore[attr-defined]
    return [x for hooks in (of_leaf, node.hooks) if hooks for x in hooks.values() if x.when == when]


def as_reader(function: Callable[..., Any], *args: Any) -> Any:
    """Call the reader's own code from within backward, which has turned NumPy's warnings off."""
    running, modes.backward = modes.backward, None
    try:
        with np.errstate(**running.readers_errstate if running else {}):
            return function(*args)
    finally:
        modes.backward = running


def run_node_hooks(node: Node, grads: list[Any], wanted: Edges, fit: Callable[..., Any]) -> Grads:
    """`node.backward(grads, wanted)`, and around it the node's own hooks."""
    for hook in _due(node, "before"):
        grads[:] = _all_checked(as_reader(hook.function, tuple(grads)), grads)
    inputs: Grads = list(map(as_tensor, node.backward(grads, wanted)))
    for hook in _due(node, "accumulated") if grads[0] is not None else ():
        as_reader(hook.function, node.variable)  # type: ignore[attr-defined]
    for hook in _due(node, "after"):
        pairs = zip(inputs, wanted, strict=True)
        inputs = [None if grad is None or not edge else fit(grad, edge) for grad, edge in pairs]
        inputs = _all_checked(as_reader(hook.function, tuple(inputs), tuple(grads)), inputs)
    return inputs


def run_tensor_hooks(node: Node, grads: list[Any], deposit: Callable[..., None]) -> None:
    """Let hooks replace the gradients, then give them to tensors that called `retain_grad`."""
    grads[:] = map(as_tensor, grads)
    due = _due(node, "output")
    outputs = [hook.output for hook in due]  # the hooks of one tensor run together
    for _, function, output in sorted(due, key=lambda hook: outputs.index(hook.output)):
        new = as_reader(function, grads[output])  # it gets None if the output is unused
        if new is not None:
            grads[output] = _checked(new, grads[output])
    for _, reference, output in _due(node, "retain"):
        tensor, grad = reference(), grads[output]
        if tensor is not None and grad is not None:
            # A write gives it another history.
            if tensor._edge is None or tensor._edge.node is node:
                deposit(tensor, grad)


def _all_checked(new: Any, grads: Grads) -> Sequence[Any]:
    if new is None:
        return grads
    if not isinstance(new, tuple):
        raise TypeError(f"a node's hook must return a tuple or None, not {type(new).__name__}")
    if len(new) != len(grads):
        raise RuntimeError(f"a node's hook got {len(grads)} gradients, but returned {len(new)}")
    return [None if a is None else _checked(a, b) for a, b in zip(new, grads, strict=True)]


def _checked(new: Any, grad: Tensor | None) -> Tensor:
    if grad is None:
        raise RuntimeError("no gradient reached this hook's tensor, so it must return None too")
    if not isinstance(new, Tensor):
        raise TypeError(f"a hook must return a tensor or None, not {type(new).__name__}")
    got, had = [(tuple(t.shape), t.dtype, str(t.device)) for t in (new, grad)]
    if got != had:
        raise RuntimeError(f"a hook may change a gradient's values, but it turned {had} into {got}")
    return new
