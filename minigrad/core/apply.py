"""Calling an op, out of place or in place. Every op goes through here."""

from __future__ import annotations

from typing import Any

from minigrad.core.advanced.forward_mode import overwrite_tangents
from minigrad.core.advanced.observers import notify, observers
from minigrad.core.advanced.out import write_out
from minigrad.core.graph import attach
from minigrad.core.modes import modes
from minigrad.core.op import Op
from minigrad.core.record import record
from minigrad.core.state import Tensor
from minigrad.core.writes import check_history, check_memory, count_write, rebase

IN_PLACE: Any = object()  # as `out=`: write to the first argument. `x.exp_()` passes this.


def apply(kind: type[Op], *args: Any, out: Tensor | None = None) -> Tensor:
    """Compute an op, and record it if one of its inputs requires grad."""
    if out is IN_PLACE:
        return apply_in_place(kind, *args)
    op = kind()
    result = op.run(args)
    if result._array.dtype.kind == "f":  # only floats have derivatives
        node = record(op, args) if modes.grad_enabled else None  # None if no input is tracked
        if node is not None:
            attach(result, node)
        if modes.levels:
            op.carry_tangents(args, result)
        if node is not None:
            node.keep_result(result)
    if observers:
        notify("op_ran", op, args, result)
    return result if out is None else write_out(out, result)  # `out=` copies the result there


def apply_in_place(kind: type[Op], target: Tensor, *rest: Any) -> Tensor:
    """The one path of every write: check, record, write, count, and rewrite history."""
    op, args = kind(), (target, *rest)
    differentiable = target._array.dtype.kind == "f"
    recording = modes.grad_enabled and differentiable
    if recording:
        check_history(target, args)  # refuses to overwrite a leaf that requires grad
    if not op.writes_one_value:
        check_memory(target, rest)  # refuses to write where cells overlap
    # Record before writing, while the rules can still get at the old value.
    node = record(op, args, in_place=True) if recording else None
    dual = op.dual_of_write(args) if modes.levels and differentiable else None
    op.update(args)
    count_write(target)  # raises its version
    if node is not None:
        rebase(target, node)  # makes the node its `grad_fn`
    if dual is not None:  # forward mode
        overwrite_tangents(target, dual)
    if node is not None:
        node.keep_result(target)
    if observers:
        notify("op_ran", op, args, target)
    return target
