"""How an op pushes tangents forward. Most get that from their kind, and need no rule for it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from minigrad.core.advanced.forward_mode import carry
from minigrad.core.state import Tensor

if TYPE_CHECKING:
    from minigrad.core.op import Args, Rule


class ForwardMode:
    """A base class of every op: what it does in forward mode."""

    label: str
    positions: ClassVar[dict[str, int]]
    rules: ClassVar[list[Rule]]

    def carry_tangents(self, args: Args, result: Tensor) -> None:
        if result._view is None:  # a view shows a part of its base's tangent
            inputs = [args[rule.position] for rule in self.rules]
            carry(inputs, [result], lambda tangents: [self.jvp(args, tangents, result)])

    def jvp(self, args: Args, tangents: list[Tensor | None], result: Tensor) -> Tensor:
        """The result's tangent, given a tangent or None for each rule's input."""
        raise NotImplementedError(f"{self.label} has no forward-mode rule")

    def call(self, rule: Rule, grad: Tensor, args: Args, result: Tensor) -> Tensor:
        """Run a rule at once, on the arguments themselves and not on what a node saved."""
        values = [self.value_of(name, args, result) for name in rule.needs]
        answer: Tensor = rule.function(self, grad, *values)
        return answer

    def value_of(self, name: str, args: Args, result: Tensor | None) -> Any:
        """What a rule means by `name`."""
        if name in self.positions:
            return args[self.positions[name]]
        if name == "result":
            return result
        return args[self.positions[name.removesuffix("_shape")]]._array.shape

    def dual_of_write(self, args: Args) -> Tensor:
        """A write, done out of place for its tangent, and from values that the write will spare."""
        target: Tensor = args[0]
        spared = [
            a.clone() if isinstance(a, Tensor) and a._counter is target._counter else a
            for a in args
        ]
        return target._apply(type(self), *spared)  # type: ignore[arg-type]


class Diagonal(ForwardMode):
    def jvp(self, args: Args, tangents: list[Tensor | None], result: Tensor) -> Tensor:
        # The Jacobian is diagonal, so the rule that pulls a gradient back pushes a tangent on.
        pairs = zip(self.rules, tangents, strict=True)
        terms = [self.call(rule, t, args, result) for rule, t in pairs if t is not None]
        return sum(terms[1:], start=terms[0])
