"""Operands that do not match: mixed dtypes, devices and strides, treated as PyTorch treats them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from minigrad.backend import QUIET, Array, dtypes, library_of, to_device
from minigrad.backend.arrays import assign, device_of, in_order, layout_from
from minigrad.backend.dtypes import NumpyDtype
from minigrad.backend.layout import Layout, Shape, broadcast, memory_order, remembered
from minigrad.core.state import Tensor, wrap

if TYPE_CHECKING:
    from minigrad.core.op import Args, Elementwise, Op


class OperandError(TypeError):
    """Something that is neither a tensor nor a number was used as one."""


def operand_of(arg: Any) -> Any:
    """A tensor's array, or a Python number."""
    if type(arg) is float or type(arg) is int:
        return arg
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


def run_mixed(op: Elementwise, args: Args) -> Tensor:
    """An elementwise op on any operands: type promotion, broadcasting and the result's layout."""
    return wrap(QUIET.copy().run(_run_any, op, args))


def _run_any(op: Elementwise, args: Args) -> Array:
    operands, forms, xp = [], list[Any](), np
    for arg in args:
        if isinstance(arg, Tensor):
            arg = arg._array
            forms.append((arg.dtype, arg.shape, arg.strides))
            if type(arg) is not np.ndarray:
                # As in PyTorch, a 0-dim tensor on the CPU may join an op on the GPU, like a number.
                tensors = [x for x in args if isinstance(x, Tensor) and (x.ndim or x.is_cuda)]
                xp = op.xp = library_of_all(tensors)
        elif arg is not None or not op.optional:
            arg = operand_of(arg)
            forms.append(type(arg))
        operands.append(arg)
    working, dtype, order = _plan(type(op), dtypes.get_default_dtype(), tuple(forms))
    for at, operand in enumerate(operands):
        if at == op.mask_position:
            operands[at] = to_device(operand, xp)
        elif operand is not None and (type(operand) is not xp.ndarray or operand.dtype != working):
            operands[at] = _converted(operand, working, xp)
    result = xp.asarray(op.forward(*operands), dtype, "K" if order else "C")
    return in_order(result, order) if order else result


@remembered
def _plan(op: Any, default: dtypes.dtype, forms: Any) -> tuple[NumpyDtype, NumpyDtype, list[int]]:
    """The dtype to compute in, the result's, and its order in memory unless that is row by row.

    `forms` has each tensor's dtype, shape and strides, and each number's type.
    """
    arrays = [form for form in forms if type(form) is tuple]
    if not arrays:
        raise TypeError(
            "this op needs a tensor, but got only numbers. torch.tensor(number) makes one, and "
            "the math module takes plain numbers."
        )
    shape = broadcast(*[own for _, own, _ in arrays])
    kinds = [(x[0], bool(x[1])) if type(x) is tuple else x for x in forms[: op.deciding]]
    dtype = dtypes.common_of_kinds(default, *kinds)
    if op.gives_float and dtype.kind != "f":
        dtype = default.numpy
    if dtype.kind == "b" and op.refuses_bool:
        raise op.refuses_bool(
            f"{op.label.partition('Backward')[0].lower()} is not defined for bool tensors. "
            "Convert with .int() or .float() first, or invert a mask with ~."
        )
    # float16 is computed in float32, but a number that it is compared with is rounded to it.
    working = dtypes.float32.numpy if dtype == np.float16 and not op.gives_bool else dtype
    # The result's dimensions lie in memory in the same order as its operands' do.
    layouts = [layout_from(own, strides, kind.itemsize, 0) for kind, own, strides in arrays]
    is_plain = len(shape) < 2 or all(layout.is_contiguous for layout in layouts)
    order = [] if is_plain else memory_order(shape, [_stretched(x, shape) for x in layouts])
    return working, dtypes.bool_.numpy if op.gives_bool else dtype, order


def _converted(operand: Any, dtype: NumpyDtype, xp: Any) -> Any:
    """An operand as `forward` gets it."""
    if isinstance(operand, (int, float)):
        # Going through int64 lets an integer wrap round, as it does in PyTorch.
        wraps = dtype.kind in "iu" and dtype.itemsize < 8
        return np.int64(operand).astype(dtype) if wraps else dtype.type(operand)
    return to_device(operand, xp).astype(dtype, copy=False)


def explain_clash(args: Args) -> None:
    """NumPy has raised. If that is because these tensors do not broadcast, say so instead."""
    try:
        broadcast(*{arg._array.shape: None for arg in args if isinstance(arg, Tensor)})
    except RuntimeError as error:
        raise error from None


def check_fit(args: Args) -> None:
    target = args[0]._array.shape
    for arg in args[1:]:
        if isinstance(arg, Tensor) and arg._array.shape != target:
            if (shape := broadcast(target, arg._array.shape)) != target:
                raise RuntimeError(f"an in-place op cannot change the shape {target} to {shape}")


def write_result(target: Tensor, result: Tensor) -> None:
    old, new = target._array, result._array
    if type(new) is not type(old):  # a number on the CPU cannot take a GPU's result
        library_of_all([target, result])
    if new.dtype is old.dtype:
        return assign(old, new)
    if not dtypes.can_cast(new.dtype, old.dtype):
        raise RuntimeError(
            f"the result is {new.dtype}, which can't be cast to the target's {old.dtype}: "
            "an in-place op keeps the dtype. Make a new tensor instead (x = x / 2 for x /= 2)."
        )
    QUIET.copy().run(assign, old, new)


def _stretched(layout: Layout, shape: Shape) -> tuple[int, ...]:
    """Its strides, once it is broadcast to `shape`."""
    missing = len(shape) - len(layout.shape)
    dims = zip(layout.shape, layout.strides, shape[missing:], strict=True)
    return (*[0] * missing, *[stride if size == full else 0 for size, stride, full in dims])
