"""What the libraries ask of PyTorch beside its tensors, and the few places where we mend them."""

import contextlib
import hashlib
import itertools
import os
import re
import sys
import tempfile
import urllib.request
from collections.abc import Callable
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from minigrad._tensor import Tensor
from minigrad.backend.dtypes import dtype, uint8
from minigrad.core.advanced.hooks import RemovableHandle
from minigrad.nn.functional import interpolate
from minigrad.nn.parameter import UninitializedParameter
from minigrad.ops import from_numpy
from minigrad.serialization import load
from minigrad.utils._nested import flatten, unflatten


def _constant(value: object) -> Callable[..., Any]:
    return lambda *args, **kwargs: value


def _unchanged(function: Any = None, *args: Any, **kwargs: Any) -> Any:
    """A decorator, with or without options, that speaks only to a compiler."""
    return function if callable(function) or isinstance(function, property) else _unchanged


def _torch_home() -> str:
    cache = os.getenv("XDG_CACHE_HOME", "~/.cache")
    return os.path.expanduser(os.getenv("TORCH_HOME", os.path.join(cache, "torch")))


def _load_from_url(url: str, check_hash: bool = False, **options: Any) -> Any:
    """Published weights. They are kept where PyTorch keeps them, so one download serves both."""
    path = Path(_torch_home(), "hub", "checkpoints", url.rpartition("/")[2])
    if not path.exists():
        print(f'Downloading: "{url}" to {path}', file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:  # so half a file never stays
            part = Path(urllib.request.urlretrieve(url, os.path.join(folder, "part"))[0])
            if check_hash and (start := re.search(r"-([a-f0-9]+)\.", path.name)):
                if not hashlib.sha256(part.read_bytes()).hexdigest().startswith(start[1]):
                    raise RuntimeError(f"{url} came with the wrong checksum. Try again.")
            part.replace(path)
    return load(path, map_location=options.get("map_location"))


def _from_buffer(buffer: Any, *, dtype: dtype, count: int = -1, offset: int = 0) -> Tensor:
    return from_numpy(np.frombuffer(buffer, dtype.numpy, count, offset))


def _aminmax(input: Tensor, *, dim: Any = (), keepdim: bool = False) -> tuple[Tensor, Tensor]:
    return input.amin(dim, keepdim), input.amax(dim, keepdim)


def _trapezoids(y: Tensor, x: Tensor, dim: int = -1) -> Tensor:
    y, x = y.movedim(dim, -1), x.movedim(dim, -1)
    return ((y[..., 1:] + y[..., :-1]) * (x[..., 1:] - x[..., :-1])).sum(-1) / 2


def _split_at(input: Tensor, indices: tuple[int, ...], dim: int = 0) -> list[Tensor]:
    rows = input.movedim(dim, 0)
    return [rows[a:b].movedim(0, dim) for a, b in itertools.pairwise([None, *indices, None])]


def _least_squares(a: Tensor, b: Tensor, **options: Any) -> SimpleNamespace:
    return SimpleNamespace(solution=from_numpy(np.linalg.lstsq(a.numpy(), b.numpy())[0]))


def _interpolate(input: Tensor, size: Any = None, **options: Any) -> Tensor:
    """`v2` resizes bytes as they are. They are rounded after each direction, as in Pillow."""
    if input.dtype != uint8 or "nearest" in options.get("mode", "nearest"):
        return interpolate(input, size, **options)
    for shape in (input.shape[2], size[1]), size:
        input = (interpolate(input.float(), shape, **options) + 0.5).clamp(0, 255).to(uint8)
    return input


def _no_compiled_code(*args: Any) -> NoReturn:
    raise OSError("minigrad loads no compiled code")


_NO_PROGRESS_BAR = SimpleNamespace(update=_constant(None))  # for a download
_NO = """jit.is_scripting jit.is_tracing _C._get_tracing_state compiler.is_compiling
distributed.is_available distributed.is_initialized are_deterministic_algorithms_enabled
is_autocast_enabled is_complex"""
_DECORATORS = """jit.unused jit.export jit.ignore jit.script_if_tracing jit._script_if_tracing
jit._overload_method compiler.disable fx.wrap"""

STAND_INS: dict[str, Any] = {
    **{f"torch.{name}": _constant(False) for name in _NO.split()},
    **{f"torch.{name}": _unchanged for name in _DECORATORS.split()},
    "torch._C._log_api_usage_once": _constant(None),
    "torch._C.DisableTorchFunctionSubclass": contextlib.nullcontext,
    "torch.aminmax": _aminmax,
    "torch.backends.cpu.get_cpu_capability": _constant("AVX2"),
    "torch.channels_last": "channels_last",
    "torch.contiguous_format": None,
    "torch.frombuffer": _from_buffer,
    "torch.hub._get_torch_home": _torch_home,
    "torch.hub.load_state_dict_from_url": _load_from_url,
    "torch.jit.annotate": lambda kind, value: value,
    "torch.linalg.lstsq": _least_squares,
    "torch.nn.functional.interpolate": _interpolate,
    "torch.tensor_split": _split_at,
    "torch.trapz": _trapezoids,
    "torch.nn.parameter.is_lazy": lambda param: isinstance(param, UninitializedParameter),
    "torch.ops.load_library": _no_compiled_code,
    "torch.utils._pytree.tree_flatten": lambda tree: (list(flatten(tree).values()), tree),
    "torch.utils._pytree.tree_unflatten": lambda leaves, tree: unflatten(tree, leaves),
    "torch.utils.hooks.RemovableHandle": RemovableHandle,
    "torch.utils.model_zoo.tqdm": _constant(contextlib.nullcontext(_NO_PROGRESS_BAR)),
}


def _add_methods(library: ModuleType) -> None:
    """What the libraries use of a tensor, and the course has no need for."""
    Tensor.aminmax, Tensor.is_mps = _aminmax, False  # type: ignore[attr-defined]


def _refuse_compiled_ops(module: ModuleType) -> None:
    """torchvision's own message would advise installing it again."""

    def refuse() -> NoReturn:
        raise NotImplementedError(
            "This part of torchvision is compiled against the real PyTorch, and torch is minigrad "
            "here. To read an image, use PIL.Image.open and transforms.functional.pil_to_tensor."
        )

    vars(module).update(_assert_has_ops=refuse, _assert_has_image_ops=refuse)


def _support_labelled_tensors(module: ModuleType) -> None:
    """An `Image` or a `Mask` is a tensor whose class tells `v2` how to transform it.

    Ops on it give plain tensors, as ours always do, but for three that keep the class.
    """

    def as_subclass(self: Tensor, cls: type) -> Tensor:
        if cls is not Tensor and not issubclass(cls, module.TVTensor):
            raise NotImplementedError(f"minigrad cannot make a tensor a {cls.__name__}.")
        other = self[...]
        other.__class__ = cls
        return other

    def keeping_class(method: Any) -> Any:
        return lambda self, *args, **kwargs: self.wrap(method(self, *args, **kwargs), like=self)

    Tensor.as_subclass = as_subclass  # type: ignore[attr-defined]
    module.TVTensor.__init__ = _constant(None)  # its `__new__` does all the work
    for name in "clone", "detach", "to":
        setattr(module.TVTensor, name, keeping_class(getattr(Tensor, name)))


REPAIRS = {
    "torchmetrics": _add_methods,
    "torchvision": _add_methods,
    "torchvision.extension": _refuse_compiled_ops,
    "torchvision.io.image": _refuse_compiled_ops,
    "torchvision.tv_tensors._tv_tensor": _support_labelled_tensors,
}
