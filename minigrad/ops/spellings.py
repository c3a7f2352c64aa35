"""An op's other spellings, derived from its function: `x.exp_()`, `x + y`, `2 + x`, `axis=`.

Each wrapper is also where a call from the reader enters minigrad, and so where an error leaves it.
There it loses our frames, so that its traceback ends at the reader's own line.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from minigrad.core import IN_PLACE, Tensor, shorten
from minigrad.core.advanced.promotion import OperandError
from minigrad.ops.arguments import check_tensor

F = TypeVar("F", bound=Callable[..., Any])
Operator = Callable[[Any, Any], Tensor]


def public(function: F) -> F:
    """For a function that readers call, and that needs none of the wrappers below."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            shorten(error)
            raise

    return cast(F, call)


def tensor_op(function: F) -> F:
    """Check that the first argument is a tensor, and accept NumPy's keywords."""

    @functools.wraps(function)
    def call(input: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            if not isinstance(input, Tensor):
                check_tensor(input, f"the input of {function.__name__}")
            if kwargs:
                is_numpys = "axis" in kwargs or "keepdims" in kwargs
                return function(input, *args, **(_respelled(kwargs) if is_numpys else kwargs))
            return function(input, *args) if args else function(input)
        except Exception as error:
            shorten(error)
            raise

    return cast(F, call)


def numpy_keywords(function: F) -> F:
    """Accept `axis=` for `dim=`, and `keepdims=` for `keepdim=`."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **_respelled(kwargs))

    return public(cast(F, call))


def _respelled(kwargs: dict[str, Any]) -> dict[str, Any]:
    for theirs, ours in ("axis", "dim"), ("keepdims", "keepdim"):
        if theirs in kwargs and ours not in kwargs:
            kwargs[ours] = kwargs.pop(theirs)
    return kwargs


def _unwrapped(function: F) -> F:
    """One wrapper is enough, and each costs time."""
    return cast(F, getattr(function, "__wrapped__", function))


def in_place(
    function: Callable[..., Tensor], example: str = "", factor: str = ""
) -> Callable[..., Tensor]:
    """The keyword `factor` may also come first: older programs write `x.add_(-lr, grad)`."""
    plain = _unwrapped(function)
    with_factor = plain.__code__.co_argcount if factor else None

    def method(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        try:
            if not kwargs and len(args) < 2:  # a call without `*` and `**` is quicker
                return plain(self, args[0], out=IN_PLACE) if args else plain(self, out=IN_PLACE)
            if len(args) == with_factor and isinstance(args[-1], Tensor):
                return plain(self, *args[1:], out=IN_PLACE, **{factor: args[0]}, **kwargs)
            return plain(self, *args, out=IN_PLACE, **kwargs)
        except Exception as error:
            shorten(error)
            raise

    method.__name__ = method.__qualname__ = f"{function.__name__}_"
    method.__module__ = function.__module__
    method.__doc__ = f"`{function.__name__}`, in place.\n\n{example}".strip()
    return method


def one_by_one(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """The method also takes `x.reshape(2, 3)`, where the function needs `(2, 3)`."""

    def method(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        if args and not isinstance(args[0], tuple | list):
            return function(self, args, **kwargs)
        return function(self, *args, **kwargs)

    method.__name__ = method.__qualname__ = function.__name__
    method.__doc__ = f"`minigrad.{function.__name__}`, whose integers may also come one by one."
    _, prompt, example = inspect.cleandoc(function.__doc__ or "").partition(">>>")
    method.__doc__ += f"\n\n{prompt}{example}".rstrip()
    return method


def operator(function: Callable[..., Tensor], reflected: bool = False) -> Operator:
    plain = _unwrapped(function)

    def method(self: Tensor, other: Any) -> Tensor:
        try:
            return plain(self, other)
        except OperandError:  # Python then asks `other`, and raises a TypeError if it declines too
            if reflected and isinstance(other, np.ndarray):
                raise TypeError(
                    "unsupported operand types: a NumPy array on the left and a tensor on the "
                    "right. Make the array a tensor first, with torch.from_numpy(array)."
                ) from None
            return NotImplemented  # type: ignore[no-any-return]
        except Exception as error:
            shorten(error)
            raise

    return method


def operators(function: Callable[..., Tensor]) -> tuple[Operator, Operator, Operator]:
    """The methods behind `x + y`, `2 + x` and `x += y`."""
    plain = _unwrapped(function)
    reflected = operator(lambda self, other: plain(other, self), reflected=True)
    augmented = operator(lambda self, other: plain(self, other, out=IN_PLACE))
    return operator(function), reflected, augmented
