"""The list of exercises, and `check`, which runs one exercise's checker on an answer."""

import difflib
import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import minigrad as torch
from minigrad.exercises.judging import plain, same
from minigrad.utils._nested import flatten

__all__ = ["Verdict", "check", "exercise", "names", "prediction"]

Checker = TypeVar("Checker", bound=Callable[[Any], None])
Experiment = TypeVar("Experiment", bound=Callable[[], object])

_exercises: dict[str, tuple[Callable[[Any], None], str]] = {}  # name: (checker, hint)
# The module with the checkers of the course's exercises, by the number that starts their names.
_MODULES = {f"{n:02}": f"chapter{n:02}" for n in range(1, 17)} | {"17": "broken_scripts"}


@dataclass(frozen=True)
class Verdict:
    """What `check` found. It is truthy only when `status` is "correct"."""

    name: str
    status: Literal["correct", "wrong", "unsolved"]
    message: str

    def __bool__(self) -> bool:
        return self.status == "correct"

    def _ipython_display_(self) -> None:
        """Show nothing as a cell's result: `check` has already printed the message."""


def check(name: str, answer: object) -> Verdict:
    """Judge an answer to an exercise, print the verdict and return it.

    An answer counts as unsolved while it holds `...` or raises a bare NotImplementedError. Any
    other error from it is a miss, so a notebook runs to its end. To grade, `assert check(...)`.

    Raises:
        ValueError: If there is no exercise called `name`.
    """
    _load_chapters(name[:2])
    if name not in _exercises:
        closest = difflib.get_close_matches(name, names(), n=1)
        advice = f"Did you mean {closest[0]!r}?" if closest else "`names()` lists them all."
        raise ValueError(f"there is no exercise called {name!r}. {advice}")
    verdict = _judge(name, answer)
    print(verdict.message)
    return verdict


def _judge(name: str, answer: object) -> Verdict:
    checker, hint = _exercises[name]
    unsolved = Verdict(name, "unsolved", f"{name}: not solved yet.")
    random_state = torch.get_rng_state()  # checking must not change what later cells draw
    try:
        if any(part is ... for part in flatten(answer).values()):
            return unsolved
        with torch.enable_grad():
            checker(answer)
    except Exception as error:
        if isinstance(error, NotImplementedError) and not error.args:
            return unsolved
        if isinstance(error, AssertionError) and error.args:
            miss = str(error)
        else:
            miss = f"Trying it raised {type(error).__name__}: {error}"
        return Verdict(name, "wrong", f"{name}: not right yet.\n{miss}\nHint: {hint}")
    finally:
        torch.set_rng_state(random_state)
    return Verdict(name, "correct", f"{name}: correct.")


def exercise(name: str, *, hint: str) -> Callable[[Checker], Checker]:
    """Register the decorated function as the checker of an exercise, replacing any of that name.

    The checker gets the answer. It returns if the answer is right, and otherwise raises
    AssertionError with a message for the reader, as `same` and the other judging helpers do.

    Examples:
        >>> from minigrad.exercises import check, exercise, same
        >>> @exercise("double", hint="Add x to itself.")
        ... def double(answer):
        ...     for x in (3, -1):
        ...         same(f"The result for {x}", answer(x), 2 * x)
        >>> verdict = check("double", lambda x: x * x)
        double: not right yet.
        The result for 3
          expected: 6
          got:      9
        Hint: Add x to itself.
    """

    def register(checker: Checker) -> Checker:
        _load_chapters(name[:2])  # now, or the course's exercise would later replace this one
        _exercises[name] = (checker, hint)
        return checker

    return register


def prediction(name: str, *, hint: str) -> Callable[[Experiment], Experiment]:
    """Register an exercise whose answer is what the decorated function returns.

    The reader may write a list for a tensor, and a list or a tuple for a shape.

    Examples:
        >>> from minigrad.exercises import check, prediction
        >>> @prediction("outer-sum", hint="Line the shapes up from the right.")
        ... def outer_sum():
        ...     return (torch.ones(3, 1) + torch.ones(2)).shape
        >>> verdict = check("outer-sum", (3, 2))
        outer-sum: correct.
    """

    def register(experiment: Experiment) -> Experiment:
        @exercise(name, hint=hint)
        def checker(answer: object) -> None:
            same("Your prediction", plain(answer), plain(experiment()))

        return experiment

    return register


def names() -> list[str]:
    """The names of all exercises: the course's, and any that have been registered since."""
    _load_chapters("")
    return sorted(_exercises)


def _load_chapters(number: str) -> None:
    """Import the checkers of the notebooks whose number starts so."""
    for prefix, module in _MODULES.items():
        if prefix.startswith(number):
            importlib.import_module(f"minigrad.exercises.{module}")
