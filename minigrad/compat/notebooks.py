"""Notebooks: running the code cells of an `.ipynb` file in order, without Jupyter."""

import __future__

import ast
import json
import linecache
import os
import re
import sys
import traceback
from types import CodeType
from typing import Any, NamedTuple

# These only time or hide the code that comes with them, so that code can run without them.
_WRAPPERS = ("%time", "%%time", "%%capture")


class Cell(NamedTuple):
    source: str
    may_fail: bool


def read_cells(data: bytes) -> list[Cell]:
    """The code cells. Raises ValueError, saying why, if this is not a Python notebook."""
    try:
        notebook = json.loads(data)
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        cells = [
            Cell(
                "".join(cell["source"]),
                "raises-exception" in cell.get("metadata", {}).get("tags", ()),
            )
            for cell in notebook["cells"]
            if cell["cell_type"] == "code"
        ]
    except ValueError as error:
        raise ValueError(
            f"it is not JSON ({error}). If it came from a web page, download the raw file"
        ) from None
    except (AttributeError, KeyError, TypeError):
        raise ValueError("it has no cells in today's format. Save it again from Jupyter") from None
    if not str(language).lower().startswith("python"):
        raise ValueError(f"its language is {language}, not Python")
    return cells


def run_cells(cells: list[Cell], path: str, names: dict[str, Any]) -> None:
    """Run them with `names` as their globals. Cell 3 is the one that Run All would number 3."""
    names["display"], compiler = _display, _Compiler()
    for number, cell in enumerate(cells, start=1):
        file = f"{path}, cell {number}"
        lines = [line + "\n" for line in re.split(r"\r\n?|\n", cell.source)]
        first = next((line for line in lines if line.strip()), "")
        lines = [line.removeprefix(_indent(first)) for line in lines]  # as Jupyter forgives it
        linecache.cache[file] = len(cell.source), None, lines, file  # for errors to quote
        try:
            code = list(lines)
            steps = _parse(code, file)
            shown = [steps.pop()] if steps and _is_shown(steps[-1], code) else []
            exec(compiler(ast.Module(steps, []), file, "exec"), names)
            exec(compiler(ast.Interactive(shown), file, "single"), names)
        except Exception as error:
            if not cell.may_fail:
                raise
            print("".join(traceback.format_exception_only(error)), end="")


def _display(*objects: object) -> None:
    for obj in objects:
        print(repr(obj))


def _is_shown(last: ast.stmt, lines: list[str]) -> bool:
    """As in Jupyter, the value of an expression at the end is shown, unless a semicolon follows."""
    rest = lines[(last.end_lineno or 1) - 1].encode()[last.end_col_offset :]
    return isinstance(last, ast.Expr) and not rest.lstrip().startswith(b";")


class _Compiler:
    """`compile`, for which a cell's `from __future__` imports hold in the later cells too."""

    flags = 0

    def __call__(self, tree: ast.Module | ast.Interactive, file: str, mode: str) -> CodeType:
        code: CodeType = compile(tree, file, mode, self.flags)
        self.flags |= code.co_flags & __future__.annotations.compiler_flag
        return code


def _parse(lines: list[str], file: str) -> list[ast.stmt]:
    """Only a line that Python rejects is taken for a magic: `% 2` may go on from the line above."""
    if "".join(lines).lstrip().startswith("%%"):  # the rest may not be Python at all
        _remove_magic(lines, next(i for i, line in enumerate(lines) if line.strip()), file)
    while True:
        try:
            return ast.parse("".join(lines), file).body
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            if re.match(r"\s*(%[a-zA-Z]|!(?!=)|\?)|\s*[\w.]+\?+\s*$", lines[index]):
                _remove_magic(lines, index, file)
                continue
            if re.match(r"[\w\s,]+=\s*[%!]", lines[index]):
                error.add_note("The value of a magic or a shell command needs Jupyter.")
            raise


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _remove_magic(lines: list[str], index: int, file: str) -> None:
    """Change the lines, but not their number."""
    line = lines[index]
    indent, (magic, _, rest) = _indent(line), line.strip().partition(" ")
    if magic in _WRAPPERS:
        outcome = f"ran the code without {magic}"
        lines[index] = f"{indent}{rest if magic == '%time' and rest else 'pass'}\n"
    elif magic.startswith("%%"):
        outcome = f"skipped the whole {magic} cell"
        lines[:] = ["\n"] * len(lines)
    else:
        outcome = f"skipped `{line.strip()}`"
        end = index
        while lines[end].rstrip().endswith("\\") and end + 1 < len(lines):
            end += 1
        lines[index : end + 1] = [f"{indent}pass\n"] + ["\n"] * (end - index)
    sys.stdout.flush()
    print(
        f"minigrad: {os.path.basename(file)}, line {index + 1}: {outcome}. "
        "Magics and shell commands need Jupyter.",
        file=sys.stderr,
    )
