"""Deciding whether a transform's result still requires grad.

`grad(f)(x)` has to track a copy of `x` even if `x` is a plain tensor, and its result then has a
history that leads to that copy. Once `f` has returned, the copy is spent: nobody can ask for its
gradient again. A result whose history leads only to spent leaves is therefore detached.
"""

import weakref
from collections.abc import Iterable, Sequence
from typing import Any

from minigrad._tensor import Tensor
from minigrad.core import Node, is_grad_enabled
from minigrad.core.advanced import forward_mode
from minigrad.core.leaves import AccumulateGrad
from minigrad.core.modes import modes
from minigrad.utils._nested import walk

# By id, since a WeakSet would compare tensors with `==`.
_spent: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()


def mark_spent(leaves: Iterable[Tensor]) -> None:
    _spent.update({id(leaf): leaf for leaf in leaves})


def release(tree: Any) -> Any:
    """Detach each tensor, and each tangent, that is tracked only for a finished transform."""
    dead_ends: set[Node] = set()  # the tensors share most of their history: search it only once
    return walk(lambda value, _: _release(value, modes.levels, dead_ends), tree)


def _release(value: Any, levels: Sequence[forward_mode.Level], dead_ends: set[Node]) -> Any:
    if not isinstance(value, Tensor):
        return value
    # `detach` would drop the tangents, so take them off first and put them back after.
    for depth in reversed(range(len(levels))):
        primal, tangent = forward_mode.unpack_dual(value, levels[depth])
        if tangent is not None:
            primal = _release(primal, levels[:depth], dead_ends)
            tangent = _release(tangent, levels[:depth], dead_ends)
            return forward_mode.make_dual(primal, tangent, levels[depth])
    return value if is_grad_enabled() and _leads_outside(value, dead_ends) else value.detach()


def _leads_outside(tensor: Tensor, dead_ends: set[Node]) -> bool:
    """Return whether the tensor's history reaches a leaf that is not spent."""
    if tensor.grad_fn is None:
        return id(tensor) not in _spent
    seen, stack = {tensor.grad_fn}, [tensor.grad_fn]
    while stack:
        node = stack.pop()
        if isinstance(node, AccumulateGrad) and id(node.variable) not in _spent:
            return True
        for parent, _ in node.next_functions:
            if parent is not None and parent not in seen and parent not in dead_ends:
                seen.add(parent)
                stack.append(parent)
    dead_ends |= seen
    return False
