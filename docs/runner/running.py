"""Running a piece of the reader's code: showing its values, and reporting how it failed."""

import ast
import asyncio
import builtins
import linecache
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import ModuleType

from minigrad.compat.cells import Shell
from minigrad.compat.showing import pretty
from minigrad.core.advanced.quoting import is_ours

from . import outputs
from .integers import Widening

_PACKAGES = (
    "The page has only minigrad, NumPy, tqdm, scikit-learn's load_digits and most of Python's own "
    "modules. To use more, install minigrad on your computer."
)
_PLUMBING = (os.path.dirname(__file__), os.path.dirname(asyncio.__file__), ast.__file__, "<frozen")
_STDOUT, _STDERR = outputs.Stream("text"), outputs.Stream("message")


class PageShell(Shell):
    """Runs cells in an empty `__main__`, as a desktop would, or says what the page lacks."""

    def __init__(self) -> None:
        main = sys.modules["__main__"] = ModuleType("__main__")
        vars(main).update(__builtins__=builtins)
        super().__init__(vars(main), show)
        self._uses_numpy = False
        vars(sys.modules["IPython.display"])["display"] = self.display

    def execute(self, tree: ast.Module | ast.Expression, file: str) -> object:
        self._uses_numpy |= any("numpy" in line for line in linecache.getlines(file))
        try:
            return super().execute(Widening().visit(tree) if self._uses_numpy else tree, file)
        except ModuleNotFoundError as error:
            if error.name and not error.name.startswith("torch"):
                error.add_note(_PACKAGES)
            raise
        except RecursionError as error:
            error.add_note(f"In the page, calls can go {sys.getrecursionlimit()} deep.")
            raise


def show(value: object) -> None:
    """As Jupyter would: as a listing, as a picture, or as text."""
    source = sys.modules.get("minigrad.exercises.source")
    draw = getattr(type(value), "_repr_html_", None)  # a class is not drawn as its instances are
    if source and isinstance(value, source.Listing):
        outputs.current.show("source", repr(value))
    elif draw and isinstance(html := draw(value), str):
        outputs.current.show("picture", html)
    else:
        outputs.current.write("text", f"{pretty(value)}\n")


@contextmanager
def reported(shown: outputs.Outputs) -> Iterator[list[str]]:
    """Send what the block prints to `shown`. Its error goes there too, and into the list."""
    outputs.current = shown
    errors: list[str] = []
    with redirect_stdout(_STDOUT), redirect_stderr(_STDERR):
        try:
            yield errors
        except BaseException as error:
            if not (isinstance(error, SystemExit) and not error.code):
                errors.append(_describe(error))
    shown.finish("".join(errors))


def _describe(error: BaseException) -> str:
    """Python's traceback, with none of our own frames."""
    report = traceback.TracebackException.from_exception(error)
    chain = [report]
    for link in chain:  # which grows as we go
        frames = [frame for frame in link.stack if not is_ours(frame.filename)]
        link.stack[:] = [frame for frame in frames if not frame.filename.startswith(_PLUMBING)]
        chain += filter(None, [link.__cause__, link.__context__])
    return "".join(report.format())
