"""`diagnose` finds the mistake in each broken program, and none in the others."""

import re

import pytest

from tests.debug.programs import BROKEN, PROGRAMS, run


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
