"""Forward mode for one call of an op: what its `jvp` gets, and where the answer goes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from minigrad.core.advanced.forward_mode import carry
from minigrad.core.advanced.signatures import Rule
from minigrad.core.state import Tensor

if TYPE_CHECKING:
    from minigrad.core.op import Args, Op


def carry_tangents(op: Op, args: Args, result: Tensor) -> None:
    if result._view is None:  # a view shows a part of its base's tangent
        inputs = [args[rule.position] for rule in op.rules]
        carry(inputs, [result], lambda tangents: [op.jvp(args, tangents, result)])


def call(op: Op, rule: Rule, grad: Tensor, args: Args, result: Tensor) -> Tensor:
    """Run a rule at once, on the arguments themselves and not on what a node saved."""
    values: list[Any] = [
        result if at is None else args[at] if name in op.positions else args[at]._array.shape
        for name, at in rule.needs.items()
    ]
    answer: Tensor = rule.function(op, grad, *values)
    return answer


def dual_of_write(op: Op, args: Args) -> Tensor | None:
    """A write, done out of place for its tangent, and from values that the write will spare."""
    if not args[0].is_floating_point():
        return None
    counter = args[0]._counter
    spared = [a.clone() if isinstance(a, Tensor) and a._counter is counter else a for a in args]
    return op.use(type(op), *spared)
