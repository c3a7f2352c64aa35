"""The list of exercises, and `check`, which runs one exercise's checker on an answer."""

import difflib
import importlib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, TypeVar

from minigrad.core import enable_grad
from minigrad.exercises._predictions import OFFER, compare
from minigrad.exercises._raised import describe
from minigrad.exercises.judging import Miss, plain
from minigrad.random import get_rng_state, set_rng_state
from minigrad.utils._nested import flatten

Checker = TypeVar("Checker", bound=Callable[[Any], None])
Experiment = TypeVar("Experiment", bound=Callable[[], object])


class _Exercise(NamedTuple):
    checker: Callable[[Any], None]
    hint: str
    experiment: Callable[[], object] | None = None  # gives the answer to a prediction
    mistakes: Sequence[tuple[object, str]] = ()


_exercises: dict[str, _Exercise] = {}
# The module with the checkers of the course's exercises, by the number that starts their names.
_MODULES = {f"{n:02}": f"chapter{n:02}" for n in range(1, 17)} | {
    "17": "broken_scripts",
    "18": "project",
}


@dataclass(frozen=True)
class Verdict:
    """What `check` found. It is truthy only when `status` is "correct".

    The status "sealed" is that of a well formed answer which only a teacher can judge.
    """

    name: str
    status: Literal["correct", "wrong", "unsolved", "sealed"]
    message: str

    def __bool__(self) -> bool:
        return self.status == "correct"

    def _ipython_display_(self) -> None:
        """Show nothing as a cell's result: `check` has already printed the message."""


class Blocked(Exception):
    """From a checker: the answer builds on an earlier exercise, which has this verdict."""

    def __init__(self, earlier: Verdict) -> None:
        self.earlier = earlier


class Unsolved(Exception):
    """From a checker: the reader has not written this yet, as the message says."""


class Sealed(Exception):
    """From a checker: the answer is well formed, and whether it is right cannot be known here."""


def check(name: str, answer: object, *, reveal: bool = False) -> Verdict:
    """Judge an answer to an exercise, print the verdict and return it.

    An answer counts as unsolved while it holds `...` or raises a bare NotImplementedError. Any
    other error from it, or an exit, is a miss, so a notebook runs to its end. To grade, write
    `assert check(...)`.

    Args:
        name: The exercise.
        answer: A value for a prediction, and otherwise what the exercise asks you to write.
        reveal: Also print the right answer to a prediction. A miss alone does not.

    Raises:
        ValueError: If there is no exercise called `name`.

    Examples:
        >>> from minigrad.exercises import check
        >>> verdict = check("09-predict-view", [7, 0, 0])
        09-predict-view: not right yet.
        Your prediction, [7, 0, 0], is off at position 1.
        To see the answer, add reveal=True to the call of check.
        Hint: Write each element of the final y in terms of x.
    """
    _load_chapters(name[:2])
    if name not in _exercises:
        closest = difflib.get_close_matches(name, names(), n=1)
        advice = f"Did you mean {closest[0]!r}?" if closest else "`names()` lists them all."
        raise ValueError(f"there is no exercise called {name!r}. {advice}")
    verdict = judge(name, answer)
    if reveal and not verdict:
        verdict = replace(verdict, message=_revealed(verdict))
    print(verdict.message)
    return verdict


def judge(name: str, answer: object) -> Verdict:
    """What `check` finds, with nothing printed."""
    checker, hint, *_ = _exercises[name]
    unsolved = Verdict(name, "unsolved", f"{name}: not solved yet.")
    wrong = Verdict(name, "wrong", f"{name}: not right yet.")
    try:
        if any(part is ... for part in flatten(answer).values()):
            return unsolved
        with _undisturbed():
            checker(answer)
    except Blocked as blocked:
        earlier = blocked.earlier
        if earlier.status == "unsolved":
            return _adding(unsolved, f"It builds on {earlier.name}, so solve that first.")
        return _adding(wrong, "It builds on an earlier step, so mend that first.", earlier.message)
    except Unsolved as reason:
        return _adding(unsolved, str(reason))
    except Sealed:
        return Verdict(name, "sealed", f"{name}: well formed. Your teacher will mark it.")
    except (Exception, SystemExit) as error:
        if is_stub(error):
            return unsolved
        what = describe(error, getattr(checker, "__code__", None))
        return _adding(wrong, what, f"Hint: {_fitting_hint(error) or hint}")
    return Verdict(name, "correct", f"{name}: correct.")


def _fitting_hint(error: BaseException) -> str | None:
    """An exercise's own hint is about its idea, and is no help with a failure of another sort."""
    if isinstance(error, Miss):
        return error.hint
    if isinstance(error, SystemExit):
        return "An answer must return its result, and not exit."
    if isinstance(error, NameError | ImportError):
        return "Check the spelling of that name, and that the cell which defines it has run."
    if isinstance(error, TypeError) and re.search(r"\(\) (takes|missing) \d", str(error)):
        return "Check the number of arguments, and keep those that the exercise's function has."
    return None


def is_stub(error: BaseException) -> bool:
    return isinstance(error, NotImplementedError) and not error.args


def _adding(verdict: Verdict, *lines: str) -> Verdict:
    return replace(verdict, message="\n".join([verdict.message, *lines]))


def _revealed(verdict: Verdict) -> str:
    experiment = _exercises[verdict.name].experiment
    if experiment is None:
        return f"{verdict.message}\nOnly an open prediction has an answer for reveal=True to show."
    with _undisturbed():
        return verdict.message.replace(f"\n{OFFER}", "") + f"\nAnswer: {plain(experiment())!r}"


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Checking must not depend on the grad mode, nor change what later cells draw."""
    random_state = get_rng_state()
    try:
        with enable_grad():
            yield
    finally:
        set_rng_state(random_state)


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
        _exercises[name] = _Exercise(checker, hint)
        return checker

    return register


def prediction(
    name: str, *, hint: str, mistakes: Sequence[tuple[object, str]] = ()
) -> Callable[[Experiment], Experiment]:
    """Register an exercise whose answer is what the decorated function returns.

    The reader may write a list for a tensor, and a list or a tuple for a shape. A miss says
    which parts are off, and keeps the answer back.

    Args:
        name: What the reader passes to `check`.
        hint: Shown on every miss.
        mistakes: Pairs of a likely wrong answer and what to tell a reader who gives it. Where the
            answer is a dict, the wrong one need have only the keys that the mistake spoils.

    Examples:
        >>> from minigrad.exercises import check, prediction
        >>> @prediction("outer-sum", hint="Line the shapes up from the right.")
        ... def outer_sum():
        ...     return (torch.ones(3, 1) + torch.ones(2)).shape
        >>> verdict = check("outer-sum", (3, 2))
        outer-sum: correct.
    """

    def register(experiment: Experiment) -> Experiment:
        def checker(answer: object) -> None:
            compare(answer, experiment(), mistakes)

        _load_chapters(name[:2])  # as in `exercise`
        _exercises[name] = _Exercise(checker, hint, experiment, mistakes)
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
