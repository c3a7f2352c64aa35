"""Calling a module with other weights, which makes it a function of them."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from minigrad._tensor import Tensor
from minigrad.nn import Module
from minigrad.ops import stack


def functional_call(
    module: Module,
    parameter_and_buffer_dicts: Mapping[str, Tensor] | Sequence[Mapping[str, Tensor]],
    args: Any = None,
    kwargs: Mapping[str, Any] | None = None,
    *,
    tie_weights: bool = True,
    strict: bool = False,
) -> Any:
    """Call `module` with the named parameters and buffers replaced, for this call only.

    With `tie_weights`, replacing a tensor replaces it under all its names. With `strict`, the
    names must be exactly the module's.

    >>> weights = {"weight": torch.tensor([[2.0, 3.0]]), "bias": torch.tensor([1.0])}
    >>> torch.func.functional_call(torch.nn.Linear(2, 1), weights, torch.ones(2))
    tensor([6.])
    """
    given = _merged(parameter_and_buffer_dicts)
    originals: dict[str, Tensor] = dict(module.named_parameters(remove_duplicate=False))
    originals.update(module.named_buffers(remove_duplicate=False))
    if tie_weights:
        _tie(given, originals)
    if strict:
        _check_names(given, originals)
    if not isinstance(args, tuple):
        args = () if args is None else (args,)
    with contextlib.ExitStack() as afterwards:
        for name, value in given.items():
            path, _, key = name.rpartition(".")
            owner = module.get_submodule(path)
            tables: list[dict[str, Any]] = [owner._parameters, owner._buffers, vars(owner)]
            for table in tables:
                if key in table:
                    afterwards.callback(table.__setitem__, key, table[key])
                    table[key] = value
        return module(*args, **(kwargs or {}))


def _merged(dicts: Any) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for part in dicts if isinstance(dicts, list | tuple) else [dicts]:
        if not isinstance(part, Mapping):
            raise ValueError(
                f"functional_call needs a dict of tensors or a list of such dicts, not a "
                f"{type(part).__name__}. For a module's own, use dict(module.named_parameters())."
            )
        for name, value in part.items():
            if name in given:
                raise ValueError(f"{name!r} is given twice. Give each name once.")
            if not isinstance(value, Tensor | None):
                raise TypeError(f"{name!r} must be given a tensor, not {type(value).__name__}.")
            given[name] = value
    return given


def _tie(given: dict[str, Any], originals: dict[str, Any]) -> None:
    """Give each new tensor to the other names of the one that it replaces."""
    for name, value in list(given.items()):
        if name not in originals:
            continue
        for twin, original in originals.items():
            if original is originals[name] and given.setdefault(twin, value) is not value:
                raise ValueError(
                    f"{name!r} and {twin!r} are one tensor in the module but are given "
                    "different values. Give one of them, or pass tie_weights=False."
                )


def _check_names(given: dict[str, Any], originals: dict[str, Any]) -> None:
    absent = [name for name in originals if name not in given]
    unknown = [name for name in given if name not in originals]
    if absent or unknown:
        raise RuntimeError(f"With strict=True, {absent} are missing and {unknown} are unknown.")


def stack_module_state(models: Sequence[Module]) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """Stack the parameters of like models, and their buffers, for `vmap` over `functional_call`.

    The stacks are new leaves, so training them leaves the models as they are.
    """
    if len({(type(model), model.training) for model in models}) != 1:
        modes = "either all in training mode or all in eval mode"
        raise RuntimeError(f"stack_module_state needs models of the same class, {modes}.")
    parameters = _stacked([dict(model.named_parameters()) for model in models])
    return parameters, _stacked([dict(model.named_buffers()) for model in models])


def _stacked(states: list[dict[str, Any]]) -> dict[str, Tensor]:
    stacks = {name: stack([state[name] for state in states]) for name in states[0]}
    return {name: x.detach().requires_grad_(x.requires_grad) for name, x in stacks.items()}
