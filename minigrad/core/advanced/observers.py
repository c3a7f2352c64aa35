"""How the debugging tools watch the engine without being part of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from minigrad.core.backward import BackwardPass
    from minigrad.core.graph import Edge, Node
    from minigrad.core.op import Args, Op
    from minigrad.core.saved import Saved
    from minigrad.core.state import Tensor


class Observer:
    """Override the events that you want, and add the observer to `observers`."""

    def tensor_made(self, tensor: Tensor) -> None:
        """A tensor was made. Its array may be new, or show memory that is in use already."""

    def tensor_aliased(self, tensor: Tensor, alias: Tensor) -> None:
        """`alias` was made on the memory of `tensor`: for a view, `detach()` or `.data`."""

    def op_ran(self, op: Op, args: Args, result: Tensor) -> None:
        """An op has run, recorded or not. After a write, `result` is `args[0]`."""

    def tensors_joined(self, tensors: Sequence[Tensor], result: Tensor) -> None:
        """`cat` or `stack` has run. They do not go through `apply`."""

    def node_made(self, node: Node) -> None:
        """An op is being recorded."""

    def tensor_saved(self, node: Node, saved: Saved) -> None:
        """`node` has kept a tensor for backward."""

    def pass_started(self, backward: BackwardPass, roots: Sequence[Edge]) -> None:
        """A backward pass is about to run. `backward.waiting` has its nodes."""

    def node_ran(self, node: Node, grads: Sequence[Tensor | None]) -> None:
        """Backward ran `node`, which gave `grads` for its inputs."""

    def grad_arrived(self, tensor: Tensor, grad: Tensor) -> None:
        """`grad` is about to be added to `tensor.grad`."""


# Nearly always empty. The engine tests it before it calls `notify`, because a test is cheaper.
observers: list[Observer] = []


def notify(event: str, *details: Any) -> None:
    for observer in observers:
        getattr(observer, event)(*details)
