"""Running a piece of the reader's code, and reporting how it failed."""

import ast
import builtins
import linecache
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import ModuleType
from typing import Any

import minigrad as torch
from minigrad.compat.notebooks import _parse

from . import outputs
from .displaying import display

_PACKAGES = (os.path.dirname(__file__), os.path.dirname(torch.__file__), ast.__file__)
_STDOUT, _STDERR = outputs.Stream("text"), outputs.Stream("message")


def new_names() -> dict[str, Any]:
    """An empty `__main__`, with minigrad's switches as they are at the start."""
    torch.set_grad_enabled(True)
    torch.set_default_dtype(torch.float32)
    torch.set_printoptions(profile="default")
    torch.autograd.set_detect_anomaly(False)
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__builtins__=builtins, display=display)
    return vars(main)


def parse(source: str, file: str) -> ast.Module:
    """Magics are skipped with a note, as `python -m minigrad` skips them."""
    lines = [line + "\n" for line in source.split("\n")]
    linecache.cache[file] = len(source), None, lines, file  # for errors to quote
    return ast.Module(_parse(list(lines), file), [])


def execute(source: str, file: str, names: dict[str, Any]) -> None:
    """As in Jupyter, the value of an expression at the end is shown."""
    module = parse(source, file)
    last = module.body[-1] if module.body else None
    if not isinstance(last, ast.Expr) or source.rstrip().endswith(";"):
        return exec(compile(module, file, "exec"), names)
    exec(compile(ast.Module(module.body[:-1], []), file, "exec"), names)
    value = eval(compile(ast.Expression(last.value), file, "eval"), names)
    if value is not None:
        display(value)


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
    if isinstance(error, ModuleNotFoundError) and not str(error.name).startswith("torch"):
        error.add_note("In the page there are minigrad, NumPy, tqdm and Python's own modules.")
    if isinstance(error, RecursionError):
        error.add_note(f"In the page, calls can go {sys.getrecursionlimit()} deep.")
    report = traceback.TracebackException.from_exception(error)
    chain = [report]
    for link in chain:  # which grows as we go
        frames = [frame for frame in link.stack if not frame.filename.startswith(_PACKAGES)]
        link.stack[:] = [frame for frame in frames if not frame.filename.startswith("<frozen")]
        chain += filter(None, [link.__cause__, link.__context__])
    return "".join(report.format())
