"""Helpers for checkers. Each raises AssertionError, saying what it expected and what it got."""

import math
from collections.abc import Callable
from numbers import Number
from typing import Any

import numpy as np

import minigrad.autograd as autograd
import minigrad.ops as ops
from minigrad._tensor import Tensor
from minigrad.backend import float32

_BUILT_IN = (Number, str, list, tuple, dict, type(None))


def numbers(*shape: int, seed: int = 0, requires_grad: bool = False) -> Tensor:
    """A float32 tensor of distinct odd multiples of 1/4, of both signs, in a fixed shuffled order.

    They are exact and short in a message, and have no zero and no tie to hide a mistake behind.
    """
    count = math.prod(shape)
    order = np.random.RandomState(seed).permutation(count)
    values = (2 * (order - count // 3) + 1) / 4
    return ops.tensor(values.reshape(shape), dtype=float32, requires_grad=requires_grad)


class Miss(AssertionError):
    """A failed check. Its hint, if it has one, is shown in place of the exercise's."""

    def __init__(self, message: str, hint: str | None) -> None:
        super().__init__(message)
        self.hint = hint


def require(
    condition: object, what: str, *, expected: object, got: object, hint: str | None = None
) -> None:
    """Fail unless `condition` holds. `what` names the thing judged; the rest is shown as text.

    A `hint` is shown for this failure in place of the exercise's own.
    """
    if not condition:
        lines = [f"  expected: {expected}", f"  got:      {got}"]
        aligned = (line.replace("\n", "\n" + " " * 12) for line in lines)
        raise Miss("\n".join([what, *aligned]), hint)


def same(
    what: str, got: object, expected: object, *, tolerance: float = 1e-4, hint: str | None = None
) -> None:
    """Fail unless two tensors, numbers, or lists, tuples or dicts of them, are equal.

    Floats may differ by `tolerance`, relative or absolute, and NaN equals NaN. Where a tensor is
    expected, only a tensor of that shape and dtype will do. Anything else is compared with `==`.
    """
    if isinstance(got, Tensor) and isinstance(expected, Tensor):
        kind, wanted = _kind(got), _kind(expected)
        about_dtype = "The shape is right. Which step decides the dtype?"
        fitting = about_dtype if got.shape == expected.shape else hint
        require(kind == wanted, what, expected=wanted, got=kind, hint=fitting)
    if isinstance(got, dict) and isinstance(expected, dict) and got.keys() == expected.keys():
        for key in expected:
            same(f"{what}, at {key!r}", got[key], expected[key], tolerance=tolerance, hint=hint)
    elif not equal(got, expected, tolerance):
        if got is None and what.startswith("The result"):
            hint = "Your function returns nothing. Does it end in `return`?"
        require(False, what, expected=repr(expected), got=repr(got), hint=hint)


def _kind(value: object) -> str | None:
    if isinstance(value, Tensor):
        return f"shape {tuple(value.shape)} and dtype {value.dtype}"
    return None


def _as_python(value: Any) -> Any:
    return value.tolist() if isinstance(value, Tensor | np.ndarray | np.generic) else value


def equal(got: Any, expected: Any, tolerance: float = 1e-4) -> bool:
    """The comparison that `same` makes."""
    if isinstance(expected, Tensor) and _kind(got) != _kind(expected):
        return False
    got, expected = _as_python(got), _as_python(expected)
    if isinstance(got, dict) and isinstance(expected, dict):
        return got.keys() == expected.keys() and all(
            equal(got[key], expected[key], tolerance) for key in expected
        )
    if isinstance(got, list | tuple) and isinstance(expected, list | tuple):
        return len(got) == len(expected) and all(
            equal(a, b, tolerance) for a, b in zip(got, expected, strict=True)
        )
    if isinstance(got, bool) != isinstance(expected, bool):
        return False  # Python has True == 1
    if isinstance(got, int | float) and isinstance(expected, float):
        both_nan = math.isnan(got) and math.isnan(expected)
        return both_nan or math.isclose(got, expected, rel_tol=tolerance, abs_tol=tolerance)
    if isinstance(expected, _BUILT_IN) and not isinstance(got, _BUILT_IN):
        return False  # an object can claim to equal anything
    return bool(got == expected)


def plain(value: object) -> object:
    """`value` with lists in place of its tensors and tuples in place of its shapes."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [plain(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return _as_python(value)


def same_values(
    answer: Callable[..., Any], reference: Callable[..., Any], *args: Any, tolerance: float = 1e-4
) -> None:
    """Call both functions on copies of `args`, and fail unless they have the same effect.

    That is the same result, and the same values left in the tensor arguments.
    """
    ours, theirs = _copies(args), _copies(args)
    given = _describe(args)
    same(f"The result{given}", answer(*ours), reference(*theirs), tolerance=tolerance)
    for position, (got, expected) in enumerate(zip(ours, theirs, strict=True), start=1):
        if isinstance(expected, Tensor):
            untouched = equal(args[position - 1], expected, tolerance)
            hint = "Which line writes to the caller's tensor?" if untouched else None
            what = f"Argument {position} after the call{given}"
            same(what, got, expected, tolerance=tolerance, hint=hint)


def same_gradients(
    answer: Callable[..., Tensor],
    reference: Callable[..., Tensor],
    *args: Any,
    tolerance: float = 1e-4,
) -> None:
    """Call both functions on copies of `args`, and fail unless results and gradients agree.

    Gradients are taken for the arguments that require one. None counts as zeros.
    """
    ours, theirs = _copies(args), _copies(args)
    given = _describe(args)
    got, expected = answer(*ours), reference(*theirs)
    same(f"The result{given}", got, expected, tolerance=tolerance)

    # Uneven weights catch a rule that ignores the gradient that it is handed.
    upstream = 2 + ops.arange(expected.numel(), dtype=expected.dtype).reshape(expected.shape)
    upstream = upstream.to(expected.device)
    for result in (got, expected):
        if result.requires_grad:
            result.backward(upstream)
    given += f"\n  upstream: {_brief(upstream)}"
    for position, (our, their) in enumerate(zip(ours, theirs, strict=True), start=1):
        if isinstance(their, Tensor) and their.requires_grad:
            what = f"The gradient of argument {position}{given}"
            same(what, _gradient(our), _gradient(their), tolerance=tolerance)


def same_in_a_program(
    answer: Callable[..., Tensor], reference: Callable[..., Tensor], x: Tensor, *rest: Any
) -> None:
    """As `same_gradients`, and also fail if the call harms the other uses of its argument `x`."""
    same_gradients(answer, reference, x, *rest)
    same_values(answer, reference, x, *rest)
    grads = []
    for function in answer, reference:
        (leaf,) = _copies((x,))
        (function(leaf, *rest).sum() + (3 * leaf).sum()).backward()
        grads.append(leaf.grad)
    what = "The gradient of x, which has another use, in result.sum() + (3 * x).sum()"
    same(what + _describe((x, *rest)), *grads)


def require_tensor(what: str, value: object) -> None:
    require(isinstance(value, Tensor), what, expected="a tensor", got=repr(value))


def node_names(tensor: Tensor) -> list[str]:
    """The name of each node that backward would reach."""
    seen, todo = set(), [tensor.grad_fn]
    while todo:
        node = todo.pop()
        if node is not None and node not in seen:
            seen.add(node)
            todo += [earlier for earlier, _ in node.next_functions]
    return sorted(node.name() for node in seen)


def _gradient(leaf: Tensor) -> Tensor:
    return ops.zeros_like(leaf) if leaf.grad is None else leaf.grad


def shares(
    what: str,
    result: object,
    source: Tensor,
    *,
    memory: bool | None = None,
    version: bool | None = None,
    graph: bool | None = None,
) -> None:
    """Fail unless `result` shares just what it should with `source`. None leaves a point open.

    Args:
        what: Names `result` in the message.
        result: The tensor to judge.
        source: The tensor that it was made from.
        memory: Whether the two use one storage.
        version: Whether the two use one version counter.
        graph: Whether a gradient flows from `result` back to `source`.
    """
    require_tensor(what, result)
    assert isinstance(result, Tensor)
    for wanted, test, yes, no in [
        (memory, _one_storage, "shared memory", "memory of its own"),
        (graph, _joined, "joined to the graph", "cut from the graph"),
        (version, _one_counter, "a shared version counter", "a version counter of its own"),
    ]:
        if wanted is not None:
            expected, opposite = (yes, no) if wanted else (no, yes)
            require(test(result, source) == wanted, what, expected=expected, got=opposite)


def _one_storage(a: Tensor, b: Tensor) -> bool:
    return a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr()


def _one_counter(a: Tensor, b: Tensor) -> bool:
    return a._counter is b._counter


def _joined(result: Tensor, source: Tensor) -> bool:
    if not (result.requires_grad and source.requires_grad):
        return False
    (grad,) = autograd.grad(result.sum(), source, retain_graph=True, allow_unused=True)
    return grad is not None


def _copies(args: tuple[Any, ...]) -> list[Any]:
    return [
        arg.detach().clone().requires_grad_(arg.requires_grad) if isinstance(arg, Tensor) else arg
        for arg in args
    ]


def _describe(args: tuple[Any, ...]) -> str:
    return "".join(f"\n  argument: {_brief(arg)}" for arg in args)


def _brief(value: object) -> str:
    if not isinstance(value, Tensor):
        return str(getattr(value, "__name__", repr(value)))
    if value.numel() > 12:
        return f"a tensor of shape {tuple(value.shape)}"
    return repr(value.detach()).replace("\n", "\n" + " " * 12)
