"""A chapter's cells, which share their names, and which of them a Run has to run first."""

import ast
import itertools
from typing import Any, NamedTuple

import minigrad as torch
from minigrad.exercises import checking

from .outputs import Outputs, Send
from .running import execute, new_names, reported


class Cell(NamedTuple):
    key: str
    source: str
    edited: bool = False
    solution: bool = False


class _Run(NamedTuple):
    cell: Cell
    touched: set[str]  # the names that it bound, or whose values it changed


verdicts: list[checking.Verdict] = []  # what `check` has found in the cell that is running
_numbers = itertools.count(1)


class Chapter:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._start_over()

    def _start_over(self) -> None:
        self._names = new_names()
        self._history: list[_Run] = []
        self._spoiled: set[str] = set()  # names last touched by cells that are not in the history

    def run(self, cells: list[Cell]) -> None:
        """Run the last cell, after those above it that are not up to date.

        Solutions would overwrite the reader's answers, so they run only for another solution.
        """
        target = cells[-1]
        cells = [cell for cell in cells if target.solution or not cell.solution]
        self._go_back(cells)
        due = cells[len(self._history) :]
        for done, cell in enumerate(due):
            # Above the first edit, the page already has the right outputs.
            shown = cell is target or any(above.edited for above in cells[: len(self._history) + 1])
            self._send({"type": "cell", "key": cell.key, "done": done, "of": len(due) - 1})
            self._run_one(cell, shown, counts=not target.solution)

    def _go_back(self, cells: list[Cell]) -> None:
        """Cut the history where it parts from `cells`. Start over if what is cut left traces."""
        kept = 0
        for run, cell in zip(self._history, cells[:-1]):
            if (run.cell.key, run.cell.source) != (cell.key, cell.source):
                break
            kept += 1
        for run in self._history[kept:]:
            if run.cell.key != cells[-1].key:  # a cell run twice sees its own work, as in Jupyter
                self._spoiled |= run.touched
        del self._history[kept:]
        spoiled = set(self._spoiled)
        for cell in cells[kept:]:
            needed, bound = _names_in(cell.source)
            if needed & spoiled:
                return self._start_over()
            spoiled -= bound

    def _run_one(self, cell: Cell, shown: bool, counts: bool) -> None:
        held: list[dict[str, Any]] = []
        number = next(_numbers)
        before = {name: _state(value) for name, value in self._names.items()}
        verdicts.clear()
        with reported(Outputs(self._send if shown else held.append, number)) as errors:
            if shown:
                self._send({"type": "output", "from": 0, "blocks": []})
            execute(cell.source, f"Cell In[{number}]", self._names)
        if errors:
            for message in [*held, {"type": "failed"}]:
                self._send(message)
        for name in {verdict.name for verdict in verdicts if verdict and counts}:
            self._send({"type": "solved", "name": name})

        bound = _names_in(cell.source)[1]
        changed = {name for name, value in self._names.items() if _state(value) != before.get(name)}
        changed |= before.keys() - self._names.keys()
        self._spoiled -= bound
        self._history.append(_Run(cell, bound | changed))


def _state(value: object) -> object:
    """Something that differs after most changes to the value in place."""
    if isinstance(value, torch.Tensor):
        freed = value._edge is not None and value._edge.node.freed_at is not None
        return value._counter.version, value._requires_grad, freed, _state(value._grad)
    if isinstance(value, torch.nn.Module):
        return [_state(parameter) for parameter in value.parameters()]
    if isinstance(value, type):
        return [id(member) for member in vars(value).values()]
    return len(value) if isinstance(value, list | dict | set) else None


def _names_in(source: str) -> tuple[set[str], set[str]]:
    """The global names that the code needs from before it, and those that it binds."""
    needed: set[str] = set()
    bound: set[str] = set()

    def visit(node: ast.AST, known: set[str]) -> None:
        match node:
            case ast.Name(name, ast.Store()):
                known.add(name)
            case ast.Name(name) | ast.AugAssign(ast.Name(name)) if name not in known:
                needed.add(name)
            case ast.alias(name, asname):
                known.add(asname or name.partition(".")[0])
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.arg(name):
                known.add(name)
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda | ast.GeneratorExp):
            known = set(known)  # it has names of its own
        # In the order in which Python takes them: a value before its target.
        first = [getattr(node, "value", None), *getattr(node, "generators", [])]
        for child in sorted(ast.iter_child_nodes(node), key=lambda child: child not in first):
            visit(child, known)

    try:
        visit(ast.parse(source), bound)
    except (SyntaxError, ValueError, RecursionError):
        pass  # running it will say so
    return needed, bound
