"""Finding and quoting the reader's own line, for errors and warnings."""

import functools
import linecache
import os
import sys
import warnings
from pathlib import Path
from types import CodeType, TracebackType
from typing import TypeAlias

# A spot in the reader's program. Noting one is cheap; only an error turns it into text.
Place: TypeAlias = tuple[CodeType, int]

# For a message that cannot know the cause.
DIAGNOSE = (
    "To find the line, run the script with `python -m minigrad --diagnose`; or write "
    "`from minigrad.debug import diagnose`, and run the code inside `with diagnose():`."
)

_PACKAGE = str(Path(__file__).parents[2]) + os.sep
_PYTHONS_OWN = os.path.dirname(functools.__file__) + os.sep, "<frozen"
_CHAPTERS = {
    2: "storage and strides",
    3: "shapes and broadcasting",
    5: "the graph",
    6: "clone, detach and .data",
    7: "leaf tensors",
    8: "gradient accumulation",
    9: "in-place operations",
    10: "custom functions and NaN gradients",
    11: "Jacobians and Hessians",
    14: "training",
    15: "memory and speed",
}


@functools.cache
def is_ours(filename: str) -> bool:
    return filename.startswith(_PACKAGE)


@functools.cache
def is_library(filename: str) -> bool:
    """Ours, or other people's: that may stand between the reader's and ours, as `deepcopy` does."""
    is_installed = "site-packages" in filename or "dist-packages" in filename
    is_compiled = filename.endswith(".pyx")  # such as NumPy's random modules
    return is_ours(filename) or is_installed or is_compiled or filename.startswith(_PYTHONS_OWN)


def readers_place(skip: int = 2) -> Place:
    """The innermost call that is not minigrad's own. The first `skip` frames are known to be."""
    frame = sys._getframe(skip)
    while is_ours((code := frame.f_code).co_filename) and (caller := frame.f_back):
        frame = caller
    return code, frame.f_lasti


def quote(place: Place | None) -> str:
    """An indented line such as `train.py, line 7: y += 1`."""
    if place is None:
        return "    (at an unknown line)"
    path, line = line_of(place)
    text = linecache.getline(path, line).strip()
    return f"    {file_name(path)}, line {line}" + (f":  {text}" if text else "")


def line_of(place: Place) -> tuple[str, int]:
    """The file's path, and the line's number."""
    code, offset = place
    line = next(line for start, end, line in code.co_lines() if start <= offset < end)
    if code.co_filename.startswith("<timed ") and line and (cell := _timed_cell(code)):
        return cell, line + 1
    return code.co_filename, line or 0


def _timed_cell(code: CodeType) -> str | None:
    """`%%time` keeps no source. So find the last such cell with this code's names, and file it."""
    for number, cell in reversed(list(enumerate(_cells()))):
        if cell.startswith("%%time") and all(name in cell for name in code.co_names):
            path, (magic, _, body) = f"Cell In[{number}]", cell.partition("\n")
            linecache.cache[path] = 0, None, [magic, *body.lstrip("\n").splitlines(True)], path
            return path
    return None


def _cells() -> list[str]:
    """What a notebook has run so far, as it was typed."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell.history_manager.input_hist_raw if shell else []


def file_name(path: str) -> str:
    # A notebook's cells run from temporary files, but the reader knows them as "In[3]".
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell:
        text = "".join(linecache.getlines(path)).strip()
        for number, cell in reversed(list(enumerate(shell.history_manager.input_hist_parsed))):
            if text and cell.strip() == text:
                return f"Cell In[{number}]"
    return os.path.basename(path)


def shorten(error: BaseException) -> None:
    """Drop our own frames from a traceback, so that it ends at the reader's line.

    `python -X dev` keeps them, for whoever is looking for a fault in minigrad itself.
    """
    if sys.flags.dev_mode:
        return
    entries, entry = [], error.__traceback__
    while entry is not None:
        if not is_ours(entry.tb_frame.f_code.co_filename):
            entries.append(entry)
        entry = entry.tb_next
    for kept in reversed(entries):
        entry = TracebackType(entry, kept.tb_frame, kept.tb_lasti, kept.tb_lineno)
    error.__traceback__ = entry


def see(chapter: int) -> str:
    return f"See chapter {chapter:02}, {_CHAPTERS[chapter]}."


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn, pointing at the reader's line."""
    level, frame = 1, sys._getframe()
    while is_ours(frame.f_code.co_filename) and frame.f_back:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
