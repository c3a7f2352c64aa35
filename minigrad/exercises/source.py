"""Quote source code as it is now, so that a chapter cannot fall behind the package."""

import ast
import inspect
import textwrap
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True, repr=False)
class Listing:
    """Code that shows as highlighted Markdown in a notebook, and as text elsewhere."""

    origin: str
    code: str

    def __repr__(self) -> str:
        return f"# {self.origin}\n{self.code}"

    def _repr_markdown_(self) -> str:
        return f"````python\n{self!r}\n````"


def show_source(
    obj: Any, *, docstring: bool = True, start: str | None = None, end: str | None = None
) -> Listing:
    """The source of a function, class, property or module. Make it the last line of a cell.

    Args:
        obj: What to show.
        docstring: False leaves out the docstrings, those of methods too.
        start: Begin at the first line that contains this text.
        end: Stop after the first line, from there on, that contains this text.

    Warns:
        UserWarning: If `start` or `end` is not in the source, as when a notebook is older than
            the package. All of `obj` is shown then.
    """
    obj = inspect.unwrap(getattr(obj, "fget", obj))  # a property's getter, less any decorator
    origin = _origin(obj)
    lines = inspect.getsource(obj).splitlines()
    if not docstring:
        lines = _without_docstrings(lines)
    try:
        first = 0 if start is None else _find(start, lines, 0)
        last = len(lines) if end is None else _find(end, lines, first)
        lines = lines[first : last + 1]
    except LookupError as missing:
        # The site's build and the tests make an error of a warning that begins with these words.
        warnings.warn(
            f"show_source found no line with {missing.args[0]!r} in {origin}, so it shows the "
            "whole. The source may have changed since this cell was written.",
            stacklevel=2,
        )
    return Listing(origin, textwrap.dedent("\n".join(lines)).strip("\n"))


def _origin(obj: Any) -> str:
    """Where `obj` is defined, as a path that starts at its package."""
    module = inspect.getmodule(obj)
    if module is None or module.__name__ == "__main__" or not module.__file__:
        return str(getattr(obj, "__qualname__", "__main__"))
    path = Path(module.__file__)
    depth = module.__name__.count(".") + (2 if path.stem == "__init__" else 1)
    file = "/".join(path.parts[-depth:])
    return file if obj is module else f"{file}: {obj.__qualname__}"


def _find(text: str, lines: list[str], first: int) -> int:
    for number in range(first, len(lines)):
        if text in lines[number]:
            return number
    raise LookupError(text)


def _without_docstrings(lines: list[str]) -> list[str]:
    dropped: set[int] = set()
    for node in ast.walk(ast.parse(textwrap.dedent("\n".join(lines)))):
        if not isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            continue
        if ast.get_docstring(node) is not None and len(node.body) > 1:
            first, last = node.body[0].lineno, node.body[0].end_lineno or 0
            dropped.update(range(first - 1, last))
            if not lines[last].strip():
                dropped.add(last)
    return [line for number, line in enumerate(lines) if number not in dropped]
