"""A parameter gets gradient after gradient, and nothing ever updates it.

That is also what a pretrained or fixed network looks like if nobody has frozen it. So each case
needs a further sign that the parameter was meant to learn.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from minigrad._tensor import Tensor
from minigrad.debug._findings import Finding, Line, finding, mention
from minigrad.debug._watcher.records import Leaf, Trainer, names_of
from minigrad.debug._watcher.run import Check, Run
from minigrad.extend import Args, Elementwise, Grads, Op

_WHY = "An optimizer updates only the very tensors that it was given."


class NeverUpdated(Check):
    subject = "parameters that are never updated"

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.passed_over: Counter[Leaf] = Counter()  # times that only others were updated
        self.seen_at: dict[Leaf, tuple[int, int]] = {}  # the clock and the idle steps, then
        self.idle_steps: Counter[Leaf] = Counter()  # steps that found no gradient, while it had one
        self.shared = 0  # plain leaves that were broadcast, as a bias is and as data is not
        self.inputs = 0  # leaves that `autograd.grad` was asked about

    def op_ran(self, op: Op, args: Args, result: Tensor) -> None:
        if self.run.passes < 3 and result._edge is not None and isinstance(op, Elementwise):
            for arg in args:
                if isinstance(arg, Tensor) and arg._array.size < result._array.size:
                    if leaf := self.run.known_leaf(arg):
                        self.shared |= leaf.bit

    def grads_returned(self, inputs: Sequence[Tensor], grads: Grads) -> None:
        for tensor in inputs:
            if leaf := self.run.known_leaf(tensor):
                self.inputs |= leaf.bit

    def grad_arrived(self, tensor: Tensor, grad: Tensor) -> None:
        leaf = self.run.known_leaf(tensor)
        if leaf is None or leaf.updates or leaf.optimizer:
            return
        now = self.run.clock, sum(trainer.idle_steps for trainer in self.run.trainers.values())
        then, self.seen_at[leaf] = self.seen_at.get(leaf, now), now
        self.passed_over[leaf] += now[0] > then[0]
        self.idle_steps[leaf] += now[1] > then[1]

    def findings(self) -> Iterator[Finding]:
        groups: defaultdict[tuple[Line, str, str], list[Leaf]] = defaultdict(list)
        for leaf in self.run.leaves:
            if leaf.updates or leaf.optimizer or leaf.bit & (self.run.explained | self.inputs):
                continue
            if self.passed_over[leaf] + self.idle_steps[leaf] >= 2:
                if verdict := self._cause(leaf):
                    groups[verdict].append(leaf)
        for (at, cause, fix), leaves in groups.items():
            self.run.explained |= sum(leaf.bit for leaf in leaves)
            observed = f"{names_of(leaves)} got gradients, and never changed. {cause}"
            yield finding(at, "never-updated", observed, _WHY, fix, 14)
        yield from self._restarted()

    def _cause(self, leaf: Leaf) -> tuple[Line, str, str] | None:
        """The line to change, the cause and the fix; or None, if this may well be meant."""
        home, trained = leaf.home, [other for other in self.run.leaves if other.is_trained]
        models = {other.home.model for other in trained if other.home} - {None}
        in_trained_model = home is not None and home.model in models
        if leaf.lives > 1:
            if not leaf.is_parameter or leaf.was_read or leaf.is_given or leaf.lives < 3:
                return None
            if leaf.arrivals > 2 * leaf.lives:  # each lived for a while, as in cross-validation
                return self._of_one_life(leaf, trained, in_trained_model)
            return (
                leaf.made_at,
                f"This line ran {leaf.lives} times, and made new parameters each time.",
                "Make the layer once, before the optimizer: in `__init__`, not in `forward` or in "
                "the loop.",
            )
        return self._of_one_life(leaf, trained, in_trained_model)

    def _of_one_life(
        self, leaf: Leaf, trained: list[Leaf], in_trained_model: bool
    ) -> tuple[Line, str, str] | None:
        home, at = leaf.home, leaf.made_at
        if home and home.model and not home.registered and in_trained_model and not leaf.is_given:
            if home.container:
                kind = "Module" if "]." in home.name else "Parameter"
                return (
                    at,
                    f"`parameters()` does not look inside a plain {home.container}.",
                    f"Keep them in an `nn.{kind}{home.container.title()}`.",
                )
            return (
                at,
                "A module registers only what is an `nn.Parameter`, and this is a plain tensor.",
                "Wrap it in `nn.Parameter(...)`.",
            )
        if leaf.is_parameter and leaf.graphs == 1 and not (home and home.registered):
            if not leaf.last_pass or self._is_converted(leaf):
                return (
                    at,
                    "The model uses only a tensor that was computed from it once, as by `.to()` or "
                    "`.double()`. That is no Parameter and no leaf, so no module registers it.",
                    "Convert first, and wrap last: `nn.Parameter(values.to(...))`.",
                )
        if stale := self._stale_optimizer(leaf, in_trained_model):
            self.run.explained |= stale.leaves
            made = f" of {mention(stale.made_at, at)}" if stale.made_at else ""
            return (
                at,
                f"The optimizer{made} holds other tensors, which get no gradient.",
                "Make the optimizer from the model that you train, after the last change to its "
                "layers.",
            )
        if leaf.is_given or leaf.was_read or not trained:
            return None
        if home and home.model:
            if in_trained_model:  # a part of a model was picked, unless this part came later
                trainers = [other.optimizer for other in trained if other.optimizer]
                if not trainers or any(trainer.born >= leaf.born for trainer in trainers):
                    return None
            elif not any(other.home and other.home.model for other in trained):
                return None  # an input is being fitted to a fixed network
        elif not leaf.is_parameter and not leaf.bit & self.shared:
            return None
        trainer = next((other.optimizer for other in trained if other.optimizer), None)
        if trainer and trainer.made_at and trainer.born >= leaf.born:
            at = trainer.made_at
        return (
            at,
            "No optimizer has them." if trainer else "The update leaves them out.",
            f"Add them to the {'optimizer' if trainer else 'update'}. If they are meant to stay as "
            "they are, say so with `requires_grad_(False)`.",
        )

    def _is_converted(self, leaf: Leaf) -> bool:
        """Its one use is on the line that made it, and no name leads to it."""
        tensor = leaf.tensor()
        node = tensor._accumulator() if tensor is not None and tensor._accumulator else None
        note = node and self.run.note_of(node)
        return leaf.home is None or bool(note and note.site.line == leaf.made_at)

    def _stale_optimizer(self, leaf: Leaf, in_trained_model: bool) -> Trainer | None:
        for trainer in self.run.trainers.values():
            if self.idle_steps[leaf] >= 2 <= trainer.idle_steps:
                held = self.run.leaves_in(trainer.leaves)
                # If its parameters are still in use, they lack gradients for some other reason.
                if leaf.is_parameter == held[0].is_parameter:
                    if all(not other.graphs or other.is_trained for other in held):
                        return trainer
            if in_trained_model and leaf.born > trainer.born and leaf.is_parameter:
                if any(other.misses >= 2 for other in self.run.leaves_in(trainer.leaves)):
                    return trainer
        return None

    def _restarted(self) -> Iterator[Finding]:
        """The model and its optimizer are made inside the loop, so each is stepped only once."""
        stepped = [leaf for leaf in self.run.leaves if leaf.is_trained]
        if stepped and all(
            leaf.is_parameter and leaf.arrivals == leaf.lives >= 10 and not leaf.is_given
            for leaf in stepped
        ):
            yield finding(
                stepped[0].made_at,
                "never-updated",
                f"This line made new parameters {stepped[0].lives} times, and each was thrown "
                "away after one update.",
                "Every step starts again from fresh values, so nothing that is learned is kept.",
                "Make the model and the optimizer once, before the loop.",
                14,
            )
