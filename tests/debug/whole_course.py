"""No false alarm on the chapters' solutions or on the examples.

These take a while, so they run only when named: `pytest tests/debug/whole_course.py`.
"""

import os
import subprocess
import sys

import pytest

from tests.notebooks import NOTEBOOKS, ROOT, Cell, read, run

WATCHED = """with torch.debug.diagnose(show=False) as _diagnosis:
    exec({source!r})
assert not _diagnosis.findings and "fault" not in str(_diagnosis), _diagnosis
print("watched")"""


def has_solutions(path):
    return any("solution" in cell.tags for cell in read(path))


@pytest.mark.parametrize("path", [*filter(has_solutions, NOTEBOOKS)], ids=lambda path: path.stem)
def test_the_solutions(path):
    cells = [
        Cell(WATCHED.format(source=cell.source)) if "solution" in cell.tags else cell
        for cell in read(path)
    ]
    assert any(printed.endswith("watched") for printed in run(cells))


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_the_examples(path, tmp_path):
    command = [sys.executable, "-m", "minigrad", "--diagnose", path]
    env = os.environ | {"PYTHONPATH": str(ROOT), "MPLBACKEND": "agg"}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "found no mistake" in done.stderr, done.stderr
    assert "fault" not in done.stderr
