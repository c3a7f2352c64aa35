"""Run code written for PyTorch, by making `import torch` give minigrad."""

import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import sys
from types import ModuleType

import minigrad
from minigrad._left_out import POINTER

__all__ = ["install"]

# Files of PyTorch's that scripts import from, and the module that has their contents here.
_ALSO_KNOWN_AS = {
    "torch.utils.data": ["torch.utils.data.dataloader", "torch.utils.data.dataset"],
}


class _Redirect(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Answers an import of `torch.x.y` with the very module `minigrad.x.y`, not a second copy."""

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        if name.partition(".")[0] != "torch":
            return None
        if importlib.util.find_spec(_ours(name)) is None:
            raise ModuleNotFoundError(
                f"No module named {name!r}: torch is minigrad here, which leaves that part out. "
                + POINTER,
                name=name,
            )
        return importlib.machinery.ModuleSpec(name, self)

    def exec_module(self, module: ModuleType) -> None:
        # An import hands out whatever is in sys.modules once this returns.
        for name in (module.__name__, *_ALSO_KNOWN_AS.get(module.__name__, ())):
            sys.modules[name] = importlib.import_module(_ours(module.__name__))


def _ours(name: str) -> str:
    return "minigrad" + name.removeprefix("torch")


def install() -> None:
    """From now on, in this process, `torch` and its submodules are minigrad's.

    Call it before anything imports PyTorch: it raises RuntimeError otherwise. Calling it again
    does nothing. For a script, `python -m minigrad script.py` does this for you.
    """
    if (sys.modules.get("torch") or minigrad) is not minigrad:
        raise RuntimeError(
            "PyTorch is already imported, and the two libraries' tensors do not mix. Restart "
            "Python (or the notebook's kernel) and call minigrad.compat.install() first."
        )
    if not any(isinstance(finder, _Redirect) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Redirect())
    sys.modules["torch"] = minigrad
