"""Format 1: the files that minigrad wrote before it took up PyTorch's format. They always load.

The file is an uncompressed zip, like NumPy's `.npz`. Each block of memory is one flat `.npy`
array. `minigrad.json` says how tensors view those blocks, and how they are nested.
"""

import json
import zipfile
from collections import OrderedDict
from typing import Any

import numpy as np
from numpy.lib import format as npy

from minigrad._tensor import Size, Tensor
from minigrad.backend import device, dtype_of
from minigrad.nn import Parameter
from minigrad.serialization import storages
from minigrad.serialization.files import Refused

VERSION = 1
INDEX = "minigrad.json"
SEQUENCES: dict[str, Any] = {"list": list, "tuple": tuple, "Size": Size}
MAPPINGS: dict[str, Any] = {"dict": dict, "OrderedDict": OrderedDict}
DTYPES = ("bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64")


def read(archive: zipfile.ZipFile, map_location: Any) -> Any:
    index = json.loads(archive.read(INDEX))
    if index["version"] != VERSION:
        raise Refused(f"its {INDEX} has version {index['version']!r}, and only {VERSION} exists")
    blocks = [
        storages.place(_read_storage(archive, f"{number}.npy"), record["device"], map_location)
        for number, record in enumerate(index["storages"])
    ]
    tensors = [_tensor(blocks[record["storage"]], record) for record in index["tensors"]]
    return _decode(index["object"], tensors)


def _read_storage(archive: zipfile.ZipFile, name: str) -> Tensor:
    # np.load would trust the header, and set aside as much memory as it claims.
    with archive.open(name) as file:
        npy.read_magic(file)
        (count,), _, dtype = npy.read_array_header_1_0(file)
        if dtype.name not in DTYPES:
            raise Refused(f"{name} holds {dtype}, which is not a tensor dtype")
        return storages.read(file, archive.getinfo(name).file_size - file.tell(), dtype, count)


def _tensor(storage: Tensor, record: dict[str, Any]) -> Tensor:
    tensor = storages.view(storage, record["offset"], record["shape"], record["strides"])
    if record["parameter"]:
        return Parameter(tensor, record["requires_grad"])
    return tensor.requires_grad_(record["requires_grad"])


def _decode(node: Any, tensors: list[Tensor]) -> Any:
    """Plain values stand for themselves. Anything else is `{tag: value}`."""
    if node is None or isinstance(node, bool | int | float | str):
        return node
    [(tag, value)] = node.items()
    if tag in SEQUENCES:
        return SEQUENCES[tag]([_decode(item, tensors) for item in value])
    if tag in MAPPINGS:
        return MAPPINGS[tag]((_decode(k, tensors), _decode(v, tensors)) for k, v in value)
    if tag == "dtype" and value in DTYPES:
        return dtype_of(np.dtype(value))
    if tag == "tensor":
        return tensors[value]
    readers: dict[str, Any] = {"float": float, "bytes": bytes.fromhex, "device": device}
    return readers[tag](value)
