"""Gradients: starting, stopping and inspecting a tensor's part in the graph."""

from collections.abc import Callable
from typing import Any

from minigrad._left_out import POINTER
from minigrad.core import Tensor, notify, observers, see, warn
from minigrad.core.advanced import hooks, inference, inspecting
from minigrad.core.backward import backward
from minigrad.core.copies import get_data, set_data
from minigrad.core.saved import saved_as_input
from minigrad.core.state import VersionCounter
from minigrad.core.views import history_of, is_tracked
from minigrad.ops.arguments import check_tensor
from minigrad.ops.spellings import public, tensor_op

_DETACHED = VersionCounter()
_DETACHED.version = -1  # which no node has saved, so each that checks it will raise


@public
def detach_(input: Tensor) -> Tensor:
    """Cut this tensor itself off from the graph, making it a leaf.

    >>> y = torch.ones(2, requires_grad=True) * 2
    >>> y.detach_().is_leaf
    True
    """
    if input._view is not None:
        raise RuntimeError(f"a view can't leave its base's history; use detach(). {see(6)}")
    notify("graph_cut", input, input)
    for saved in saved_as_input(input) if input._edge else ():  # those nodes need that history
        saved.counter = _DETACHED
    input._edge, input._requires_grad, input._tangents = None, False, None
    return input


@public
def requires_grad_(input: Tensor, requires_grad: bool = True) -> Tensor:
    """Choose whether ops on this leaf are recorded, so that backward fills its `.grad`.

    >>> torch.ones(2).requires_grad_()
    tensor([1., 1.], requires_grad=True)
    """
    if not isinstance(requires_grad, bool):
        raise TypeError(f"requires_grad must be True or False, not {requires_grad!r}")
    if not (requires_grad and history_of(input)):
        set_requires_grad(input, requires_grad)
    return input


def set_requires_grad(input: Tensor, requires_grad: bool) -> None:
    if not isinstance(requires_grad, bool):
        raise RuntimeError(f"requires_grad must be True or False, not {requires_grad!r}")
    if edge := history_of(input):
        raise RuntimeError(
            f"you can only change requires_grad on a leaf, and this tensor was computed "
            f"({edge.node.label}). For the same values without history, use detach(). {see(7)}"
        )
    if requires_grad and not input.is_floating_point():
        raise RuntimeError(
            f"only floating point tensors can require gradients, and this one is {input.dtype}. "
            f"Write 1.0 for 1, or convert with .float(). {see(7)}"
        )
    if requires_grad:
        inference.check_tracking(input)
    input._requires_grad = requires_grad
    notify("flag_set", input)


def set_grad(input: Tensor, grad: Tensor | None) -> None:
    if grad is not None:
        if not isinstance(grad, Tensor):
            raise TypeError(f".grad must be a tensor or None, not {type(grad).__name__}")
        got, wanted = [(tuple(t.shape), t.dtype, str(t.device)) for t in (grad, input)]
        if got != wanted or grad is input:
            raise RuntimeError(
                f".grad must be another tensor with the shape, dtype and device {wanted}, not {got}"
            )
    input._grad = grad
    if observers:
        notify("grad_set", input)


@public
def register_hook(input: Tensor, hook: Callable[[Tensor], Tensor | None]) -> hooks.RemovableHandle:
    """Call `hook(grad)` when this tensor's gradient is complete. What it returns replaces it.

    >>> x = torch.ones(2, requires_grad=True)
    >>> handle = x.register_hook(lambda grad: grad * 10)
    >>> x.sum().backward()
    >>> x.grad
    tensor([10., 10.])
    """
    _check_tracked(input, "register a hook on")
    if edge := history_of(input):  # it belongs to the value: after a write, the hook stays behind
        return hooks.add(edge.node, "output", hook, edge.output)
    return hooks.add_to_leaf(input, "output", hook)


@public
def register_post_accumulate_grad_hook(
    input: Tensor, hook: Callable[[Tensor], None]
) -> hooks.RemovableHandle:
    """Call `hook(leaf)` each time that backward has added to this leaf's `.grad`.

    >>> x = torch.ones(1, requires_grad=True)
    >>> handle = x.register_post_accumulate_grad_hook(lambda leaf: print(leaf.grad))
    >>> for _ in range(2):
    ...     (x * 3).backward()
    tensor([3.])
    tensor([6.])
    """
    _check_tracked(input, "register a hook on")
    if history_of(input):
        raise RuntimeError(
            "a post accumulate grad hook needs a leaf, and this tensor was computed. "
            f"register_hook sees the gradient of any tensor. {see(7)}"
        )
    return hooks.add_to_leaf(input, "accumulated", hook)


@public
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
        hooks.retain(input, edge.node, edge.output)


def _check_tracked(input: Tensor, action: str) -> None:
    if not is_tracked(input):
        raise RuntimeError(
            f"cannot {action} a tensor that does not require grad: it gets no gradient. {see(7)}"
        )


class GradientMethods:
    backward = tensor_op(backward)
    detach_ = detach_
    register_hook = register_hook
    register_post_accumulate_grad_hook = register_post_accumulate_grad_hook
    requires_grad_ = requires_grad_
    retain_grad = retain_grad

    @property
    def requires_grad(self: Any) -> bool:
        """Whether ops on this tensor are recorded.

        >>> w = torch.ones(2, requires_grad=True)
        >>> (w * 3).requires_grad, w.detach().requires_grad
        (True, False)
        """
        return is_tracked(self)

    @requires_grad.setter
    def requires_grad(self: Any, value: bool) -> None:
        set_requires_grad(self, value)

    @property
    def grad_fn(self: Any) -> Any:
        """The node of the op that made this tensor, or None for a leaf.

        >>> w = torch.ones(2, requires_grad=True)
        >>> w.grad_fn, (w * 3).grad_fn.name()
        (None, 'MulBackward0')
        """
        edge = history_of(self)
        return None if edge is None else inspecting.named(edge.node)

    @property
    def is_leaf(self: Any) -> bool:
        """True if no recorded op made this tensor. Backward fills `.grad` only for leaves.

        >>> w = torch.ones(2, requires_grad=True)
        >>> w.is_leaf, (w * 3).is_leaf
        (True, False)
        """
        return history_of(self) is None

    @property
    def grad(self: Any) -> Tensor | None:
        """The sum of the gradients that backward has left here; None until the first.

        >>> w = torch.ones(2, requires_grad=True)
        >>> (w * 3).sum().backward()
        >>> w.grad
        tensor([3., 3.])
        """
        if observers:
            notify("grad_read", self)
        grad: Tensor | None = self._grad
        if grad is None and self._edge is not None and not self._retains_grad:
            warn(
                f"this tensor is not a leaf: it was computed ({self._edge.node.label}), so "
                "backward passes its gradient on and leaves .grad as None. Read the .grad of the "
                f"leaf that it came from, or call retain_grad() on it before backward. {see(7)}"
            )
        return grad

    @grad.setter
    def grad(self: Any, value: Tensor | None) -> None:
        set_grad(self, value)

    @grad.deleter
    def grad(self: Any) -> None:
        set_grad(self, None)

    @property
    def data(self: Any) -> Tensor:
        """The same memory with no history, and with a version counter of its own.

        Unlike a write through `detach()`, one through `.data` is hidden from backward, which may
        then give a wrong gradient without an error.

        >>> w = torch.ones(2, requires_grad=True)
        >>> _ = w.data.fill_(7)
        >>> w, w._version
        (tensor([7., 7.], requires_grad=True), 0)
        """
        return get_data(self)

    @data.setter
    def data(self: Any, value: Tensor) -> None:
        check_tensor(value, ".data")
        set_data(self, value)

    @property
    def grad_dtype(self: Any) -> Any:
        """The dtype of its gradient, which in minigrad is always its own."""
        return self.dtype

    @grad_dtype.setter
    def grad_dtype(self: Any, dtype: Any) -> None:
        if dtype != self.dtype:
            raise NotImplementedError(f"minigrad leaves out a grad_dtype of its own. {POINTER}")

    def is_inference(self: Any) -> bool:
        """Whether it was made in `inference_mode`, or shows the memory of a tensor that was."""
        return bool(self._counter.inference)

    @property
    def retains_grad(self: Any) -> bool:
        """Whether `retain_grad()` was called on this non-leaf."""
        return bool(self._retains_grad)
