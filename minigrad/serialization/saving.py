"""Saving: the zip that PyTorch reads, and writing it so that a failure loses nothing."""

import os
import shutil
import struct
import sys
import zipfile
from pathlib import Path
from typing import IO

from minigrad.serialization.files import File, check_binary, name_of
from minigrad.serialization.pickling import Pickled


def save(obj: object, f: File) -> None:
    """Write tensors and plain values, in nested dicts, lists and tuples, to a path or binary file.

    PyTorch's `load` reads the file too. Tensors that share memory will share it again when loaded.
    If saving to a path fails, the file that was there is left as it was. Modules and NumPy arrays
    can be saved as well, but load only with `weights_only=False`.

    >>> import io
    >>> file = io.BytesIO()
    >>> torch.save({"step": 3, "w": torch.ones(2)}, file)
    >>> torch.load(io.BytesIO(file.getvalue()))
    {'step': 3, 'w': tensor([1., 1.])}
    """
    contents = Pickled(obj)  # refuses what cannot be saved before any file is touched
    if not isinstance(f, str | os.PathLike):
        check_binary(f, "write")
        _write(contents, f)
        return
    try:
        _write_atomically(contents, Path(f))
    except OSError as error:
        raise RuntimeError(f"Cannot save to {name_of(f)}: {error.strerror or error}.") from error


def _write_atomically(contents: Pickled, path: Path) -> None:
    """Write beside the target, then rename: a reader sees the whole old file or the whole new."""
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        with path.open("wb") as file:  # a pipe or a device must not be replaced; the rest raise
            _write(contents, file)
        return
    path = path.resolve()  # replace what a symbolic link points to, not the link
    temporary = path.with_name(f".minigrad-{os.urandom(8).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if path.exists():
                shutil.copymode(path, temporary)
            _write(contents, file)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _write(contents: Pickled, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        _add(archive, "data.pkl", memoryview(contents.data))
        _add(archive, "byteorder", memoryview(sys.byteorder.encode()))
        for key, storage in enumerate(contents.storages):
            _add(archive, f"data/{key}", storage.cpu().numpy().data)
        _add(archive, "version", memoryview(b"3\n"))


def _add(archive: zipfile.ZipFile, name: str, data: memoryview) -> None:
    """Start the data at a multiple of 64 bytes, since PyTorch may map the file into memory."""
    assert archive.fp is not None
    info = zipfile.ZipInfo(f"archive/{name}")  # with no date, so equal objects give equal files
    header = 30 + len(info.filename) + 4 + 20  # the fixed part, the name, padding's tag, zip64's
    padding = -(archive.fp.tell() + header) % 64
    info.extra = b"FB" + struct.pack("<H", padding) + bytes(padding)
    with archive.open(info, "w", force_zip64=True) as member:
        member.write(data)
