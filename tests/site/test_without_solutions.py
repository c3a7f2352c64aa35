"""Run All goes from the top of a notebook to the bottom, and solves nothing for the reader."""

import pytest

from tests.notebooks import NOTEBOOKS, code_cells, load, read, run

WITH_SOLUTIONS = [path for path in NOTEBOOKS if any("solution" in c.tags for c in read(path))]


@pytest.mark.parametrize("path", WITH_SOLUTIONS, ids=lambda path: path.stem)
def test_runs_and_nothing_is_solved(path):
    printed = "\n".join(run(code_cells(load(path))))
    assert " yet." in printed
    assert ": correct." not in printed
