"""Every notebook is clean, runs alone, and has exercises that its solutions solve."""

import functools
import itertools
import re

import pytest

from tests.exercises.course import course_exercises
from tests.notebooks import NOTEBOOKS, ROOT, START, load, read, run

TAGS = {"minigrad", "varies", "exercise", "solution"}
VERDICT = re.compile(r"^(\S+): (correct|not solved yet|not right yet)\.$", re.M)

each_notebook = pytest.mark.parametrize("path", [START, *NOTEBOOKS], ids=lambda path: path.stem)


@each_notebook
def test_follows_the_conventions(path):
    notebook = load(path)
    assert notebook["metadata"]["kernelspec"]["name"] == "python3"
    assert "".join(notebook["cells"][0]["source"]).startswith("# "), "start with the title"
    for cell in notebook["cells"]:
        assert not cell.get("outputs") and not cell.get("execution_count"), "clear the outputs"
        assert set(cell["metadata"].get("tags", [])) <= TAGS
        if cell["cell_type"] == "code":
            assert "assert check(" not in "".join(cell["source"]), "Run All would run this solution"
    for cell, following in itertools.pairwise(notebook["cells"]):
        if "solution" in following["metadata"].get("tags", []):
            # In JupyterLab, Shift+Enter and then Enter opens the source of the next cell.
            assert cell["cell_type"] == "markdown", "put a cell with a comment before a solution"
    cells = read(path)
    assert "import minigrad as torch" in cells[0].source.splitlines()
    for cell in cells:
        if "solution" in cell.tags:  # so that a wrong solution fails the site's build too
            assert not re.search(r"^check\(", cell.source, re.M), "write `assert check(...)`"


@functools.cache
def _printed_by(path):
    return run(read(path))


@each_notebook
def test_runs_and_its_solutions_solve_its_exercises(path):
    cells = read(path)
    posed, solved = set(), set()
    for cell, printed in zip(cells, _printed_by(path), strict=True):
        verdicts = VERDICT.findall(printed)
        if "exercise" in cell.tags:
            assert verdicts, f"this exercise gave no verdict:\n{cell.source}"
            assert all(verdict != "correct" for _, verdict in verdicts), printed
            posed.update(name for name, _ in verdicts)
        if "solution" in cell.tags:
            assert all(verdict == "correct" for _, verdict in verdicts), printed
            solved.update(name for name, _ in verdicts)
    assert posed == solved
    assert solved == _solutions_in(path)
    if path.stem[:2].isdigit() and path != START:
        assert len(solved) >= 3, "a chapter has at least three exercises"


@each_notebook
def test_a_listing_has_the_functions_that_its_paragraph_points_to(path):
    """Otherwise, moving code into a helper leaves a chapter describing what it does not show."""
    printed = dict(zip((cell.source for cell in read(path)), _printed_by(path), strict=True))
    sources = ["".join(cell["source"]) for cell in load(path)["cells"]]
    for prose, code in itertools.pairwise(sources):
        if found := re.search(r"^# (minigrad/\S+\.py).*", printed.get(code, ""), re.M | re.S):
            listing, file = found[0], (ROOT / found[1]).read_text(encoding="utf-8")
            paragraph = prose.split("\n\n")[-1]
            named = re.findall(r"`(\w*_\w+)`", paragraph)  # our helpers, and not ops like `where`
            assert [name for name in named if f"{name}(" in file and name not in listing] == []


def _prose(path):
    cells = load(path)["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")


@each_notebook
def test_links_work_in_jupyterlab(path):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", _prose(path)):
        target = path.parent / file if file else path
        assert target.is_file()
        if anchor:  # JupyterLab takes a heading's text as it is, with hyphens for the spaces
            headings = re.findall(r"^#+ (.*)", _prose(target), re.M)
            assert anchor in [text.replace("`", "").replace(" ", "-") for text in headings]


def test_make_lab_opens_on_a_list_of_every_notebook():
    assert f"/lab/tree/tutorials/{START.name}" in (ROOT / "Makefile").read_text(encoding="utf-8")
    assert [path.name for path in NOTEBOOKS if f"]({path.name})" not in _prose(START)] == []


def _solutions_in(path):
    sources = "\n".join(cell.source for cell in read(path) if "solution" in cell.tags)
    return set(re.findall(r'assert check\(\s*"([^"]+)"', sources))


def test_every_exercise_has_a_solution():
    solved = set().union(*map(_solutions_in, NOTEBOOKS))
    assert course_exercises() == solved


@pytest.mark.parametrize(
    "path", [p for p in NOTEBOOKS if p.stem[:2].isdigit()], ids=lambda p: p.stem
)
def test_a_chapter_ends_with_what_to_read_and_to_practise(path):
    number, (_, _, end) = int(path.stem[:2]), _prose(path).partition("## Read next")
    assert end.count("](https:") in (2, 3)
    assert (f"practice(chapter={number}, " in read(path)[-1].source) == (2 <= number <= 9)


def test_the_project_starts_from_the_engine_of_chapter_13():
    chapter = "\n".join(cell.source for cell in read(ROOT / "tutorials/13-build-an-engine.ipynb"))
    _, given, _, steps, *_ = read(ROOT / "tutorials/project.ipynb")
    parts = f"{given.source}\n\n\n{steps.source}".split("\n\n\n")[:-1]
    assert len(parts) > 20 and [part for part in parts if part not in chapter] == []


def test_chapter_13_prints_an_engine_that_passes_in_the_project():
    printed = run(read(ROOT / "tutorials/13-build-an-engine.ipynb"))[-1]
    imports, given, stub, *_ = read(ROOT / "tutorials/project.ipynb")
    pasted = stub._replace(source=stub.source.replace("# Paste your steps here.", printed))
    assert run([imports, given, pasted])[-1] == "18-engine: correct."
