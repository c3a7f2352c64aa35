"""Each checker rejects the typical mistakes, which its namesake here lists in WRONG."""

import importlib

import pytest

from minigrad.exercises import check
from minigrad.exercises.checking import _MODULES
from tests.exercises.course import course_exercises


@pytest.mark.parametrize(("number", "module"), _MODULES.items())
def test_wrong_answers_are_rejected(number, module):
    wrong = importlib.import_module(f"tests.exercises.{module}").WRONG
    assert set(wrong) == {name for name in course_exercises() if name.startswith(f"{number}-")}
    for name, answers in wrong.items():
        assert isinstance(answers, list) and answers, f"{name} needs a list of wrong answers"
        for position, answer in enumerate(answers):
            assert check(name, answer).status == "wrong", f"{name}, wrong answer {position}"


def test_every_exercise_is_named_for_its_chapter():
    assert all(name.partition("-")[0] in _MODULES for name in course_exercises())
