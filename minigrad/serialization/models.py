"""Whole models: how `save(model)` names a module's class, and what it keeps of the module."""

import inspect
import sys
from collections import OrderedDict
from typing import Any

import minigrad
from minigrad import nn
from minigrad.serialization.files import Refused

# Attributes of PyTorch's layers that ours may lack, with the values at which the two agree.
_CONVOLUTION = {"padding_mode": "zeros", "groups": 1}
_ATTRIBUTES: dict[str, dict[str, Any]] = {
    "Embedding": {"max_norm": None, "norm_type": 2.0, "scale_grad_by_freq": False, "sparse": False},
    "Conv1d": _CONVOLUTION | {"dilation": (1,), "output_padding": (0,)},
    "Conv2d": _CONVOLUTION | {"dilation": (1, 1), "output_padding": (0, 0)},
    "MaxPool2d": {"return_indices": False, "ceil_mode": False, "dilation": 1},
    "LSTM": {"proj_size": 0},
    "MultiheadAttention": {"add_zero_attn": False},
}
_UNSAVED_BUFFERS = "_unsaved_buffers", "_non_persistent_buffers_set"  # our name, and PyTorch's


def is_module_class(obj: object) -> bool:
    return isinstance(obj, type) and issubclass(obj, nn.Module)


def _layer_functions() -> dict[tuple[str, str], Any]:
    """A model may keep one of these, as in `self.activation = F.relu`. Loading never calls it."""
    functions = {("torch", name): getattr(minigrad, name) for name in ("relu", "sigmoid", "tanh")}
    for name in nn.functional.__all__:
        functions["torch.nn.functional", name] = getattr(nn.functional, name)
    return functions


def name_of(obj: Any) -> tuple[str, str] | None:
    """The module and the name by which `look_up` will find a class or a function, if it can."""
    if not is_module_class(obj):
        return next((name for name, f in _layer_functions().items() if f is obj), None)
    names = ("torch.nn", obj.__name__), (obj.__module__, obj.__qualname__)
    return next((name for name in names if look_up(*name) is obj), None)


def look_up(module: str, name: str) -> Any:
    """Find a subclass of `Module` among what is imported already, or a layer's function."""
    if module == "torch.nn" or module.startswith("torch.nn.modules."):
        # Attention's output layer has this other name in PyTorch.
        found: Any = vars(nn).get(name.replace("NonDynamicallyQuantizableLinear", "Linear"))
    else:
        found = sys.modules.get(module)
        for part in name.split("."):  # not getattr, with which a package may import more
            found = getattr(found, "__dict__", {}).get(part)
    if is_module_class(found):
        return found
    return _layer_functions().get((module.replace("_C._nn", "nn.functional"), name))


def _layer_class(module: nn.Module) -> type:
    """The nearest of minigrad's own classes that `module` is built on."""
    classes: list[type] = list(type(module).__mro__)
    return next(kind for kind in classes if kind in vars(nn).values())


def state_of(module: nn.Module) -> Any:
    """The module's attributes, and those that PyTorch would miss."""
    state = module.__getstate__()
    if not isinstance(state, dict):  # the class has a way of its own
        return state
    ours, theirs = _UNSAVED_BUFFERS
    state = {theirs if name == ours else name: value for name, value in state.items()}
    expected = _ATTRIBUTES.get(_layer_class(module).__name__, {})
    return {"_backward_hooks": OrderedDict(), **expected, **state}


def set_state(module: nn.Module, state: Any) -> None:
    if isinstance(state, dict):
        _check_options(_layer_class(module), state)
        blank = vars(nn.Module())
        ours, theirs = _UNSAVED_BUFFERS
        if ours in blank:
            state = {ours if name == theirs else name: value for name, value in state.items()}
        state = blank | state
    if restore := getattr(type(module), "__setstate__", None):
        restore(module, state)
    else:
        vars(module).update(state)


def _check_options(layer: type, state: dict[str, Any]) -> None:
    """A layer from PyTorch must not lose an option in silence."""
    for name, usual in _ATTRIBUTES.get(layer.__name__, {}).items():
        if state.get(name, usual) != usual and name not in inspect.signature(layer).parameters:
            raise Refused(
                f"its {layer.__name__} has {name}={state[name]!r}, which minigrad leaves out"
            )
