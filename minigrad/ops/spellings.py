"""An op's other spellings, derived from its function: `x.exp_()`, `x + y`, `2 + x`, `axis=`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from minigrad.extend import IN_PLACE, OperandError, Tensor
from minigrad.ops.arguments import check_tensor

F = TypeVar("F", bound=Callable[..., Any])


def tensor_op(function: F) -> F:
    """Check that the first argument is a tensor, and accept NumPy's keywords."""

    @functools.wraps(function)
    def call(input: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(input, Tensor):
            check_tensor(input, f"the input of {function.__name__}")
        return function(input, *args, **_respelled(kwargs)) if kwargs else function(input, *args)

    return cast(F, call)


def numpy_keywords(function: F) -> F:
    """Accept `axis=` for `dim=`, and `keepdims=` for `keepdim=`."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **_respelled(kwargs))

    return cast(F, call)


def _respelled(kwargs: dict[str, Any]) -> dict[str, Any]:
    for theirs, ours in ("axis", "dim"), ("keepdims", "keepdim"):
        if theirs in kwargs and ours not in kwargs:
            kwargs[ours] = kwargs.pop(theirs)
    return kwargs


Operator = Callable[[Any, Any], Tensor]


def in_place(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def method(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return function(self, *args, out=IN_PLACE, **kwargs)

    method.__name__ = method.__qualname__ = f"{function.__name__}_"
    method.__doc__ = f"`{function.__name__}`, in place."
    return method


def one_by_one(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """The method also takes `x.reshape(2, 3)`, where the function needs `(2, 3)`."""

    def method(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        if args and not isinstance(args[0], tuple | list):
            return function(self, args, **kwargs)
        return function(self, *args, **kwargs)

    method.__name__ = method.__qualname__ = function.__name__
    method.__doc__ = f"`minigrad.{function.__name__}`, whose integers may also come one by one."
    return method


def operator(function: Callable[..., Tensor], reflected: bool = False) -> Operator:
    def method(self: Tensor, other: Any) -> Tensor:
        try:
            return function(self, other)
        except OperandError:  # Python then asks `other`, and raises a TypeError if it declines too
            if reflected and isinstance(other, np.ndarray):
                raise TypeError(
                    "unsupported operand types: a NumPy array on the left and a tensor on the "
                    "right. Make the array a tensor first, with torch.from_numpy(array)."
                ) from None
            return NotImplemented  # type: ignore[no-any-return]

    return method


def operators(function: Callable[..., Tensor]) -> tuple[Operator, Operator, Operator]:
    """The methods behind `x + y`, `2 + x` and `x += y`."""
    reflected = operator(lambda self, other: function(other, self), reflected=True)
    augmented = operator(lambda self, other: function(self, other, out=IN_PLACE))
    return operator(function), reflected, augmented
