"""How the debugging tools watch the engine without being part of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from minigrad.core.backward import BackwardPass
    from minigrad.core.graph import Edge, Node
    from minigrad.core.op import Args, Op
    from minigrad.core.saved import Saved
    from minigrad.core.state import Tensor


class Observer:
    """Override the events that you want, and listen inside `with watching(observer):`."""

    def tensor_made(self, tensor: Tensor) -> None:
        """A tensor was made. Its array may be new, or show memory that is in use already."""

    def graph_cut(self, tensor: Tensor, alias: Tensor) -> None:
        """`alias` is `tensor.detach()` or `tensor.data`; or `tensor`, just before `detach_()`."""

    def values_read(self, tensor: Tensor, values: Any) -> None:
        """A tensor's values are leaving it, as a Python number or a NumPy array."""

    def data_imported(self, tensor: Tensor) -> None:
        """`tensor` was made from Python's numbers or from an array."""

    def indices_made(self, source: Tensor, indices: Tensor) -> None:
        """`indices` were worked out from the values of `source`, as by `argmax`."""

    def flag_set(self, tensor: Tensor) -> None:
        """A leaf's `requires_grad` was set, to True or to False."""

    def data_set(self, tensor: Tensor, data: Tensor) -> None:
        """`tensor.data = data` is about to run."""

    def op_ran(self, op: Op, args: Args, result: Tensor) -> None:
        """An op has run, recorded or not. After a write, `result` is `args[0]`.

        An op with several results says so for each.
        """

    def function_called(self, function: type) -> None:
        """The `apply` of a custom Function is about to run."""

    def node_made(self, node: Node) -> None:
        """An op is being recorded."""

    def tensor_saved(self, node: Node, saved: Saved) -> None:
        """`node` has kept a tensor for backward."""

    def pass_started(self, backward: BackwardPass, roots: Sequence[Edge]) -> None:
        """A backward pass is about to run. `backward.waiting` has its nodes."""

    def node_ran(self, node: Node, grads: Sequence[Tensor | None]) -> None:
        """Backward ran `node`, which gave `grads` for its inputs: none, if it is a leaf's."""

    def grad_arrived(self, tensor: Tensor, grad: Tensor) -> None:
        """`grad` is about to be added to `tensor.grad`."""

    def pass_ended(self, backward: BackwardPass) -> None:
        """A backward pass is over, perhaps because it raised."""

    def pass_refused(self, output: Tensor, error: Exception) -> None:
        """`output` has no graph to start from, so `error` is about to be raised."""

    def saved_lost(self, node: Node, overwritten: Saved | None, error: Exception) -> None:
        """What `node` saved was overwritten, or else freed, so `error` is about to be raised."""

    def grads_returned(self, inputs: Sequence[Tensor], grads: Sequence[Tensor | None]) -> None:
        """`autograd.grad` has found the gradients for `inputs`."""

    def grad_read(self, tensor: Tensor) -> None:
        """Someone asked for `tensor.grad`."""

    def grad_set(self, tensor: Tensor) -> None:
        """`tensor.grad` was assigned to, perhaps with None."""

    # These come from `optim` and `nn`, whose classes the engine does not know.

    def group_added(self, optimizer: Any) -> None:
        """An optimizer was given parameters."""

    def grads_zeroed(self, optimizer: Any) -> None:
        """An optimizer's `zero_grad` is about to run."""

    def step_started(self, optimizer: Any) -> None:
        """An optimizer is about to apply its rule. One with a `step` of its own does not say so."""

    def step_ended(self, optimizer: Any) -> None:
        """It has done so."""

    def grads_clipped(self, params: Sequence[Tensor], limit: float) -> None:
        """The gradients of `params` are about to be clipped."""

    def module_called(self, module: Any, args: Args) -> None:
        """A module is about to run, with these positional arguments."""

    def module_returned(self, module: Any, output: Any) -> None:
        """It has done so. If it raised, `output` is None."""

    def mode_set(self, module: Any) -> None:
        """`train` or `eval` has switched a module, and all below it."""

    def dropout_applied(self) -> None:
        """Some elements are about to be zeroed at random."""

    def loss_called(self, name: str, input: Tensor, target: Tensor, reduction: str) -> None:
        """A loss that needs a certain kind of input, such as `nll_loss`, is about to run."""

    def state_loaded(self, module: Any, keys: Any, loaded: int) -> None:
        """`load_state_dict` has copied `loaded` tensors, and is about to return `keys`."""


# Nearly always empty. The engine tests it before it calls `notify`, because a test is cheaper.
observers: list[Observer] = []


@contextmanager
def watching(observer: Observer) -> Iterator[None]:
    """Tell `observer` what the engine does during the block."""
    observers.append(observer)
    try:
        yield
    finally:
        observers.remove(observer)


@contextmanager
def unobserved() -> Iterator[None]:
    """For a tool that computes something of its own, which is no part of the program."""
    earlier, observers[:] = observers[:], []
    try:
        yield
    finally:
        observers[:] = earlier


def notify(event: str, *details: Any) -> None:
    for observer in observers:
        getattr(observer, event)(*details)
