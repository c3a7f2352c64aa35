"""The engine stays small and whole, and one op's way through it stays short."""

import importlib
import inspect
import re
import sys
from pathlib import Path

import pytest

import minigrad as torch
from docs.hooks.engine_size import PACKAGE, engine_files, lines_of_code
from minigrad.debug import trace

SIZE = sum(map(lines_of_code, (PACKAGE / "core").glob("*.py")))


def test_the_engine_has_at_most_900_lines_of_code():
    assert SIZE <= 900, "to add a line, find one to take out"


def test_the_package_has_at_most_23_000_without_the_exercises():
    paths = [
        path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "exercises")
    ]
    assert sum(map(lines_of_code, paths)) <= 23_000, "to add a line, find one to take out"


def test_the_readme_gives_its_size():
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    assert abs(int(re.search(r"about (\d+) lines of code", readme)[1]) - SIZE) < 25


def test_only_code_is_counted(tmp_path):
    path = tmp_path / "sample.py"
    path.write_text('"""One.\nTwo."""\n\n# Three.\ndef f():\n    "Four."\n    return 1  # Five.\n')
    assert lines_of_code(path) == 2


def test_the_reading_order_has_every_file():
    assert sorted(engine_files()) == sorted((PACKAGE / "core").glob("*.py"))


def test_no_class_of_the_engine_has_a_base_from_elsewhere():
    modules = {f"minigrad.core.{path.stem}" for path in engine_files()[1:]}
    values = [value for name in modules for value in vars(importlib.import_module(name)).values()]
    classes = [kind for kind in values if inspect.isclass(kind) and kind.__module__ in modules]
    homes = {base.__module__ for kind in classes for base in kind.__mro__}
    assert len(classes) > 10 and {home for home in homes if "minigrad" in home} <= modules


@pytest.mark.parametrize("line", ["a * a", "a.sin()", "a[1:]", "a + b"])
def test_one_line_enters_at_most_15_files_and_45_functions(line):
    entered = set()

    def note(frame, event, _):
        code = frame.f_code
        if event == "call" and str(PACKAGE) in code.co_filename and code.co_name[0] != "<":
            entered.add(code)

    for profile in None, note:  # the first round fills the caches
        a, b = torch.ones(2, 3, requires_grad=True), torch.ones(3, requires_grad=True)
        sys.setprofile(profile)
        eval(line, {"a": a, "b": b}).sum().backward()
        sys.setprofile(None)
    assert 20 < len(entered) <= 45 and len({code.co_filename for code in entered}) <= 15


def test_a_trace_nests_its_calls():
    x = torch.ones(1)
    assert repr(trace(x.exp)).splitlines()[1:3] == [
        f"{'  exp':34}ops/pointwise/exp_log.py",
        f"{'    apply':34}core/calls.py",
    ]


def test_a_trace_keeps_a_long_name_apart_from_its_file():
    x = torch.ones(2)
    lines = repr(trace(lambda: x[1:])).splitlines()
    assert ["TensorState.untyped_storage", "core/state.py"] in map(str.split, lines)


def test_a_trace_shows_a_call_again_when_something_new_happens_in_it():
    loss = torch.ones(2, requires_grad=True).exp().sum()
    lines = [line.split()[0] for line in repr(trace(loss.backward)).splitlines()]
    assert lines.count("Op.backward") == 2 and lines.count("BackwardPass.send") == 1
