"""Which cells a Run runs first, and the keys under which edits are kept. No browser is needed."""

import sys

import pytest

from docs.hooks.in_page.chapter import Cell, Chapter
from tests.notebooks import ROOT


@pytest.fixture
def run(monkeypatch):
    """Runs the last of some cells. Returns the positions of those that ran, and the last text."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    messages = []
    chapter = Chapter(messages.append)

    def run(*sources):
        messages.clear()
        cells = [Cell(str(n), s, solution="# solution" in s) for n, s in enumerate(sources)]
        chapter.run(cells)
        ran = [int(message["key"]) for message in messages if message["type"] == "cell"]
        texts = [block.body for message in messages for block in message.get("blocks", [])]
        return ran, texts[-1] if texts else ""

    return run


def test_only_the_cells_that_are_not_up_to_date_run(run):
    assert run("a = 1", "b = a + 1", "b") == ([0, 1, 2], "2")
    assert run("a = 1", "b = a + 1", "b * 2") == ([2], "4")
    assert run("a = 1", "b = a + 5", "b") == ([1, 2], "6")
    assert run("a = 1", "b = a + 5") == ([1], "")


@pytest.mark.parametrize("later", ["x = 0", "x += 1", "x.add_(1)", "x[0] = 5", "del x"])
def test_a_cell_does_not_see_the_work_of_cells_below_it(run, later):
    cells = ["import minigrad as torch\nx = torch.ones(1)", "print(x)", later]
    run(*cells)
    assert run(*cells[:2]) == ([0, 1], "tensor([1.])")


def test_a_later_backward_does_not_spoil_an_earlier_one(run):
    cells = ["import minigrad as torch\nx = torch.ones((), requires_grad=True)\ny = x * x"]
    cells += ["torch.autograd.grad(y, x, retain_graph=True)", "torch.autograd.grad(y, x)"]
    run(*cells)
    assert run(*cells[:2]) == ([0, 1], "(tensor(2.),)")


def test_a_solution_runs_only_for_a_solution(run):
    cells = ["answer = 1", "answer = 2  # solution", "answer", "answer  # solution"]
    assert run(*cells[:3]) == ([0, 2], "1")
    assert run(*cells) == ([1, 2, 3], "2")
    assert run(*cells[:3]) == ([0, 2], "1")


def test_a_failure_above_does_not_block_a_cell(run):
    assert run("a = 1", "def (", "a") == ([0, 1, 2], "1")


def test_no_key_passes_to_another_cell(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs" / "hooks")
    from cells import keys

    def cell(source, *tags):
        return {"cell_type": "code", "source": source, "metadata": {"tags": tags}}

    one, twin, stub = cell("a = 1"), cell("x.grad"), cell("check('06-a', ...)", "exercise")
    before = keys([one, twin, twin, stub])
    after = keys([cell("new"), twin, one, twin, twin, cell("check('06-a', 0)", "exercise")])
    assert len(set(before)) == 4 and len(set(after)) == 6
    assert set(before) & set(after) == {before[0], before[3]} == {after[2], after[5]}
