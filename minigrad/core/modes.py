"""Grad modes: the switch that says whether ops are being recorded. Each thread has its own."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from minigrad.core.advanced.decorating import Decorator, P, R


class Modes(threading.local):
    def __init__(self) -> None:
        self.grad_enabled = True
        self.levels: tuple[Any, ...] = ()  # empty, except in forward mode
        self.pack: Any = None  # None, except under `saved_tensors_hooks`


modes = Modes()


def is_grad_enabled() -> bool:
    """Whether ops on this thread are being recorded for backward.

    >>> with torch.no_grad():
    ...     torch.is_grad_enabled()
    False
    """
    return modes.grad_enabled


class GradMode(Decorator):
    """Sets the switch for a `with` block. `Decorator` lets it do so for a function too."""

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self.earlier: list[bool] = []  # a list, because one object may be entered twice

    def __enter__(self) -> None:
        self.earlier.append(modes.grad_enabled)
        modes.grad_enabled = self.enabled

    def __exit__(self, *exception: object) -> None:
        modes.grad_enabled = self.earlier.pop()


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


class inference_mode(GradMode):
    """In minigrad, `no_grad` by another name.

    >>> with torch.inference_mode():
    ...     torch.ones(2, requires_grad=True) * 3
    tensor([3., 3.])
    """

    def __init__(self, mode: bool = True) -> None:
        super().__init__(not mode)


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
        if not self.earlier:  # the first time, the call itself has made the switch
            super().__enter__()

    def __call__(self, function: Callable[P, R]) -> Callable[P, R]:
        self.__exit__()  # decorating a function must not switch anything yet
        return super().__call__(function)
