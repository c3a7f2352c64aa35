"""The build is a test: it fails when the package or a page is broken. Each case uses a copy."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from tests.site.building import build, copy_project, only_notebook

COPYING_DETACH = """
_detach = Tensor.detach
Tensor.detach = lambda self: _detach(self.clone())
"""


@pytest.fixture
def copy(tmp_path):
    return copy_project(tmp_path)


def test_when_detach_copies(copy):
    before = build(copy, only="06")
    assert before.returncode == 0, before.stdout
    with open(copy / "minigrad" / "__init__.py", "a", encoding="utf-8") as file:
        file.write(COPYING_DETACH)
    after = build(copy, only="06")
    assert after.returncode != 0
    assert "06-clone-detach-data.ipynb: An error occurred while executing" in after.stdout


def test_when_a_cell_takes_too_long(copy):
    with open(copy / "docs" / "hooks" / "execution.py", "a", encoding="utf-8") as file:
        file.write("SECONDS_PER_CELL = 1\n")
    only_notebook(copy, new_code_cell("import time; time.sleep(60)"))
    result = build(copy, only="trial")
    assert result.returncode != 0
    assert "timed out" in result.stdout


def test_when_a_solution_is_wrong(copy):
    code = "from minigrad.exercises import check\nassert check('06-predict-grad', [0, 0, 0])"
    text = f"<details><summary>Solution</summary>\n\n```python\n{code}\n```\n\n</details>"
    only_notebook(copy, new_markdown_cell(text, metadata={"tags": ["solution"]}))
    result = build(copy, only="trial")
    assert result.returncode != 0
    assert "AssertionError" in result.stdout


def test_when_a_quoted_line_has_left_the_source(copy):
    code = "from minigrad.exercises import *; show_source(expect, end='no such text')"
    only_notebook(copy, new_code_cell(code))
    result = build(copy, only="trial")
    assert result.returncode != 0
    assert "UserWarning: show_source found no line" in result.stdout


def test_when_a_link_is_dead_or_a_macro_unknown(copy):
    only_notebook(copy, new_markdown_cell(r"[Gone](99-gone.ipynb) $\nosuchmacro$"))
    (copy / "docs" / "hooks" / "reference.py").write_text("")  # the slowest pages to build
    result = build(copy)
    assert result.returncode != 0
    warnings = [line for line in result.stdout.splitlines() if line.startswith("WARNING")]
    assert any("99-gone.ipynb" in line for line in warnings)
    assert any("nosuchmacro" in line for line in warnings)
