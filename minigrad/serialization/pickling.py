"""Pickling: describing an object in the words that PyTorch's `load` accepts.

A pickle is a program for a small stack machine: "push this", "call that function on it". Python's
pickler writes it. We change the steps for tensors, and give our own things PyTorch's names.
"""

import inspect
import io
import pickle
from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

from minigrad._tensor import Size, Tensor
from minigrad.backend.devices import device
from minigrad.nn import Module
from minigrad.nn.parameter import Parameter, UninitializedParameter
from minigrad.ops.results import NamedResult
from minigrad.random import Generator
from minigrad.serialization import models
from minigrad.serialization.allowed import MORE, VALUES, WEIGHTS
from minigrad.serialization.storages import CLASS_NAMES

_PATHS = {id(x): path for path, x in (WEIGHTS | VALUES | MORE).items() if path.startswith("torch")}
# The pickler that is written in Python: the one in C can name only what it can import.
_Pickler: Any = pickle._Pickler


@dataclass
class Global:
    """A class or a function of PyTorch's, by name."""

    path: str

    def __call__(self) -> None:
        """Never called, but the pickler checks that it could be."""


@dataclass
class Outside:
    """A storage, whose bytes lie outside the pickle."""

    label: tuple[Any, ...]


class Pickled(_Pickler):  # type: ignore[misc]
    """An object taken apart into a pickle, `data`, and the `storages` that it refers to."""

    def __init__(self, obj: object, protocol: int) -> None:
        super().__init__(file := io.BytesIO(), protocol)
        self.storages: list[Tensor] = []  # each as one flat tensor
        self.keys: dict[object, str] = {}
        self.dump(obj)
        self.data = file.getvalue()

    def save(self, obj: Any, save_persistent_id: bool = True) -> None:
        if type(obj) in (float, int):  # a history of losses has many, so skip the questions below
            self.write(pickle.dumps(obj, 2)[2:-1])  # without the first and the last step
            return
        path = obj.path if type(obj) is Global else _PATHS.get(id(obj), "")
        if not path and (inspect.isclass(obj) or inspect.isfunction(obj)):
            path = models.path_of(obj)
        if path.startswith("torch."):
            module, _, name = path.rpartition(".")
            self.write(pickle.GLOBAL + f"{module}\n{name}\n".encode())
        elif type(obj).__name__ == "TorchVersion":
            super().save(str(obj))
        else:
            super().save(obj, save_persistent_id)

    def persistent_id(self, obj: object) -> object:
        return obj.label if type(obj) is Outside else None

    def reducer_override(self, obj: Any) -> Any:
        """How to make `obj`: a function, its arguments, and perhaps a state to set afterwards."""
        if isinstance(obj, UninitializedParameter):
            return UninitializedParameter, (obj.requires_grad, obj.device, obj.dtype)
        if isinstance(obj, Tensor):
            return self.tensor(obj)
        if type(obj) is Size:
            return Size, (tuple(obj),)
        if type(obj) is device:
            return device, (str(obj),)
        if type(obj) is Generator:
            return Generator, (obj.device,), (obj.initial_seed(), None, obj.get_state())
        if isinstance(obj, NamedResult):
            return Global(f"torch.return_types.{type(obj).__name__}"), (tuple(obj), {})
        if isinstance(obj, Module):
            parts: list[Any] = list(obj.__reduce_ex__(2))
            if len(parts) > 2 and isinstance(parts[2], dict):
                parts[2] = models.state_of(obj, parts[2])
            return tuple(parts)
        return NotImplemented

    def tensor(self, tensor: Tensor) -> tuple[Any, ...]:
        attributes = vars(tensor)
        no_hooks: Any = OrderedDict()
        if isinstance(tensor, Parameter):
            args: Any = tensor.data, tensor.requires_grad, no_hooks
            if attributes:
                return Global("torch._utils._rebuild_parameter_with_state"), (*args, attributes)
            return Global("torch._utils._rebuild_parameter"), args
        rebuild = Global("torch._utils._rebuild_tensor_v2")
        layout = tensor.storage_offset(), tuple(tensor.shape), tensor.stride()
        args = self.storage(tensor), *layout, tensor.requires_grad, no_hooks
        if type(tensor) is Tensor and not attributes:
            return rebuild, args
        with_type = Global("torch._tensor._rebuild_from_type_v2")
        return with_type, (rebuild, type(tensor), args, attributes)

    def storage(self, tensor: Tensor) -> Outside:
        """Enter the tensor's memory in `storages`, unless another tensor has done so."""
        storage = tensor.untyped_storage()
        cells = storage.nbytes() // tensor.element_size()
        same = (tensor.device, tensor.dtype, storage.data_ptr(), cells)
        if same not in self.keys:
            self.keys[same] = str(len(self.storages))
            self.storages.append(tensor.detach().as_strided((cells,), (1,), 0))
        kind = Global(f"torch.{CLASS_NAMES[tensor.dtype]}")
        return Outside(("storage", kind, self.keys[same], str(tensor.device), cells))
