"""Files: what `save` and `load` take, and the two ways in which `load` refuses one."""

import io
import os
from typing import IO

File = str | os.PathLike[str] | IO[bytes]


class Refused(Exception):
    """Why a file cannot be loaded. `load` adds the file's name."""


class Forbidden(Refused):
    """The file may be sound, but it asks for something that is not on the list."""


def check_binary(f: object, method: str) -> None:
    if not hasattr(f, method) or isinstance(f, io.TextIOBase):
        raise TypeError(f"Expected a path or a file in binary mode, but got {type(f).__name__}.")


def name_of(f: File) -> str:
    name = os.fspath(f) if isinstance(f, str | os.PathLike) else getattr(f, "name", None)
    return repr(name) if isinstance(name, str) else f"this {type(f).__name__}"
