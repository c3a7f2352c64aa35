"""Reading and checking the arguments that many ops share: tensors, dims, sizes and numbers."""

import math
import operator
from typing import Any, SupportsIndex, TypeAlias, cast

import numpy as np

from minigrad.backend import NumpyDtype, Shape, remembered
from minigrad.core import Tensor

Number: TypeAlias = bool | int | float
Operand: TypeAlias = Tensor | Number
Dims: TypeAlias = int | tuple[int, ...] | list[int] | None


def check_tensor(value: Any, what: str) -> None:
    if not isinstance(value, Tensor):
        kind = "another library's" if hasattr(value, "grad_fn") else type(value).__name__
        raise TypeError(f"{what} must be a tensor, not {kind}; torch.tensor(data) makes one")


def check_mask(mask: Tensor) -> None:
    check_tensor(mask, "a mask")
    if mask._array.dtype.kind != "b":
        raise RuntimeError(f"a mask must be a bool tensor, such as x > 0, not {mask.dtype}")


def check_floating(input: Tensor, op: str, error: type[Exception] = RuntimeError) -> None:
    if input._array.dtype.kind != "f":
        raise error(f"{op} needs a floating-point tensor, not {input.dtype}; use .float() first")


def check_same_dtype(op: str, a: Tensor, b: Tensor) -> None:
    if a._array.dtype != b._array.dtype:
        if {a._array.dtype.name, b._array.dtype.name} == {"float32", "float64"}:
            fix = ".float(): NumPy's floats are float64, and a tensor's are float32"
        else:
            fix = ".to(dtype)"
        raise RuntimeError(
            f"{op} needs tensors of the same dtype, but got {a.dtype} and {b.dtype}. Convert one, "
            f"for example with {fix}."
        )


def flag(value: Any, name: str) -> bool:
    """Only a bool will do: otherwise the 1 in `x.sum(0, 1)` would quietly mean `keepdim`."""
    if type(value) is not bool:
        hint = "; several dims go in one tuple, as in (0, 1)" if name == "keepdim" else ""
        raise TypeError(f"{name} must be True or False, not {value!r}{hint}")
    return value


def integer(value: Any, what: str = "a dim") -> int:
    if type(value) is int:
        return value
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{what} must be an integer, not {value!r}")
    return operator.index(value)


def integers(values: tuple[Any, ...], what: str = "a size") -> tuple[int, ...]:
    """Read `*size`, which may be given as `2, 3` or as `(2, 3)`."""
    if len(values) == 1 and isinstance(values[0], (tuple, list)):
        values = tuple(values[0])
    for value in values:
        if type(value) is not int:
            return tuple([integer(each, what) for each in values])
    return values


def tuple_of(values: Any, what: str) -> tuple[int, ...]:
    """Read integers that must come in a tuple or a list, even if there is only one."""
    if not isinstance(values, (tuple, list)):
        raise TypeError(f"{what} must be a tuple of integers, as in (2,) or (2, 3), not {values!r}")
    return integers((values,), f"each of {what}")


def sequence_of(args: tuple[Any, ...], keyword: Any, what: str) -> tuple[int, ...]:
    """Read integers that may come one by one, as a sequence, or under a keyword."""
    if args and keyword is not None:
        raise TypeError(f"{what} were given twice: as {args}, and by keyword as {keyword}")
    if not args and keyword is None:
        raise TypeError(f"{what} are missing: pass them as in (2, 3), or () if there are none")
    return integers(args, f"each of {what}") if args else tuple_of(keyword, what)


def new_shape(size: tuple[Any, ...], keyword: Any = None) -> Shape:
    """Read the size of a new tensor, given by position or as a keyword."""
    return _possible(sequence_of(size, keyword, "the sizes"))


@remembered
def _possible(shape: Shape) -> Shape:
    if shape and min(shape) < 0:
        raise RuntimeError(f"a tensor cannot have a negative dimension, as in the size {shape}")
    if math.prod(shape) >= 2**60:
        raise RuntimeError(f"a tensor of size {shape} is too large for any memory")
    return shape


def dim_of(dim: Any, ndim: int) -> int:
    """A dim counted from the front. A 0-dim tensor is taken to have the dims 0 and -1."""
    given, count = dim if type(dim) is int else integer(dim), ndim or 1
    if not -count <= given < count:
        raise IndexError(f"dimension out of range: expected {-count} to {count - 1}, but got {dim}")
    return given % count


def dims_of(dims: Dims, ndim: int) -> tuple[int, ...]:
    """Several different dims, sorted. None, or none at all, means all of them."""
    return _sorted_dims(() if dims is None else integers((dims,), "a dim"), ndim)


@remembered
def _sorted_dims(given: tuple[int, ...], ndim: int) -> tuple[int, ...]:
    chosen = sorted([dim_of(dim, ndim) for dim in given])
    if len(set(chosen)) < len(chosen):
        raise RuntimeError(f"the dims {given} name one dimension twice")
    return tuple(chosen) if chosen and ndim else tuple(range(ndim))


def number(value: Any) -> Number:
    """A Python number, from a number of any sort or a 0-dim tensor."""
    if type(value) is float or type(value) is int:
        return value
    if isinstance(value, (np.number, np.bool_)):
        value = value.item()
    if isinstance(value, (int, float)):
        return value
    if not isinstance(value, Tensor):
        raise TypeError(f"expected a real number, but got {value!r:.40}")
    if value.ndim:
        raise TypeError(f"expected a number, but got a tensor of shape {tuple(value.shape)}")
    if value.requires_grad:
        raise TypeError(
            "expected a number, but got a tensor that requires grad, whose history would be lost. "
            "Pass its .item() to say so, or keep the history with an op such as * or expand()."
        )
    return cast(Number, value.item())


def fitted(value: Any, dtype: NumpyDtype) -> Any:
    """A number as a NumPy scalar of this dtype, which must be able to hold it."""
    value = number(value)
    if 0 <= value < 128 and (dtype.kind == "f" or type(value) is int):  # any dtype holds these
        return dtype.type(value)
    if dtype.kind == "f":
        fits = not math.isfinite(value) or abs(value) <= float(np.finfo(dtype).max)
    else:  # as in C, -1 is a way to write an unsigned 255
        top = 2 ** (8 * dtype.itemsize - (dtype.kind == "i"))
        wraps = dtype.kind == "u" and isinstance(value, int)
        bottom = -top if dtype.kind == "i" else 1 - top if wraps else 0
        fits = dtype.kind == "b" or bottom <= value <= top - 1
    if not fits:
        raise RuntimeError(f"{value} cannot be converted to {dtype} without overflow")
    return np.asarray(value).astype(dtype)[()]
