"""Copies and views: into new memory (`to`, `contiguous`), or over old (`copy_`, `fill_`).

`clone` and `detach` are in the engine, in core/copies.py.
"""

import builtins
from typing import Any

import numpy as np

from minigrad.backend import DType, NumpyDtype, broadcast, devices, dtypes, library_for
from minigrad.backend.arrays import QUIET, Array, assign, library_of, order_of, to_device
from minigrad.core import Args, Clone, Linear, Tensor, apply, apply_in_place, copies, wrap
from minigrad.ops.arguments import Operand, check_tensor, fitted
from minigrad.ops.likeness import laid_out
from minigrad.ops.spellings import public, tensor_op


@public
def contiguous(input: Tensor) -> Tensor:
    """The tensor itself if it is contiguous, or else a contiguous copy.

    >>> torch.zeros(2, 3).T.contiguous().stride()
    (2, 1)
    """
    return input if input._array.flags.c_contiguous else apply(Clone, input, None)


class ToCopy(Linear):
    def forward(self, input: Array, dtype: NumpyDtype, xp: Any) -> Array:
        return to_device(input.astype(dtype), xp)

    def d_input(self, grad: Tensor) -> Tensor:
        return grad  # backward gives every gradient the dtype and the device of its input

    def run(self, args: Args) -> Tensor:
        input, dtype, xp = args
        array = QUIET.copy().run(self.forward, input._array, dtype, xp)
        return laid_out(wrap(array), order_of(input._array))


def converted(input: Tensor, dtype: dtypes.dtype) -> Tensor:
    """The tensor itself if it has this dtype, or else a recorded copy."""
    if input._array.dtype == dtype.numpy:
        return input
    return apply(ToCopy, input, dtype.numpy, library_of(input._array))


def promoted(a: Any, b: Any) -> tuple[Any, Any]:
    """For a rule that may get bare arrays: the two in PyTorch's common dtype, and not NumPy's."""
    if isinstance(a, Tensor) or getattr(b, "dtype", a.dtype) == a.dtype:
        return a, b
    dtype = dtypes.common_dtype([np.asarray(a), np.asarray(b)])
    return a.astype(dtype, copy=False), b.astype(dtype, copy=False)


@public
def to(
    input: Tensor,
    *args: Any,
    device: devices.DeviceLike | None = None,
    dtype: DType = None,
    non_blocking: bool = False,
    copy: bool = False,
) -> Tensor:
    """Convert to a dtype, a device, both, or those of another tensor.

    If nothing changes, the result is the tensor itself. Otherwise it is a recorded copy, and so
    not a leaf. `non_blocking` is accepted, but every copy is finished before it is used.

    >>> torch.ones(2, requires_grad=True).to(torch.float64)
    tensor([1., 1.], dtype=torch.float64, grad_fn=<ToCopyBackward0>)
    """
    for arg in args:
        if isinstance(arg, Tensor) and device is None and dtype is None:
            device, dtype = arg.device, arg.dtype
        elif isinstance(arg, (dtypes.dtype, type)) and dtype is None:
            dtype = arg  # type: ignore[assignment]
        elif device is None and (dtype is None or len(args) == 1):
            device = arg
        else:
            raise TypeError(
                f"to() takes a tensor, or a device and then a dtype, each once; {arg!r} is one "
                "too many. Pass copy and non_blocking by keyword."
            )
    here = library_of(input._array)
    xp = here if device is None else library_for(device)
    target = dtypes.numpy_dtype(dtype, input._array.dtype)
    if xp is here and target == input._array.dtype and not copy:
        return input
    return apply(ToCopy, input, target, xp)


class Copy(Linear):
    label = "CopyBackwards"

    def forward(self, input: Array, src: Array) -> Array:
        return self.xp.broadcast_to(to_device(src, self.xp), input.shape).astype(input.dtype)

    def d_input(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)  # the old values are gone, so they matter to nothing

    def d_src(self, grad: Tensor) -> Tensor:
        return grad

    def unwrap(self, args: Args) -> list[Any]:
        self.xp = library_of(args[0]._array)  # the source may be on any device
        return [arg._array for arg in args]

    def update(self, args: Args) -> None:
        target, src = self.unwrap(args)
        QUIET.copy().run(assign, target, to_device(src, self.xp))


@public
def copy_(input: Tensor, other: Operand, non_blocking: bool = False) -> Tensor:
    """Overwrite the values with those of `other`, broadcast, converted and moved to fit.

    >>> torch.zeros(2, 2).copy_(torch.tensor([1, 2]))
    tensor([[1., 2.],
            [1., 2.]])
    """
    src = wrap(np.asarray(other)) if isinstance(other, (int, float)) else other
    check_tensor(src, "the source of copy_")
    shape, given = input._array.shape, src._array.shape
    if given != shape and broadcast(shape, given) != shape:
        raise RuntimeError(f"values of shape {given} do not fit into a target of shape {shape}")
    return apply_in_place(Copy, input, src)


class FillWithTensor(Copy):
    label, writes_one_value = "FillBackward3", True


class Fill(Linear):
    label, writes_one_value = "FillBackward2", True

    def forward(self, input: Array, value: Any) -> Array:
        return self.xp.full(input.shape, value, dtype=input.dtype)

    def d_input(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)

    def jvp(self, args: Args, tangents: list[Tensor | None], result: Tensor) -> Tensor:
        return result.new_zeros(result.shape)

    def update(self, args: Args) -> None:
        assign(args[0]._array, args[1])


class Zero(Fill):
    """`Fill` under the name that PyTorch shows: ZeroBackward0."""


@public
def fill_(input: Tensor, value: Operand) -> Tensor:
    """Set every element to `value`.

    >>> torch.zeros(2).fill_(7)
    tensor([7., 7.])
    """
    if not isinstance(value, Tensor):
        return apply_in_place(Fill, input, fitted(value, input._array.dtype))
    if value.ndim:
        raise RuntimeError(f"fill_ takes one value, not shape {tuple(value.shape)}; use copy_")
    return apply_in_place(FillWithTensor, input, value)


@public
def zero_(input: Tensor) -> Tensor:
    """Set every element to 0.

    >>> torch.ones(2).zero_()
    tensor([0., 0.])
    """
    return apply_in_place(Zero, input, input._array.dtype.type(0))


clone, detach = tensor_op(copies.clone), tensor_op(copies.detach)
clone.__module__ = detach.__module__ = __name__  # where `pickle` looks for them


class CopyMethods:
    clone, contiguous, detach, to = clone, contiguous, detach, to
    copy_, fill_, zero_ = copy_, fill_, zero_

    def cpu(self: Any) -> Tensor:
        """`to("cpu")`.

        >>> x = torch.zeros(2)
        >>> x.cpu() is x
        True
        """
        return apply(ToCopy, self, self._array.dtype, np) if self.is_cuda else self

    def cuda(
        self: Any, device: devices.DeviceLike | None = None, non_blocking: builtins.bool = False
    ) -> Tensor:
        """`to("cuda")`."""
        if device is not None and devices.device(device).type != "cuda":
            raise RuntimeError(f"cuda() moves to the GPU, not to {device!r}; use to({device!r})")
        return to(self, device or devices.CUDA)

    def pin_memory(self: Any) -> Tensor:
        """A copy. Its memory is not pinned, which would change only the speed."""
        return to(self, copy=True)

    def type_as(self: Any, other: Tensor) -> Tensor:
        """`to(other)`."""
        check_tensor(other, "other")
        return to(self, other)

    def half(self: Any) -> Tensor:
        """`to(torch.float16)`."""
        return converted(self, dtypes.float16)

    def float(self: Any) -> Tensor:
        """`to(torch.float32)`.

        >>> torch.tensor([True, False]).float()
        tensor([1., 0.])
        """
        return converted(self, dtypes.float32)

    def double(self: Any) -> Tensor:
        """`to(torch.float64)`.

        >>> torch.ones(2).double()
        tensor([1., 1.], dtype=torch.float64)
        """
        return converted(self, dtypes.float64)

    def byte(self: Any) -> Tensor:
        """`to(torch.uint8)`."""
        return converted(self, dtypes.uint8)

    def char(self: Any) -> Tensor:
        """`to(torch.int8)`."""
        return converted(self, dtypes.int8)

    def short(self: Any) -> Tensor:
        """`to(torch.int16)`."""
        return converted(self, dtypes.int16)

    def int(self: Any) -> Tensor:
        """`to(torch.int32)`.

        >>> torch.tensor([1.9, -1.9]).int()
        tensor([ 1, -1], dtype=torch.int32)
        """
        return converted(self, dtypes.int32)

    def long(self: Any) -> Tensor:
        """`to(torch.int64)`.

        >>> torch.tensor([1.9, -1.9]).long()
        tensor([ 1, -1])
        """
        return converted(self, dtypes.int64)

    def bool(self: Any) -> Tensor:
        """`to(torch.bool)`."""
        return converted(self, dtypes.bool_)
