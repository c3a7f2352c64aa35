"""Libraries built on PyTorch: running the real torchvision, torchmetrics and torchinfo.

Their files import far more of PyTorch than a program ever uses. So each is loaded with a more
patient `torch` than the reader's. There a name that minigrad lacks is a placeholder, which can be
imported, subclassed and put in an annotation, and which raises only when it is called.
"""

import builtins
import functools
import importlib
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

from minigrad._left_out import POINTER, reason
from minigrad.compat.stand_ins import REPAIRS, STAND_INS

# What they import if it is installed, and which needs the real PyTorch.
_ABSENT = ("torchaudio", "transformers", "torch_fidelity", "timm", "piq", "vmaf_torch")
_loading: list[ModuleType] = []


class LibraryLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
        _loading.append(module)
        try:
            super().exec_module(module)
        finally:
            _loading.pop()
        if repair := REPAIRS.get(module.__name__):
            repair(module)


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> Any:
    top, *parts = name.split(".")
    if level or top not in ("torch", *_ABSENT):
        return builtins.__import__(name, globals, locals, fromlist, level)
    package = _patient(top, importlib.import_module(top) if top == "torch" else None)
    return functools.reduce(getattr, parts if fromlist else [], package)


@functools.cache
def _patient(path: str, real: Any) -> Any:
    if real is None:
        return _Placeholder(path, (), {"__module__": __name__})
    return _Patient(path, real) if isinstance(real, ModuleType) else real


class _Patient:
    """One of minigrad's modules, as a library sees it."""

    def __init__(self, path: str, module: ModuleType) -> None:
        self.__name__, self.__module = path, module

    def __getattr__(self, name: str) -> Any:
        path = f"{self.__name__}.{name}"
        try:
            value = STAND_INS[path] if path in STAND_INS else getattr(self.__module, name)
        except AttributeError:
            if name.startswith("__"):
                raise
            value = _patient(path, None)
        if isinstance(value, ModuleType):
            value = _patient(path, value)
        setattr(self, name, value)
        return value


class _Placeholder(type):
    """A part of PyTorch that minigrad lacks. Its attributes are stand-ins, or more of its kind."""

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        path = f"{cls.__name__}.{name}"
        return STAND_INS[path] if path in STAND_INS else _patient(path, None)

    def __getitem__(cls, item: object) -> Any:
        return cls

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        if _loading:  # to register or decorate something
            return args[0] if len(args) == 1 and callable(args[0]) else cls
        parts = cls.__name__.split(".")
        reasons = (reason(".".join(parts[:end])) for end in range(len(parts), 0, -1))
        general = f"{cls.__name__} is not available on minigrad. {POINTER}"
        raise NotImplementedError(next(filter(None, reasons), general))
