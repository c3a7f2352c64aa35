"""The engine stays small enough to read, and one op's way through it stays short."""

import re
import sys
from pathlib import Path

import pytest

import minigrad as torch
from minigrad.debug._engine import PACKAGE, engine_files, lines_of_code, trace

SIZE = sum(map(lines_of_code, (PACKAGE / "core").glob("*.py")))


def test_the_engine_has_at_most_900_lines_of_code():
    assert SIZE <= 900, "to add a line, find one to take out"


def test_the_readme_gives_its_size():
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    assert abs(int(re.search(r"about (\d+) lines of code", readme)[1]) - SIZE) < 25


def test_only_code_is_counted(tmp_path):
    path = tmp_path / "sample.py"
    path.write_text('"""One.\nTwo."""\n\n# Three.\ndef f():\n    "Four."\n    return 1  # Five.\n')
    assert lines_of_code(path) == 2


def test_the_reading_order_has_every_file():
    assert sorted(engine_files()) == sorted((PACKAGE / "core").glob("*.py"))


@pytest.mark.parametrize("passes_before", [0, 1])
def test_one_line_enters_at_most_14_files_and_50_functions(passes_before):
    a, b = torch.ones(3, requires_grad=True), torch.ones(3, requires_grad=True)
    trace(lambda: (torch.ones(1, requires_grad=True) * 2).backward())  # fills the caches
    for _ in range(passes_before):
        (a * b).sum().backward()
    entered = set()
    sys.setprofile(lambda frame, event, _: event == "call" and entered.add(frame.f_code))
    (a * b).sum().backward()
    sys.setprofile(None)
    assert len(entered) <= 50 and len({code.co_filename for code in entered}) <= 14
    assert {"Mul.d_input", "OpNode.on_arrays"} <= {code.co_qualname for code in entered}


def test_a_trace_nests_its_calls():
    x = torch.ones(1)
    assert repr(trace(x.exp)).splitlines()[1:3] == [
        f"{'  exp':34}ops/pointwise/exp_log.py",
        f"{'    apply':34}core/apply.py",
    ]


def test_a_trace_shows_a_call_again_when_something_new_happens_in_it():
    loss = torch.ones(2, requires_grad=True).exp().sum()
    lines = [line.split()[0] for line in repr(trace(loss.backward)).splitlines()]
    place = lines.index("Exp.d_input")
    assert lines[place - 3 : place] == ["OpNode.backward", "OpNode.on_arrays", "Saved.check"]
    assert lines.count("BackwardPass.send") == 1
