"""Operands that do not match: mixed dtypes, devices and strides, treated as PyTorch treats them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from minigrad.backend import dtypes
from minigrad.backend.arrays import QUIET, Array, assign, device_of, in_order, library_of, to_device
from minigrad.backend.dtypes import NumpyDtype
from minigrad.backend.layout import Shape, broadcast, memory_order
from minigrad.core.state import Tensor, wrap

if TYPE_CHECKING:
    from minigrad.core.op import Args, Op


class OperandError(TypeError):
    """Something that is neither a tensor nor a number was used as one."""


def operand_of(arg: Any) -> Any:
    """A tensor's array, or a Python number."""
    if isinstance(arg, Tensor):
        return arg._array
    if isinstance(arg, np.generic):
        arg = arg.item() if isinstance(arg, np.number | np.bool_) else arg
    if not isinstance(arg, (int, float)):
        raise OperandError(
            f"expected a tensor or a real number, but got {type(arg).__name__}. "
            "torch.tensor(data) makes a tensor from a list or an array."
        )
    return arg


def library_of_all(args: Args) -> Any:
    """The array library of the tensors among `args`, which must all be on one device."""
    first = None
    for arg in args:
        if isinstance(arg, Tensor):
            if first is None:
                first = arg._array
            elif type(arg._array) is not type(first):
                raise RuntimeError(
                    f"an op needs all its tensors on the same device, but got {device_of(first)} "
                    f"and {device_of(arg._array)}. Move one of them with .to(device)."
                )
    return library_of(first)


def in_float32(op: Op, arrays: list[Any]) -> Array:
    """Run an op on float16 arrays in float32, so that its rounding errors do not add up."""
    half = dtypes.float16.numpy
    wide = [a.astype(np.float32) if getattr(a, "dtype", None) is half else a for a in arrays]
    result = QUIET.copy().run(op.forward, *wide)
    return op.xp.asarray(QUIET.copy().run(result.astype, half), order="C")


class Mixing:
    """A base class of elementwise ops: type promotion, broadcasting and the result's layout."""

    gives_float: ClassVar[bool] = False  # integers become floats, as in `/` and `exp`
    gives_bool: ClassVar[bool] = False
    refuses_bool: ClassVar[type[Exception] | None] = None  # the error, if bools make no sense
    optional: ClassVar[bool] = False  # whether an operand may be None

    label: str
    forward: Callable[..., Any]
    xp: Any

    def run_mixed(self, args: Args) -> Tensor:
        return wrap(QUIET.copy().run(self._run_any, args))

    def _run_any(self, args: Args) -> Array:
        operands = [None if arg is None and self.optional else operand_of(arg) for arg in args]
        arrays = [arg._array for arg in args if isinstance(arg, Tensor)]
        if not arrays:
            raise TypeError(
                f"this op needs a tensor, but got only {', '.join(map(repr, args))}. "
                "torch.tensor(number) makes one, and the math module takes plain numbers."
            )
        shape, contiguous = arrays[0].shape, True
        for array in arrays:
            contiguous = contiguous and array.flags.c_contiguous
            if array.shape != shape:
                shape = broadcast(*[array.shape for array in arrays])
            if type(array) is not np.ndarray:
                # As in PyTorch, a 0-dim tensor on the CPU may join an op on the GPU, like a number.
                tensors = [arg for arg in args if isinstance(arg, Tensor)]
                self.xp = library_of_all([x for x in tensors if x.ndim or x.is_cuda])
        dtype = self.dtype_for([x for x in operands if x is not None])
        # float16 is computed in float32, but a number that it is compared with is rounded to it.
        half = dtype is dtypes.float16.numpy and not self.gives_bool
        working = dtypes.float32.numpy if half else dtype
        result = self.forward(*[self.convert(n, x, working) for n, x in enumerate(operands)])
        result = self.xp.asarray(result, dtype=dtypes.bool_.numpy if self.gives_bool else dtype)
        if len(shape) < 2 or (contiguous and result.flags.c_contiguous):
            return result
        # The result's dimensions lie in memory in the same order as its operands' do.
        strides = tuple([_broadcast_strides(array, shape) for array in arrays])
        return in_order(result, memory_order(shape, strides))

    def dtype_for(self, operands: Args) -> NumpyDtype:
        dtype = dtypes.common_dtype(operands)
        if self.gives_float and dtype.kind != "f":
            return dtypes.get_default_dtype().numpy
        if dtype.kind == "b" and self.refuses_bool:
            raise self.refuses_bool(
                f"{self.label.partition('Backward')[0].lower()} is not defined for bool tensors. "
                "Convert with .int() or .float() first, or invert a mask with ~."
            )
        return dtype

    def convert(self, position: int, operand: Any, dtype: NumpyDtype) -> Any:
        """An operand as `forward` gets it."""
        if operand is None or (type(operand) is self.xp.ndarray and operand.dtype is dtype):
            return operand
        if isinstance(operand, (int, float)):
            # Going through int64 lets an integer wrap round, as it does in PyTorch.
            wraps = dtype.kind in "iu" and dtype.itemsize < 8
            return np.int64(operand).astype(dtype) if wraps else dtype.type(operand)
        return to_device(operand, self.xp).astype(dtype, copy=False)

    def update_mixed(self, args: Args) -> None:
        target = args[0]._array
        if (shape := _result_shape(args)) != target.shape:
            raise RuntimeError(
                f"an in-place op cannot change its target's shape from {target.shape} to {shape}"
            )
        computed = self.run(args)  # type: ignore[attr-defined]
        result = computed._array
        if type(result) is not type(target):  # a number on the CPU cannot take a GPU's result
            library_of_all([args[0], computed])
        if not dtypes.can_cast(result.dtype, target.dtype):
            raise RuntimeError(
                f"the result is {result.dtype}, which can't be cast to the target's {target.dtype}:"
                " an in-place op keeps the dtype. Make a new tensor instead (x = x / 2 for x /= 2)."
            )
        QUIET.copy().run(assign, target, result)


def _result_shape(args: Args) -> Shape:
    shapes: list[Shape] = [arg._array.shape for arg in args if isinstance(arg, Tensor)]
    return shapes[0] if shapes.count(shapes[0]) == len(shapes) else broadcast(*shapes)


def _broadcast_strides(array: Array, shape: Shape) -> tuple[int, ...]:
    if array.shape == shape:
        return tuple(array.strides)
    missing = len(shape) - array.ndim
    dims = zip(array.shape, array.strides, shape[missing:], strict=True)
    return (*[0] * missing, *[stride if size == full else 0 for size, stride, full in dims])
