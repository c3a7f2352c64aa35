"""Reading the signatures of an op's methods, and refusing one that is misspelt."""

import operator
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Rule:
    """How to get the gradient for one of an op's arguments."""

    number: int  # among the op's rules, and so among its edges
    position: int  # of that argument
    function: Any  # None if the op has a `backward` of its own, for all its inputs at once
    # Its parameters after `grad`, each with the position of the argument that it is about. The
    # `result` has none.
    needs: dict[str, int | None]
    pick: Any = field(init=False)  # takes the values of all its parameters out of a dict

    def __post_init__(self) -> None:
        self.pick = operator.itemgetter("self", "grad", *self.needs)


def read(kind: Any) -> tuple[dict[str, int], set[str], list[Rule]]:
    """The position of each parameter of `forward`, those that have a rule, and the rules."""
    if not hasattr(kind, "forward"):  # a base class, whose subclasses bring one
        return {}, set(), []
    positions = {name: at for at, name in enumerate(_parameters(kind.forward)[1:])}
    # A misspelt rule would never be called, and so would cut the graph without a word.
    for method in vars(kind):
        if method.startswith("d_") and method.removeprefix("d_") not in positions:
            raise TypeError(f"{kind.__name__}.{method} is not named after one of {list(positions)}")
    known = {"result": None} | {f"{name}_shape": at for name, at in positions.items()} | positions
    rules: list[Rule] = []
    for name, position in positions.items():
        if function := getattr(kind, f"d_{name}", None):
            names = _parameters(function)[2:]
            if unknown := [name for name in names if name not in known]:
                raise TypeError(
                    f"a rule of {kind.__name__} names {unknown}, but may name only {list(known)}"
                )
            needs = {name: known[name] for name in names}
            rules.append(Rule(len(rules), position, function, needs))
    return positions, {name for name in positions if hasattr(kind, f"d_{name}")}, rules


def _parameters(function: Any) -> tuple[str, ...]:
    code = function.__code__
    return tuple(code.co_varnames[: code.co_argcount])
