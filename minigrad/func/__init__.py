"""Transforms that take a function and return its derivative, or its batched form, as a function.

Arguments and results may be nested tuples, lists and dicts of tensors. Transforms nest in any
order, and never touch a leaf's `.grad`. A result requires grad only if it depends on a tensor
that required grad outside the transform. With `has_aux=True` the function returns a pair, whose
second item is passed through without being differentiated.
"""

from typing import TYPE_CHECKING, Any

from minigrad._left_out import missing
from minigrad.func._forward import jvp
from minigrad.func._functional_call import functional_call, stack_module_state
from minigrad.func._jacobians import hessian, jacfwd, jacrev
from minigrad.func._reverse import grad, grad_and_value, vjp
from minigrad.func._vmap import vmap

__all__ = [
    "functional_call",
    "grad",
    "grad_and_value",
    "hessian",
    "jacfwd",
    "jacrev",
    "jvp",
    "stack_module_state",
    "vjp",
    "vmap",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        raise missing(__name__, name)
