"""`diagnose` finds the mistake in each broken program, and none in the others."""

import re
from pathlib import Path

import pytest

from minigrad import debug
from minigrad.core import Node
from tests.debug.programs import BROKEN, FOLDER, PROGRAMS, run


@pytest.mark.parametrize("program", BROKEN, ids=lambda program: program.name)
def test_finds_the_mistake_and_nothing_else(program):
    outcome = run(program.source())
    assert len(outcome.diagnosis.findings) == 1, outcome
    (finding,) = outcome.diagnosis.findings
    assert finding.line in program.blamed, finding
    text = f"{finding.kind} {finding.observed} {finding.why} {finding.fix}"
    assert re.search(program.says, text, re.I), finding
    assert outcome[:2] == run(program.source(), watched=False)[:2]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_leaves_a_sound_program_alone(program):
    outcome = run(program.source(mended=True))
    assert outcome.error is None
    assert not outcome.diagnosis.findings, outcome.diagnosis
    if not program.says:
        assert outcome.printed == run(program.source(), watched=False).printed


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_leaves_a_sound_loop_alone_that_has_run_before(program):
    diagnosis = run(program.source(mended=True), again=True).diagnosis
    assert not diagnosis.findings, diagnosis


# Of the whole scripts, all but one whose mistake is over and done with before any loop.
WHOLE = [x for x in BROKEN if (FOLDER / "broken" / f"{x.name}.txt").exists()]
WHOLE = [x for x in WHOLE if x.name != "nothing_loaded"]


@pytest.mark.parametrize("program", WHOLE, ids=lambda program: program.name)
def test_finds_the_mistake_in_a_loop_that_has_run_before(program):
    diagnosis = run(program.source(), again=True).diagnosis
    assert any(re.search(program.says, str(x), re.I) for x in diagnosis.findings), diagnosis
    assert len(diagnosis.findings) <= 2, diagnosis


def test_each_op_that_a_check_names_exists():
    """A check that named an op by a name which it has lost would just fall silent."""
    kinds = [Node]
    for kind in kinds:
        kinds += kind.__subclasses__()
    files = Path(debug.__file__).with_name("_mistakes").glob("*.py")
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    names = set(re.findall(r'"([A-Z][A-Za-z]+|[A-Z][a-z]+L1)"', source))
    other_words = {"Backward", "Module", "NaN", "Parameter"}
    assert len(names) > 50
    assert names - other_words - {kind.__name__ for kind in kinds} == set()
