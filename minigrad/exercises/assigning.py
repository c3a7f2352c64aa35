"""What a teacher's master and the students' copy of it call: `assignment` and `sealed`."""

import inspect
import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from minigrad.backend import dtype
from minigrad.exercises.checking import Sealed, Unsolved, exercise
from minigrad.exercises.judging import plain, require

LETTER = "a letter"  # the form of an answer in an exam


class Plan(NamedTuple):
    points: Mapping[str, float]
    unsealed: Collection[str]


plans: list[Plan] = []  # the calls of `assignment`, for whoever is reading a master


def assignment(points: Mapping[str, float], *, unsealed: Collection[str] = ()) -> None:
    """Say, in a master notebook, what each exercise is worth and which are open.

    Args:
        points: By the name of an exercise. One that is left out is worth one point.
        unsealed: Those of your own exercises that give students feedback. Their checkers go into
            the students' copy. The rest of yours are sealed, and the course's are always open.

    Examples:
        >>> from minigrad.exercises import assignment
        >>> assignment({"06-silent-write": 2, "halve-gradient": 3}, unsealed=["halve-gradient"])
    """
    for name, worth in points.items():
        if not isinstance(worth, int | float) or not 0 <= worth < math.inf:
            raise ValueError(f"the points of {name!r} must be a number from 0 up, not {worth!r}")
    plans.append(Plan(dict(points), [unsealed] if isinstance(unsealed, str) else list(unsealed)))


def sealed(name: str, form: str | None = None) -> None:
    """Register an exercise of which `check` says only whether the answer has this form.

    `python -m minigrad.exercises assign` writes these calls into the students' copy. It takes the
    form from the stub that they are given, so the form tells nothing about the answer.

    Examples:
        >>> from minigrad.exercises import check, sealed
        >>> sealed("two-slopes", "a list")
        >>> verdict = check("two-slopes", [1, 2])
        two-slopes: well formed. Your teacher will mark it.
    """

    @exercise(name, hint="This exercise is sealed: only the form of your answer is checked here.")
    def checker(answer: Any) -> None:
        if inspect.isfunction(answer) and answer.__code__.co_names == ("NotImplementedError",):
            raise Unsolved("It still raises NotImplementedError.")
        if form == LETTER:
            expected = 'one of "a", "b", "c" and "d", in quotes'
            require(letter(answer), "The answer", expected=expected, got=repr(answer))
        elif form is None:
            expected = "a value, such as a number, a list or None"
            require(_is_value(answer), "The answer", expected=expected, got=repr(answer))
        else:
            found = form_of(answer)
            require(found == form, "The answer", expected=form, got=found or repr(answer))
        raise Sealed


def form_of(answer: object) -> str | None:
    """In the words that a students' copy stores. A bare `...` asks for no form."""
    answer = plain(answer)
    if isinstance(answer, dict):
        return f"a dict with the keys {', '.join(sorted(map(repr, answer)))}"
    if isinstance(answer, list | tuple):
        return "a list"
    if isinstance(answer, type):
        return "a class"
    return "a function" if callable(answer) else None


def letter(answer: object) -> str | None:
    """The choice that "b", "B" or " b) " means."""
    bare = answer.strip(" ().").lower() if isinstance(answer, str) else None
    return bare if bare in ("a", "b", "c", "d") else None


def _is_value(answer: object) -> bool:
    kinds = int, float, complex, str, list, tuple, dict, set, dtype, type(None)
    return isinstance(plain(answer), kinds)
