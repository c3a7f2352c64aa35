"""The public face of the library: what a module exports, and what a subclass may override.

Readers subclass our layers, optimizers and loaders, and give their own helpers names such as
`_update`. So a private name on those classes is PyTorch's, or has two underscores in front, or,
if our own subclasses must share it, has one at each end.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

from minigrad._left_out import POINTER, submodule

Class = TypeVar("Class", bound=type)


def publish(path: str, *also: str) -> None:
    """End a public module with this, and it explains each name that it lacks.

    Its `__all__` becomes `also`, and the classes and functions from its own file or folder.
    """
    names = vars(sys.modules[path])
    own = [
        name
        for name, value in names.items()
        if name[0] != "_" and f"{getattr(value, '__module__', '')}.".startswith(f"{path}.")
    ]

    def __getattr__(name: str) -> object:
        return submodule(path, name)

    names.update(__all__=sorted([*own, *also]), __getattr__=__getattr__)
    names.setdefault("__path__", [])  # as a package, it also gets to explain a failed import


def never_calls(methods: str) -> Callable[[Class], Class]:
    """Mark a class whose twin in PyTorch calls `methods`. An override would be ignored here."""

    def mark(base: Any) -> Any:
        def check(cls: Any, /, **options: Any) -> None:
            super(base, cls).__init_subclass__(**options)
            for name in methods.split():
                if hasattr(cls, name):
                    raise NotImplementedError(
                        f"{cls.__name__} overrides {name}, which PyTorch calls and minigrad leaves "
                        f"out. Do that work in the public method that would call it. {POINTER}"
                    )

        base.__init_subclass__ = classmethod(check)
        return base

    return mark
