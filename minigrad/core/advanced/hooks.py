"""Gradients: seeing one on its way through a pass, with `register_hook` or `retain_grad`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from minigrad.core.advanced.quoting import see
from minigrad.core.graph import Node
from minigrad.core.state import Tensor
from minigrad.core.views import history_of, is_tracked

Hooks: TypeAlias = dict[object, tuple[int, Callable[[Any], Tensor | None]]]  # (output, hook)


class RemovableHandle:
    """Removes a hook: call `remove()`, or use the handle in a `with` block."""

    def __init__(self, hooks: dict[object, Any]) -> None:
        self.hooks, self.key = hooks, object()

    def remove(self) -> None:
        self.hooks.pop(self.key, None)

    def __enter__(self) -> RemovableHandle:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


def register_hook(input: Tensor, hook: Callable[[Tensor], Tensor | None]) -> RemovableHandle:
    """Call `hook(grad)` when this tensor's gradient is complete. What it returns replaces it.

    >>> x = torch.ones(2, requires_grad=True)
    >>> handle = x.register_hook(lambda grad: grad * 10)
    >>> x.sum().backward()
    >>> x.grad
    tensor([10., 10.])
    """
    _check_tracked(input, "register a hook on")
    if edge := history_of(input):  # it belongs to the value: after a write, the hook stays behind
        hooks = edge.node.hooks = {} if edge.node.hooks is None else edge.node.hooks
    else:  # a leaf outlives its graphs, so it keeps its hooks itself
        hooks = input._hooks = {} if input._hooks is None else input._hooks
        if node := input._accumulator and input._accumulator():
            node.hooks = hooks
    handle = RemovableHandle(hooks)
    hooks[handle.key] = edge.output if edge else 0, hook
    return handle


def retain_grad(input: Tensor) -> None:
    """Have backward fill `.grad` for this tensor even though it is not a leaf.

    >>> y = torch.ones(2, requires_grad=True) * 2
    >>> y.retain_grad()
    >>> (y * y).sum().backward()
    >>> y.grad
    tensor([4., 4.])
    """
    _check_tracked(input, "retain_grad on")
    if edge := history_of(input):
        input._retains_grad = True
        edge.node.retain(input, edge.output)


def _check_tracked(input: Tensor, action: str) -> None:
    if not is_tracked(input):
        raise RuntimeError(
            f"cannot {action} a tensor that does not require grad: it gets no gradient. {see(7)}"
        )


class RunsHooks:
    """A base class of the backward pass."""

    def deposit(self, tensor: Tensor, grad: Tensor) -> None:
        raise NotImplementedError

    def run_hooks(self, node: Node, grads: list[Tensor | None]) -> None:
        """Let hooks replace the gradients, then give them to tensors that called `retain_grad`."""
        for output, hook in list((node.hooks or {}).values()):
            grads[output] = _checked(hook(grads[output]), grads[output])  # None, if it is unused
        for output, reference in (node.retained or {}).items():
            tensor, grad = reference(), grads[output]
            if tensor is None or grad is None:
                continue
            if tensor._edge and tensor._edge.node is node:  # a write gives it another history
                self.deposit(tensor, grad)


def _checked(new: Tensor | None, grad: Tensor | None) -> Tensor | None:
    if new is None:
        return grad
    if grad is None:
        raise RuntimeError("no gradient reached this hook's tensor, so it must return None too")
    if not isinstance(new, Tensor):
        raise TypeError(f"a hook must return a tensor or None, not {type(new).__name__}")
    got, had = [(tuple(t.shape), t.dtype, str(t.device)) for t in (new, grad)]
    if got != had:
        raise RuntimeError(f"a hook may change a gradient's values, but it turned {had} into {got}")
    return new
