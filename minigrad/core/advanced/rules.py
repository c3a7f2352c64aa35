"""Reading the signatures of an op's methods, and refusing one that is misspelt."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from minigrad.core.op import Op


def parameters(function: Any) -> tuple[str, ...]:
    code = function.__code__
    return tuple(code.co_varnames[: code.co_argcount])


def check_spelling(kind: type[Op]) -> None:
    """A misspelt rule would never be called, and so would cut the graph without a word."""
    names = list(kind.positions)
    if not names:  # a base class, whose subclasses bring the `forward`
        return
    for method in vars(kind):
        if method.startswith("d_") and method.removeprefix("d_") not in names:
            raise TypeError(f"{kind.__name__}.{method} is not named after one of {names}")
    known = [*names, *[f"{name}_shape" for name in names], "result"]
    for rule in kind.rules:
        if unknown := [name for name in rule.needs if name not in known]:
            raise TypeError(f"a rule of {kind.__name__} names {unknown}, but may name only {known}")
