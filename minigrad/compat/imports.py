"""Imports: answering `import torch.x.y` with `minigrad.x.y`."""

import importlib.abc
import importlib.util
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from minigrad._left_out import POINTER, reason, refuse_import
from minigrad.compat.version import TORCH_VERSION

# Files of PyTorch's that scripts import from. Where minigrad has no such file, the package around
# it has the contents, and stands in for it.
_FILES = {
    "torch": "functional",
    "torch.autograd": "gradcheck grad_mode anomaly_mode variable",
    "torch.cuda": "memory random",
    "torch.nn": "modules parallel",
    "torch.nn.modules": "instancenorm pixelshuffle",
    "torch.nn.parallel": "data_parallel",
    "torch.nn.utils": "clip_grad convert_parameters",
    "torch.optim": "adamw",
    "torch.utils.data": "_utils",
    "torch.utils.data._utils": "collate",
}
# The same, where the contents are somewhere else.
_ELSEWHERE = {"torch.autograd.grad_mode": "minigrad"}

_NO_SUCH_PART = f"torch is minigrad here, which leaves that part out. {POINTER}"

# Libraries that run on minigrad, and how to install the tested versions without PyTorch.
_SUPPORTED = {
    "torchvision": "torchvision==0.28.0 pillow",
    "torchmetrics": "torchmetrics==1.9.0 lightning-utilities packaging typing-extensions",
    "torchinfo": "torchinfo==1.8.0",
}

# Libraries that need the real PyTorch, and what to do instead.
_LIBRARIES = {
    "torchaudio": "Load the sound with scipy.io.wavfile, and convert it with torch.from_numpy",
    "torchtext torchdata": "Read the data with plain Python, in a torch.utils.data.Dataset",
    "torchsummary": "torchinfo runs on minigrad, and has a summary too",
    "functorch": "Its transforms are in torch.func, with functional_call for make_functional",
    "torchviz": "minigrad.viz draws the graph",
    "lightning pytorch_lightning ignite fastai accelerate": "Write the training loop yourself",
    "timm torch_geometric": "Build the model from torch.nn",
}


class _Redirect(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Answers an import of `torch.x.y` with the very module `minigrad.x.y`, not a second copy."""

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in _SUPPORTED:
            return _library_spec(name, path)
        if top != "torch":
            _refuse_library(name)
            return None
        if not _exists(_ours(name)):
            refuse_import(f"No module named {name!r}: " + (reason(name) or _NO_SUCH_PART), name)
            return None
        return ModuleSpec(name, self)

    def exec_module(self, module: ModuleType) -> None:
        # An import hands out whatever is in sys.modules once this returns.
        _register(module.__name__, importlib.import_module(_ours(module.__name__)))


def _ours(name: str) -> str:
    return "minigrad" + name.removeprefix("torch")


def _exists(name: str) -> bool:
    try:
        return importlib.util.find_spec(name) is not None
    except ModuleNotFoundError:  # nor does its package
        return False


def _register(name: str, module: ModuleType) -> None:
    """Enter a module under PyTorch's name, and with it the files that it stands in for."""
    sys.modules[name] = module
    for file in _FILES.get(name, "").split():
        path = f"{name}.{file}"
        if not _exists(_ours(path)):
            stand_in = sys.modules[_ELSEWHERE[path]] if path in _ELSEWHERE else module
            vars(module).setdefault(file, stand_in)  # `autograd.gradcheck` stays the function
            _register(path, stand_in)


def _refuse_library(name: str) -> None:
    if advice := next((text for names, text in _LIBRARIES.items() if name in names.split()), None):
        beside_script = PathFinder.find_spec(name, sys.path[:1])
        if not (beside_script and beside_script.origin):  # the reader's own file may stay
            problem = f"{name} needs the real PyTorch, and torch is minigrad here."
            refuse_import(f"{problem} {advice}.", name)


def _library_spec(name: str, path: Any) -> ModuleSpec | None:
    spec = PathFinder.find_spec(name, path)
    if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
        from minigrad.compat.libraries import LibraryLoader  # few programs need it

        spec.loader = LibraryLoader(name, spec.origin)
    elif name in _SUPPORTED:  # a folder of that name holds data
        command = f"pip install --no-deps {_SUPPORTED[name]}"
        refuse_import(f"No module named {name!r}. To install it without PyTorch: {command}", name)
        return None
    return spec


class _Installer:
    """Unpickling this calls `install`, even before the new process has its parent's `sys.path`."""

    def __reduce__(self) -> tuple[object, ...]:
        home = str(Path(__file__).parents[2])
        install = "import minigrad.compat; minigrad.compat.install()"
        return exec, (f"import sys; sys.path.append({home!r}); {install}", {})


def _pass_on_to_children() -> None:
    """A child that is not forked starts afresh, and unpickles some data before it imports."""
    from multiprocessing import forkserver, spawn

    prepare = spawn.get_preparation_data
    spawn.get_preparation_data = lambda name: prepare(name) | {"torch": _Installer()}
    forkserver.set_forkserver_preload([])  # or the server would import the script before that


def install() -> None:
    """From now on, here and in the children of `multiprocessing`, `torch` is minigrad.

    Call it before anything imports PyTorch: it raises RuntimeError otherwise. Calling it again
    does nothing. For a script or a notebook, `python -m minigrad` does this for you.
    """
    present = sys.modules.get("torch")
    if present is not None and present.__name__ != "minigrad":
        raise RuntimeError(
            "PyTorch is already imported, and the two libraries' tensors do not mix. Restart "
            "Python (or the notebook's kernel) and call minigrad.compat.install() first."
        )
    if not any(isinstance(finder, _Redirect) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Redirect())
        if sys.platform != "emscripten":  # a browser starts no process
            _pass_on_to_children()
    if present is None:
        # The top module alone is a twin, with all the same objects but PyTorch's version.
        torch = ModuleType("minigrad")
        vars(torch).update(vars(sys.modules["minigrad"]), __version__=TORCH_VERSION)
        _register("torch", torch)
