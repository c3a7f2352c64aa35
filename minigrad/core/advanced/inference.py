"""Grad modes: `inference_mode`, and the tensors that it makes.

PyTorch gives those no version counter. So it could not notice a write to one that it had saved,
and refuses both: to save one, and to write to one once the mode has ended.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from minigrad.core.advanced.quoting import see
from minigrad.core.modes import GradMode, modes, rare
from minigrad.core.state import Tensor, VersionCounter

if TYPE_CHECKING:
    from minigrad.core.graph import Node
    from minigrad.core.op import Args, Op

_CURE = f"Take a clone() of it outside the block, or make it under no_grad instead. {see(5)}"


class inference_mode(GradMode):
    """A stricter `no_grad`: what is made inside can later be neither saved nor written to.

    >>> with torch.inference_mode():
    ...     y = torch.ones(2, requires_grad=True) * 3
    >>> y, y.is_inference()
    (tensor([3., 3.]), True)
    """

    def __init__(self, mode: bool = True) -> None:
        super().__init__(not mode)

    def __enter__(self) -> None:
        self.earlier.append((modes.grad_enabled, modes.inference, modes.levels))
        rare.append(None)
        modes.grad_enabled, modes.inference = self.enabled, not self.enabled
        if modes.inference:
            modes.levels = ()  # it stops tangents too

    def __exit__(self, *exception: object) -> None:
        modes.grad_enabled, modes.inference, modes.levels = self.earlier.pop()
        rare.pop()


def is_inference_mode_enabled() -> bool:
    """Whether this thread is inside `inference_mode`."""
    return modes.inference


class _Writable(VersionCounter):
    """The counter that `detach()` or `.data` of an inference tensor has after all."""

    inference = True


def allow_writes(alias: Tensor) -> None:
    if not modes.inference:
        alias._counter = _Writable()
    alias._counter.inference = True


def follow(tensor: Tensor, data: Tensor) -> None:
    """After `tensor.data = data`, it is an inference tensor if the data is."""
    tensor._counter = _Writable() if data._counter.inference else VersionCounter()


def has_no_version(tensor: Tensor) -> bool:
    return tensor._counter.inference and type(tensor._counter) is not _Writable


def hides(op: Op, args: Args) -> bool:
    """Whether a call goes unrecorded: in the mode, or on nothing but its tensors."""
    inputs = [args[rule.position] for rule in op.rules] + [x for x in args if isinstance(x, Tensor)]
    given = [x for x in inputs if x is not None]
    return modes.inference or all(isinstance(x, Tensor) and x._counter.inference for x in given)


def check_write(target: Tensor) -> None:
    if has_no_version(target) and not modes.inference:
        raise RuntimeError(
            "an inplace update to an inference tensor is not allowed outside inference_mode, "
            f"and this tensor was made inside it. {_CURE}"
        )


def check_tracking(tensor: Tensor) -> None:
    if tensor._counter.inference and not modes.inference:
        raise RuntimeError(
            "setting requires_grad=True on an inference tensor is not allowed outside "
            f"inference_mode, and this tensor was made inside it. {_CURE}"
        )


def cannot_save(node: Node) -> RuntimeError:
    return RuntimeError(
        f"inference tensors cannot be saved for backward, and {node.label} needs an input that "
        f"was made inside inference_mode. {_CURE}"
    )
