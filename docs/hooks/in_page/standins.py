"""Stand-ins for the packages that the chapters import, and that the page's Python does not have."""

import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from . import outputs
from .displaying import display

NO_PLOTS = (
    "matplotlib does not run in the page, so the lines that plot did nothing. "
    "A plot shown here is the one that came with the page."
)


class _Plotting:
    """Any part of matplotlib. It does nothing, so that the lines around it can run."""

    def __getattr__(self, name: str) -> "_Plotting":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: object, **options: object) -> "_Plotting":
        outputs.current.note(NO_PLOTS)
        return self

    def __getitem__(self, key: object) -> "_Plotting":
        return self

    def __setitem__(self, key: object, value: object) -> None:
        pass

    def __iter__(self) -> Iterator["_Plotting"]:  # as in `line, = plt.plot(...)`
        yield self

    def _ipython_display_(self) -> None:
        pass


def _subplots(nrows: int = 1, ncols: int = 1, squeeze: bool = True, **options: object) -> Any:
    axes = np.empty((nrows, ncols), dtype=object)
    axes.fill(_Plotting())
    return _Plotting()(), axes.squeeze()[()] if squeeze else axes


def _load_digits(*, return_X_y: bool = False) -> Any:
    with np.load(Path(__file__).with_name("digits.npz")) as file:
        images, target = file["images"].astype(np.float64), file["target"]
    data = images.reshape(len(images), -1)
    if return_X_y:
        return data, target
    return SimpleNamespace(data=data, images=images, target=target, target_names=np.arange(10))


class _HTML:
    def __init__(self, data: str) -> None:
        self.data = data

    def _repr_html_(self) -> str:
        return self.data


def install() -> None:
    _module("matplotlib", __getattr__=_Plotting().__getattr__)
    _module("matplotlib.pyplot", __getattr__=_Plotting().__getattr__, subplots=_subplots)
    _module("sklearn")
    _module("sklearn.datasets", load_digits=_load_digits)
    _module("IPython", get_ipython=lambda: None)
    _module("IPython.display", display=display, HTML=_HTML)


def _module(name: str, **members: object) -> None:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members, __path__=[])
    package, _, last = name.rpartition(".")
    if package:
        setattr(sys.modules[package], last, module)
