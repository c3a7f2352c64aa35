"""The named tuples that some ops return, such as the `values` and `indices` of `max`."""

import functools
from collections import namedtuple
from typing import Any

from minigrad.core import Tensor


class NamedResult:
    __slots__ = ()
    _fields: tuple[str, ...]

    def __repr__(self) -> str:
        fields = ",\n".join(f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"torch.return_types.{type(self).__name__}(\n{fields})"

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"'torch.return_types.{type(self).__name__}' object has no attribute {name!r}: it is "
            f"a tuple of tensors. Take its .{' or its .'.join(self._fields)} first."
        )

    def __reduce__(self: Any) -> tuple[Any, ...]:
        return functools.partial(named_result, **self._asdict()), (type(self).__name__,)


@functools.cache
def _return_type(op: str, fields: tuple[str, ...]) -> Any:
    return type(op, (NamedResult, namedtuple(op, fields)), {"__slots__": ()})


def named_result(op: str, **fields: Tensor) -> Any:
    return _return_type(op, tuple(fields))(*fields.values())
