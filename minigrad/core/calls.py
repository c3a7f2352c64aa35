"""Calling an op, out of place or in place. Every built-in op goes through here."""

from collections.abc import Callable
from typing import Any

from minigrad.core.advanced import forward_mode, forward_rules, inference
from minigrad.core.advanced.observers import notify, observers
from minigrad.core.advanced.out import write_out
from minigrad.core.graph import attach
from minigrad.core.modes import modes, rare
from minigrad.core.op import Op
from minigrad.core.record import keep_result, record
from minigrad.core.state import Tensor
from minigrad.core.writes import check_history, check_memory, count_write, rebase

IN_PLACE: Any = object()  # as `out=`: write to the first argument. `x.exp_()` passes this.


def apply(kind: Callable[[], Op], *args: Any, out: Tensor | None = None) -> Tensor:
    """Compute an op, and record it if one of its inputs requires grad."""
    if out is IN_PLACE:
        return apply_in_place(kind, *args)
    op = kind()
    result = op.run(args)
    first = result[0] if type(result) is tuple else result
    if first._array.dtype.kind == "f":  # only floats have derivatives
        recorded = modes.grad_enabled and record(op, args)
        if recorded and first is result:
            attach(result, op)
        elif recorded:  # an op with several results, such as `split`
            for output, tensor in enumerate(result):
                attach(tensor, op, output)
        if rare and modes.levels:
            forward_rules.carry_tangents(op, args, first)
        if recorded:
            keep_result(op, first)
    if observers:
        for tensor in [result] if first is result else result:
            notify("op_ran", op, args, tensor)
    return result if out is None else write_out(out, result)  # `out=` copies the result there


def apply_in_place(kind: Callable[[], Op], target: Tensor, *rest: Any) -> Tensor:
    """The path of every in-place op: check, record, write, count, and rewrite history."""
    op, args = kind(), (target, *rest)
    recording = modes.grad_enabled and target._array.dtype.kind == "f"
    if target._counter.inference:
        inference.check_write(target)
    if recording:
        check_history(target, args)  # refuses to overwrite a leaf that requires grad
    if not op.writes_one_value:
        check_memory(target, rest)  # refuses to write where cells overlap
    # Record before writing, while the rules can still get at the old value.
    recorded = recording and record(op, args, in_place=True)
    dual = forward_rules.dual_of_write(op, args) if rare and modes.levels else None
    op.update(args)
    count_write(target)  # raises its version
    if recorded:
        rebase(target, op)  # makes the op its `grad_fn`
    if dual is not None:  # forward mode
        forward_mode.overwrite_tangents(target, dual)
    if recorded:
        keep_result(op, target)
    if observers:
        notify("op_ran", op, args, target)
    return target
