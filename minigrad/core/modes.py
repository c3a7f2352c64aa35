"""Grad modes: the switch that says whether ops are being recorded. Each thread has its own."""

import threading
from collections.abc import Callable
from typing import Any

from minigrad.core.advanced.decorating import P, R, in_mode


class Modes(threading.local):
    def __init__(self) -> None:
        self.grad_enabled = True
        # The pass that is running, if any. Hooks ask for it, and so does the rule of `x[i]`,
        # which can add a row straight into that pass's sums.
        self.backward: Any = None
        # Three rare modes.
        self.inference = False  # True in `inference_mode`, which outranks the switch above
        self.levels: tuple[Any, ...] = ()  # empty, except in forward mode
        self.pack: Any = None  # None, except under `saved_tensors_hooks`


modes = Modes()

# Empty unless some thread is in a rare mode. Testing it is much quicker than asking `modes`.
rare: list[None] = []


def is_grad_enabled() -> bool:
    """Whether ops on this thread are being recorded for backward.

    >>> with torch.no_grad():
    ...     torch.is_grad_enabled()
    False
    """
    return modes.grad_enabled


class GradMode:
    """Sets the switch for a `with` block or, as a decorator, for each call of a function."""

    def __new__(cls, mode: Any = None) -> Any:
        # A bare `@no_grad`, with no brackets, passes the function in the place of a mode.
        return cls()(mode) if callable(mode) else super().__new__(cls)

    def __init__(self, mode: bool = True) -> None:
        self.enabled = mode
        self.earlier: list[Any] = []  # a list, because one object may be entered twice

    def __enter__(self) -> None:
        self.earlier.append(modes.grad_enabled)
        modes.grad_enabled = self.enabled

    def __exit__(self, *exception: object) -> None:
        modes.grad_enabled = self.earlier.pop()

    def __call__(self, function: Callable[P, R]) -> Callable[P, R]:
        return in_mode(self, function)  # a wrapper that calls it inside `with self:`


class no_grad(GradMode):
    """Record nothing: results do not require grad, and leaves may be changed in place.

    >>> w = torch.ones(2, requires_grad=True)
    >>> with torch.no_grad():
    ...     w * 3
    tensor([3., 3.])
    """

    def __init__(self) -> None:
        super().__init__(False)


class enable_grad(GradMode):
    """Record again, inside a `no_grad` block.

    >>> w = torch.ones(2, requires_grad=True)
    >>> with torch.no_grad(), torch.enable_grad():
    ...     w * 3
    tensor([3., 3.], grad_fn=<MulBackward0>)
    """

    def __init__(self) -> None:
        super().__init__(True)


class set_grad_enabled(GradMode):
    """Switch recording on or off: from now on, or for a `with` block or a decorated function.

    >>> training = False
    >>> with torch.set_grad_enabled(training):
    ...     torch.ones(2, requires_grad=True) * 3
    tensor([3., 3.])
    """

    def __init__(self, mode: bool) -> None:
        if not isinstance(mode, bool):
            raise TypeError(f"set_grad_enabled takes True or False, not {mode!r}")
        super().__init__(mode)
        super().__enter__()

    def __enter__(self) -> None:
        super().__enter__()
        self.earlier[-1] = self.earlier[0]  # go back to the mode from before the call switched it

    def __call__(self, function: Callable[P, R]) -> Callable[P, R]:
        self.__exit__()  # decorating a function must not switch anything yet
        return super().__call__(function)
