"""Allowed names: all that a checkpoint may name, and what it may do with each."""

import contextlib
import copyreg
import enum
import os
import pkgutil
import re
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from minigrad._tensor import Size, Tensor
from minigrad.backend.devices import device
from minigrad.nn.parameter import Parameter, UninitializedParameter
from minigrad.random import Generator
from minigrad.serialization import models, rebuilding, storages
from minigrad.serialization.files import Forbidden, Refused


class Right(enum.Flag):
    NAME = 0
    CALL = enum.auto()
    BUILD = enum.auto()  # to make an instance without `__init__`, and to fill it


# What `weights_only` may call.
WEIGHTS: dict[str, Any] = {
    "torch._utils._rebuild_tensor": rebuilding.tensor,
    "torch._utils._rebuild_tensor_v2": rebuilding.tensor,
    "torch._tensor._rebuild_from_type_v2": rebuilding.tensor_with_attributes,
    "torch._utils._rebuild_parameter": rebuilding.parameter,
    "torch._utils._rebuild_parameter_with_state": rebuilding.parameter,
    "torch.Size": Size,
    "torch.device": device,
    "torch.torch_version.TorchVersion": lambda text: rebuilding.checked(text, str),
    "collections.OrderedDict": OrderedDict,
    "collections.Counter": Counter,
    "builtins.set": set,
    "builtins.bytes": bytes,
    "builtins.bytearray": bytearray,
    "builtins.complex": complex,
    "_codecs.encode": lambda text, encoding: str.encode(text, "latin1"),  # how bytes are written
}
# What it may only name.
VALUES: dict[str, Any] = {"torch.Tensor": Tensor, "torch.nn.parameter.Parameter": Parameter}
for _dtype, _class_name in storages.CLASS_NAMES.items():
    for _name in f"torch.{_class_name}", f"torch.cuda.{_class_name}", str(_dtype):
        VALUES[_name] = _dtype

# What `weights_only=False` adds, besides the classes and functions that `models` finds.
MORE: dict[str, Any] = {
    "numpy.dtype": rebuilding.numpy_dtype,
    "numpy._core.multiarray._reconstruct": rebuilding.numpy_array,
    "numpy._core.multiarray.scalar": rebuilding.numpy_scalar,
    "numpy._core.numeric._frombuffer": rebuilding.numpy_buffer,
    "torch.nn.parameter.UninitializedParameter": UninitializedParameter,
    "torch._C.Generator": Generator,
    "copyreg._reconstructor": copyreg._reconstructor,  # type: ignore[attr-defined]
}
PLAIN_DATA = """
builtins.bool builtins.int builtins.float builtins.str builtins.list builtins.tuple builtins.dict
builtins.frozenset builtins.range builtins.slice builtins.object collections.defaultdict
collections.deque argparse.Namespace types.SimpleNamespace datetime.date datetime.time
datetime.datetime datetime.timedelta datetime.timezone decimal.Decimal fractions.Fraction uuid.UUID
pathlib.PosixPath pathlib.WindowsPath pathlib.PurePosixPath pathlib.PureWindowsPath
minigrad.named.NamedTensor
""".split()

# Other spellings: those of Python 2, which protocol 2 keeps, and of other versions and systems.
_FOREIGN_PATH = "PosixPath" if os.name == "nt" else "WindowsPath"
_SPELLINGS = {
    "__builtin__.long": "builtins.int",
    "__builtin__.unicode": "builtins.str",
    "__builtin__.xrange": "builtins.range",
    "__builtin__.": "builtins.",
    "copy_reg.": "copyreg.",
    "numpy.core.": "numpy._core.",
    "pathlib._local.": "pathlib.",
    f"pathlib.{_FOREIGN_PATH}": f"pathlib.Pure{_FOREIGN_PATH}",
}
_LEFT_OUT = re.compile(
    r"torch\.(\w+Storage|storage\.\w+|_utils\._rebuild_\w+|serialization\._get_layout"
    r"|(bfloat|float|complex|q?u?int)\d\w*)"
)

_admitted: list[Any] = []


def add_safe_globals(safe_globals: Iterable[Any]) -> None:
    """Let `load` call these classes and functions, with any arguments that a file gives.

    An entry may also be a pair: the class, and the "module.name" that the file has for it.
    """
    _admitted.extend(entry for entry in list(safe_globals) if entry not in _admitted)


def get_safe_globals() -> list[Any]:
    """What `add_safe_globals` has admitted."""
    return list(_admitted)


def clear_safe_globals() -> None:
    """Take back all that `add_safe_globals` has admitted."""
    _admitted.clear()


@contextlib.contextmanager
def safe_globals(safe_globals: Iterable[Any]) -> Iterator[None]:
    """`add_safe_globals`, for one `with` block."""
    new = [entry for entry in safe_globals if entry not in _admitted]
    add_safe_globals(new)
    try:
        yield
    finally:
        _admitted[:] = [entry for entry in _admitted if entry not in new]


def admitted() -> dict[str, Any]:
    """The reader's own classes and functions, by path."""
    pairs = [x if isinstance(x, tuple) else (x, models.path_of(x)) for x in _admitted]
    return {_respelt(path): value for value, path in pairs}


def _respelt(path: str) -> str:
    for old, new in _SPELLINGS.items():
        path = new + path.removeprefix(old) if path.startswith(old) else path
    return path


def look_up(module: str, name: str, weights_only: bool) -> tuple[Any, Right]:
    path = _respelt(f"{module}.{name}")
    if path in WEIGHTS:
        return WEIGHTS[path], Right.CALL
    if path in VALUES:
        return VALUES[path], Right.NAME
    if _LEFT_OUT.fullmatch(path):
        raise Refused(
            f"it needs {path}, for a kind of tensor that minigrad leaves out. In PyTorch, convert "
            "the tensors with .float() or .to_dense(), and save them again"
        )
    if path in (own := admitted()):
        return own[path], Right.CALL | Right.BUILD
    found, right = _beyond_weights(path, module, name)
    admit = f"torch.serialization.add_safe_globals([{name}])"
    if found is None:
        raise Forbidden(
            f"it names {path}, and a checkpoint may not bring code with it. If you trust that "
            f"class or function, define or import it first, and admit it with {admit}"
        )
    if weights_only and not any(found is entry for entry in own.values()):
        raise Forbidden(
            f"it holds more than weights: it names {path}. To load modules, NumPy's arrays and "
            f"plain data too, pass weights_only=False. Or admit just this, with {admit}"
        )
    return found, right


def _beyond_weights(path: str, module: str, name: str) -> tuple[Any, Right]:
    if path in MORE:
        return MORE[path], Right.CALL
    if path in PLAIN_DATA:
        return pkgutil.resolve_name(path), Right.CALL | Right.BUILD
    if module == "torch.return_types":
        return rebuilding.results(name), Right.CALL
    if path == "numpy.ndarray":
        return np.ndarray, Right.NAME
    found = models.look_up(module, name)
    return found, Right.BUILD if isinstance(found, type) else Right.NAME
