"""Making tensors: of one value. The options that every factory takes are here too."""

import functools
from collections.abc import Sequence
from typing import Any, TypedDict, Unpack, cast

from minigrad.backend import DType, Shape, devices, dtypes, library_for, library_of, order_of
from minigrad.core import Tensor, wrap
from minigrad.core.advanced.out import write_out
from minigrad.ops.arguments import Number, check_tensor, fitted, new_shape, number
from minigrad.ops.creation.from_data import tensor
from minigrad.ops.likeness import laid_out
from minigrad.ops.spellings import F, public, tensor_op


class Options(TypedDict, total=False):
    """The keywords that every factory takes."""

    dtype: DType
    device: devices.DeviceLike | None
    requires_grad: bool
    out: Tensor | None  # a tensor to hold the result, resized if need be
    pin_memory: bool  # accepted, and does nothing


def filled(
    shape: Shape,
    value: Any,
    like: Tensor | None = None,
    /,
    dtype: DType = None,
    device: devices.DeviceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
    **others: Any,
) -> Tensor:
    """A new leaf. What the options leave open is taken from `like`, if there is one."""
    if others:
        raise TypeError(f"a factory takes dtype, device and requires_grad, not {min(others)!r}")
    usual = dtypes.get_default_dtype().numpy if like is None else like._array.dtype
    kind = dtypes.numpy_dtype(dtype, usual)
    xp = library_for(device) if like is None or device is not None else library_of(like._array)
    is_zero = type(value) is int and value == 0  # zeroed memory costs nothing until it is used
    array = xp.zeros(shape, kind) if is_zero else xp.empty(shape, kind)
    if value is not ... and not is_zero:  # with `...`, it holds whatever was in that memory
        array.fill(fitted(value, kind))
    leaf = wrap(array)
    return leaf if requires_grad is False else leaf.requires_grad_(requires_grad)


def factory(function: F) -> F:
    """Accept `out=`, a tensor that decides the dtype and the device and receives the result."""

    @functools.wraps(function)
    def make(*args: Any, out: Tensor | None = None, **options: Any) -> Any:
        if out is None:
            return function(*args, **options)
        check_tensor(out, "out")
        if "generator" in (function.__kwdefaults__ or ()) and not out.is_contiguous():
            raise NotImplementedError("minigrad draws only into a contiguous out=; use uniform_")
        if options.get("dtype") not in (None, out.dtype):
            raise RuntimeError(f"dtype is {options['dtype']}, but out holds {out.dtype}")
        tracked = options.pop("requires_grad", False)
        new = function(*args, **options | {"dtype": out.dtype, "device": out.device})
        return write_out(out, new).requires_grad_(tracked)

    return public(cast(F, make))


@factory
def empty(*sizes: Any, size: Sequence[int] | None = None, **options: Unpack[Options]) -> Tensor:
    """A tensor whose values are whatever was in its memory.

    >>> torch.empty(2, 3).shape
    torch.Size([2, 3])
    """
    return filled(new_shape(sizes, size), ..., **options)


@factory
def zeros(*sizes: Any, size: Sequence[int] | None = None, **options: Unpack[Options]) -> Tensor:
    """A tensor of zeros. Every factory takes `dtype`, `device` and `requires_grad`.

    >>> torch.zeros(2, requires_grad=True)
    tensor([0., 0.], requires_grad=True)
    """
    return filled(new_shape(sizes, size), 0, **options)


@factory
def ones(*sizes: Any, size: Sequence[int] | None = None, **options: Unpack[Options]) -> Tensor:
    """A tensor of ones.

    >>> torch.ones(2, 3)
    tensor([[1., 1., 1.],
            [1., 1., 1.]])
    """
    return filled(new_shape(sizes, size), 1, **options)


@factory
def full(size: Sequence[int], fill_value: Number, **options: Unpack[Options]) -> Tensor:
    """A tensor that holds `fill_value`, whose type also decides the dtype.

    >>> torch.full((2,), 7)
    tensor([7, 7])
    """
    if not isinstance(size, (tuple, list)):
        raise TypeError(f"the size must be a tuple, such as ({size!r},)")
    value = number(fill_value)
    options["dtype"] = options.get("dtype") or dtypes.dtype_of(dtypes.common_dtype([value]))
    return filled(new_shape((size,)), value, **options)


def _like(input: Tensor, value: Any, options: Options) -> Tensor:
    return laid_out(filled(input._array.shape, value, input, **options), order_of(input._array))


@tensor_op
def empty_like(input: Tensor, **options: Unpack[Options]) -> Tensor:
    """`empty`, with the input's shape, dtype, device and order in memory."""
    return _like(input, ..., options)


@tensor_op
def zeros_like(input: Tensor, **options: Unpack[Options]) -> Tensor:
    """`zeros`, with the input's shape, dtype, device and order in memory.

    >>> torch.zeros_like(torch.tensor([5, 6]))
    tensor([0, 0])
    """
    return _like(input, 0, options)


@tensor_op
def ones_like(input: Tensor, **options: Unpack[Options]) -> Tensor:
    """`ones`, with the input's shape, dtype, device and order in memory.

    >>> torch.ones_like(torch.tensor([5, 6]))
    tensor([1, 1])
    """
    return _like(input, 1, options)


@tensor_op
def full_like(input: Tensor, fill_value: Number, **options: Unpack[Options]) -> Tensor:
    """`full`, with the input's shape, dtype, device and order in memory."""
    return _like(input, number(fill_value), options)


@public
def new_zeros(input: Tensor, *sizes: Any, size: Any = None, **options: Unpack[Options]) -> Tensor:
    """A new tensor of zeros, with this one's dtype and device."""
    return filled(new_shape(sizes, size), 0, input, **options)


@public
def new_ones(input: Tensor, *sizes: Any, size: Any = None, **options: Unpack[Options]) -> Tensor:
    """A new tensor of ones, with this one's dtype and device."""
    return filled(new_shape(sizes, size), 1, input, **options)


@public
def new_full(input: Tensor, size: Any, fill_value: Number, **options: Unpack[Options]) -> Tensor:
    """A new tensor that holds `fill_value`, with this one's dtype and device."""
    return filled(new_shape((size,)), fill_value, input, **options)


@public
def new_empty(input: Tensor, *sizes: Any, size: Any = None, **options: Unpack[Options]) -> Tensor:
    """A new tensor of whatever was in its memory, with this one's dtype and device."""
    return filled(new_shape(sizes, size), ..., input, **options)


@public
def new_tensor(input: Tensor, data: Any, **options: Unpack[Options]) -> Tensor:
    """`torch.tensor(data)`, with this one's dtype and device."""
    options["dtype"] = options.get("dtype") or input.dtype
    options["device"] = options.get("device") or input.device
    return tensor(data, **options)  # type: ignore[misc]


class CreationMethods:
    new_empty, new_full, new_ones = new_empty, new_full, new_ones
    new_tensor, new_zeros = new_tensor, new_zeros
