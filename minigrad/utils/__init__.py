"""Helpers for everyday work with tensors, and the `benchmark`, `checkpoint` and `data` submodules.

The helpers are minigrad's own: `torch.utils` does not have them. Their names follow the borch
and Jacinle libraries.
"""

import importlib
from typing import TYPE_CHECKING, Any

from minigrad._left_out import missing
from minigrad.utils._convert import (
    as_cpu,
    as_cuda,
    as_detached,
    as_float,
    as_numpy,
    as_tensor,
    as_variable,
    mark_volatile,
)
from minigrad.utils._derivatives import hessian, jacobian
from minigrad.utils._helpers import (
    detach_copy_tensors,
    detach_tensor_dict,
    dict_values_to_tensor,
    get_device,
    grads_to_none,
    is_numeric,
    is_optimizable_leaf_tensor,
    one_hot,
    seed,
    update_tensor_data,
)

if TYPE_CHECKING:
    from minigrad.utils import benchmark, checkpoint, data

__all__ = [
    "as_cpu",
    "as_cuda",
    "as_detached",
    "as_float",
    "as_numpy",
    "as_tensor",
    "as_variable",
    "benchmark",
    "checkpoint",
    "data",
    "detach_copy_tensors",
    "detach_tensor_dict",
    "dict_values_to_tensor",
    "get_device",
    "grads_to_none",
    "hessian",
    "is_numeric",
    "is_optimizable_leaf_tensor",
    "jacobian",
    "mark_volatile",
    "one_hot",
    "seed",
    "update_tensor_data",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("benchmark", "checkpoint", "data"):
            return importlib.import_module(f"{__name__}.{name}")
        raise missing(__name__, name)
