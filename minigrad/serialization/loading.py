"""Loading: telling what a file is, checking that it is whole, and reading PyTorch's two formats."""

import io
import os
import pickle
import zipfile
from collections.abc import Mapping
from typing import IO, Any

from minigrad._tensor import Tensor
from minigrad.backend import device, dtype
from minigrad.nn._arguments import refuse_unless
from minigrad.ops import empty
from minigrad.serialization import format1, released, storages
from minigrad.serialization.files import File, Forbidden, Refused, check_binary, name_of
from minigrad.serialization.unpickling import Unpickler

_OLDER_MAGIC = (0x1950A86A20F9469CFC6C).to_bytes(10, "little")


def load(
    f: File,
    map_location: Any = None,
    pickle_module: Any = None,
    *,
    weights_only: bool | None = None,
    mmap: bool | None = None,
    encoding: str = "utf-8",
) -> Any:
    """Read what `save` wrote, here or in PyTorch. No file can run code of its own.

    Tensors return to the device they were saved from, unless `map_location` names another: a
    device, a dict from saved device names to new ones, or a function of a CPU tensor and that name.
    `weights_only=False` also allows NumPy's arrays, the standard library's plain data, minigrad's
    own objects, and modules whose classes are imported already. `add_safe_globals` admits other
    classes. `encoding` is that of the text in a file from Python 2, and `mmap` changes nothing.

    A file that names anything else raises `pickle.UnpicklingError`, and a damaged or foreign one
    raises `RuntimeError`. Both say why.

    >>> import io
    >>> file = io.BytesIO()
    >>> torch.save({"w": torch.ones(2)}, file)
    >>> torch.load(io.BytesIO(file.getvalue()))
    {'w': tensor([1., 1.])}
    """
    refuse_unless("pickle_module", pickle_module or pickle, pickle)
    if isinstance(f, str | os.PathLike):
        with open(f, "rb") as file:
            return load(file, map_location, weights_only=weights_only, encoding=encoding)
    check_binary(f, "read")
    if not (map_location is None or isinstance(map_location, Mapping) or callable(map_location)):
        map_location = device(map_location)
    unpickler = Unpickler(weights_only is None or weights_only, encoding)
    try:
        return _read(f, map_location, unpickler)
    except Refused as reason:
        kind = pickle.UnpicklingError if isinstance(reason, Forbidden) else RuntimeError
        raise kind(f"Cannot load {name_of(f)}: {reason}.") from reason.__cause__
    except MemoryError:
        raise
    except Exception as error:  # the readers of zips, pickles and arrays each fail in many ways
        cause = f"{type(error).__name__}: {error}"
        raise RuntimeError(f"Cannot load {name_of(f)}: it is damaged ({cause}).") from error


def _read(file: IO[bytes], map_location: Any, unpickler: Unpickler) -> Any:
    if not file.seekable():  # a pipe
        file = io.BytesIO(file.read())
    start, opening = file.tell(), file.read(24)
    size = file.seek(0, os.SEEK_END) - start
    file.seek(start)
    if not opening:
        raise Refused("it is empty, or already read to its end" if start else "it is empty")
    if b"PK\x03\x04".startswith(opening[:4]):
        with _open_zip(file, start, size) as archive:
            if format1.INDEX in archive.namelist():
                return format1.read(archive, map_location)
            return _read_zip(archive, map_location, unpickler)
    if _OLDER_MAGIC in opening:
        return _read_older(file, size, map_location, unpickler)
    if opening[8:9] == b"{" and int.from_bytes(opening[:8], "little") < size:
        raise Refused(
            "it is a safetensors file. Read it with safetensors.numpy.load_file, and give each "
            "array to torch.from_numpy"
        )
    if opening[:1] in b"\x80(]}c" and released.is_among(file, start):
        unpickler.stand_ins = released.stand_ins(map_location)
        return unpickler.read(file, size)
    if opening.startswith(pickle.PROTO):
        raise Refused("it is a plain pickle, which torch.save did not write")
    if opening.startswith(b"\x1f\x8b"):
        raise Refused("it has been compressed with gzip. Give load what gzip.open returns")
    raise Refused(f"it was not written by torch.save: it starts with {opening!r}")


def _open_zip(file: IO[bytes], start: int, size: int) -> zipfile.ZipFile:
    """Open the zip, once sure that it is whole and that reading it takes no more than its size."""
    if not zipfile.is_zipfile(file):
        raise Refused("it is truncated: the zip directory at its end is missing")
    archive = zipfile.ZipFile(file)
    members, names = archive.infolist(), archive.namelist()
    if any(name.endswith("/constants.pkl") for name in names):
        raise Refused("it is a TorchScript program. In PyTorch, load it and save its .state_dict()")
    if not any(name == format1.INDEX or name.endswith("/data.pkl") for name in names):
        raise Refused("it is a zip without a data.pkl, so it was not written by torch.save")
    if min(member.header_offset for member in members) != start:
        raise Refused("it holds more than one saved object, or has lost or gained bytes")
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise Refused("it has been compressed. Use the file as save wrote it, or `zip -0` it again")
    claimed = sum(max(member.file_size, member.compress_size) for member in members)
    if claimed > size:
        raise Refused(f"it claims {claimed} bytes of data, but holds {size} in all")
    if not any(member.CRC for member in members):  # it was saved without checksums
        for member in members:
            del member.CRC
    return archive


def _read_zip(archive: zipfile.ZipFile, map_location: Any, unpickler: Unpickler) -> Any:
    # The folder inside has the name under which the file was first saved.
    names = archive.namelist()
    folder = next(name for name in names if name.endswith("/data.pkl")).removesuffix("data.pkl")
    big_endian = f"{folder}byteorder" in names and archive.read(f"{folder}byteorder") == b"big"
    found: dict[str, Tensor] = {}

    def fetch(kind: dtype, key: str, saved_on: str, count: int) -> Tensor:
        name = f"{folder}data/{key}"
        if name not in found or not count:  # empty storages of several dtypes may share a key
            cells = kind.numpy.newbyteorder(">" if big_endian else "<")
            with archive.open(name) as file:
                storage = storages.read(file, archive.getinfo(name).file_size, cells, count)
            found[name] = storages.place(storage, saved_on, map_location)
        return found[name]

    program = archive.read(f"{folder}data.pkl")
    return unpickler.read(io.BytesIO(program), len(program), fetch)


def _read_older(file: IO[bytes], size: int, map_location: Any, unpickler: Unpickler) -> Any:
    """What PyTorch wrote before version 1.6, as many published weights are.

    It is five pickles in a row, the fourth being the object and the fifth the order of its
    storages. Then comes each storage: its number of elements in 8 bytes, and its cells.
    """
    unfilled, room = dict[str, Tensor](), size

    def fetch(kind: dtype, key: str, saved_on: str, count: int, part: object = None) -> Tensor:
        nonlocal room
        if part is not None:
            raise Refused("it is from before PyTorch 0.4. Load it in PyTorch, and save it again")
        if key not in unfilled:
            room -= abs(count) * kind.itemsize
            if room < 0:
                raise Refused(f"it is truncated: it claims more data than its {size} bytes")
            storage = empty(count, dtype=kind, device="cpu")
            unfilled[key] = storages.place(storage, saved_on, map_location)
        return unfilled[key]

    _magic, _version, _machine, obj, keys = [unpickler.read(file, size, fetch) for _ in range(5)]
    for key in keys:
        storage = unfilled.pop(key)
        if int.from_bytes(file.read(8), "little") != storage.numel():
            raise Refused(f"it is truncated or damaged: storage {key} is not all there")
        storages.fill(storage, file, storage.dtype.numpy.newbyteorder("<"))
    if unfilled:
        raise Refused(f"it is damaged: {len(unfilled)} of its storages are missing")
    return obj
