"""`backward` or `step` is missing, or `step` finds its gradients cleared or its leaves frozen."""

from collections import Counter
from typing import Any

from minigrad.core import Args, Op, Tensor
from minigrad.debug._watcher import Check, Finding, Findings, Line, Site, finding, mention
from minigrad.debug._watcher.records import Leaf, Pass, Trainer, names_of
from minigrad.optim.optimizer import params_of
from minigrad.viz.arrays import is_zero


class LoopOrder(Check):
    subject = "`backward` or `step` missing or out of order"

    def start(self) -> None:
        self.pending: list[Pass] = []  # whose gradients an optimizer's leaf holds
        self.used: Counter[Site] = Counter()  # by the backward call
        self.dropped: Counter[Site] = Counter()
        self.zeroed_at: dict[Site, Site] = {}
        # The rest is kept only for leaves that no gradient has moved yet.
        self.fed = 0  # which have had a gradient that is not zero
        self.looked_at = 0  # whose gradient the reader's own code has read
        self.holding: dict[Leaf, Site | None] = {}  # since then: the last line to read the `.grad`
        self.own_pass: dict[Trainer, Pass] = {}  # the latest that reached no one else's leaves
        self.cleared_at: dict[Leaf, Site] = {}
        self.empty_updates: dict[Leaf, tuple[Site, int]] = {}  # where, and how many
        self.full_updates: Counter[Leaf] = Counter()
        self.frozen: Trainer | None = None  # that has stepped since the last pass, all of it frozen
        self.wasted: Counter[Trainer] = Counter()  # passes that nothing but such a step followed
        self.latest: Pass | None = None

    def grad_arrived(self, tensor: Tensor, grad: Tensor) -> None:
        leaf = self.run.known_leaf(tensor)
        if leaf is None or leaf.last_pass is None:
            return
        if leaf.optimizer and leaf.last_pass not in self.pending[-1:]:
            self.pending = [*self.pending[-255:], leaf.last_pass]
        if self._is_in_doubt(leaf) and not is_zero(grad._array):
            self.fed |= leaf.bit
            self.holding[leaf] = None
            if leaf.optimizer and not leaf.last_pass.leaves & ~leaf.optimizer.leaves:
                self.own_pass[leaf.optimizer] = leaf.last_pass

    def grad_read(self, tensor: Tensor) -> None:
        leaf = self.run.known_leaf(tensor)
        if leaf is not None and leaf in self.holding and self._is_in_doubt(leaf):
            if tensor._grad is not None and not is_zero(tensor._grad._array):
                self.holding[leaf] = self.run.here()
                self.looked_at |= 0 if self.run.is_hushed else leaf.bit
            elif reader := self.holding.pop(leaf):  # who zeroed it in place
                self.cleared_at[leaf] = reader

    def grad_set(self, tensor: Tensor) -> None:
        leaf = self.run.known_leaf(tensor)
        if leaf in self.holding and (tensor._grad is None or is_zero(tensor._grad._array)):
            del self.holding[leaf]
            self.cleared_at[leaf] = self.run.here()

    def grads_zeroed(self, optimizer: Any) -> None:
        leaves = sum({self.run.leaf_of(param).bit for param in params_of(optimizer)})
        for each in self.pending:
            if each.was_used:
                self.used[each.site] += 1
            elif not each.leaves & ~leaves:  # no other optimizer can have a use for it
                self.dropped[each.site] += 1
                self.zeroed_at[each.site] = self.run.here()
        self.pending = []

    def step_started(self, optimizer: Any) -> None:
        for param in params_of(optimizer):
            self._update(param)
        if not any(param._requires_grad for param in params_of(optimizer)):
            self.frozen = self.run.trainer_of(optimizer)

    def op_ran(self, op: Op, args: Args, result: Tensor) -> None:
        if self.cleared_at and result is args[0] and result._edge is None:  # an update by hand?
            for leaf in self.cleared_at:
                if leaf.is_shown_by(result) and not leaf.optimizer:
                    self._update(leaf.tensor())

    def pass_started(self, *_: object) -> None:
        if self.frozen and self.latest and not self.latest.was_used:
            self.wasted[self.frozen] += 1
        self.frozen, self.latest = None, self.run.last_pass
        self.cleared_at = {x: at for x, at in self.cleared_at.items() if self._is_in_doubt(x)}

    def _is_in_doubt(self, leaf: Leaf) -> bool:
        """Whether no gradient has moved it yet. Weight decay moves it without one."""
        if leaf.updates and leaf.optimizer and leaf.optimizer.steps:
            return not self.full_updates[leaf]
        return not leaf.updates

    def _update(self, tensor: Tensor | None) -> None:
        leaf = None if tensor is None else self.run.known_leaf(tensor)
        if tensor is None or leaf is None or not self._is_in_doubt(leaf):
            return
        if tensor._grad is not None and not is_zero(tensor._grad._array):
            self.full_updates[leaf] += 1
        elif leaf.bit & self.fed:
            self.grad_read(tensor)
            self.empty_updates[leaf] = self.run.here(), self.empty_updates.get(leaf, (0, 0))[1] + 1

    def was_made(self) -> bool:
        return self.run.passes >= 3

    def findings(self) -> Findings:
        yield from self._cleared_too_soon()
        for trainer in self.run.trainers.values():
            leaves = self.run.leaves_in(trainer.leaves)
            if not trainer.leaves & self.run.explained and not any(x.updates for x in leaves):
                yield from self._about(trainer, leaves)
        if not self.run.trainers and not self.run.passes:
            used = [x for x in self.run.leaves if x.graphs and not x.updates]
            yield from self._no_backward([leaf for leaf in used if self.run.is_wanted(leaf)])
        yield from self._dropped()

    def _cleared_too_soon(self) -> Findings:
        for leaf, (step, times) in self.empty_updates.items():
            if times >= 2 and leaf in self.cleared_at and leaf.last_pass:
                # One leaf alone may rightly have no gradient from the loss that trains it.
                fellows = leaf.optimizer.leaves if leaf.optimizer else leaf.last_pass.leaves
                leaves = self.run.leaves_in(fellows)
                learns = any(self.full_updates[x] or not self._is_in_doubt(x) for x in leaves)
                if learns or fellows & self.run.explained:
                    continue
                if any(x.is_trained for x in self.run.leaves_in(leaf.last_pass.leaves & ~fellows)):
                    # What was cleared came from another's loss, as a generator's gives its critic.
                    yield from self._no_backward(leaves)
                else:
                    self.run.explained |= fellows
                    yield _cleared_before(step, self.cleared_at[leaf].line, times)

    def _about(self, trainer: Trainer, leaves: list[Leaf]) -> Findings:
        """An optimizer, none of whose parameters ever changed."""
        fed = [leaf for leaf in leaves if leaf.bit & self.fed and leaf.arrivals >= 3]
        if trainer.idle_steps == trainer.steps and self.wasted[trainer] >= 3:
            yield from self._frozen(trainer, leaves)
        elif not any(leaf.arrivals for leaf in leaves):
            yield from self._no_backward([x for x in leaves if x.graphs and self.run.is_wanted(x)])
        elif fed and (last := self.own_pass.get(trainer, fed[0].last_pass)) and not trainer.steps:
            if not self._step_is_missed(trainer, fed, last):
                return
            self.run.explained |= trainer.leaves
            made = f" of {mention(trainer.made_at, last.site.line)}" if trainer.made_at else ""
            got = f"{names_of(fed)} got {fed[0].arrivals} gradients"
            observed = f"{got}, but `step()` was never called on the optimizer{made}."
            why = "Backward only fills `.grad`. It is the step that changes the parameters."
            fix = "Call that optimizer's `step()`, with the brackets, after this line."
            yield finding(last.site.line, "no-step", observed, why, fix)
        elif trainer.stepped_at and any(self.full_updates[leaf] >= 3 for leaf in fed):
            # At a usual rate, steps that are lost to rounding mean that the model has converged.
            if trainer.rate < 1e-6 and not any(leaf.updates for leaf in self.run.leaves):
                at = trainer.made_at or trainer.stepped_at.line
                observed = f"{trainer.steps} steps had gradients, and no parameter changed."
                why = "A learning rate of zero moves nothing, and a tiny one is lost to rounding."
                fix = "Raise `lr`, and see what a scheduler makes of it."
                yield finding(at, "no-step", observed, why, fix)

    def _frozen(self, trainer: Trainer, leaves: list[Leaf]) -> Findings:
        self.run.explained |= trainer.leaves
        if step := trainer.stepped_at:
            at = (leaves[0].frozen_at or step).line
            steps = f"all {trainer.steps} steps of their optimizer, on {mention(step.line, at)}"
            observed = f"{names_of(leaves)} had `requires_grad` off at {steps}."
            why = "A frozen parameter gets no gradient, so the loss before the step trains nothing."
            fix = "Thaw them with `requires_grad_(True)`, before the forward pass of that loss."
            yield finding(at, "frozen", observed, why, fix)

    def _step_is_missed(self, trainer: Trainer, fed: list[Leaf], last: Pass) -> bool:
        """Some programs want gradients only to look at them, and use `zero_grad` to clear them."""
        others_step = any(other.steps for other in self.run.trainers.values())
        if self.looked_at & last.leaves and not others_step:
            return False
        if trainer.zeroings >= 3:
            return not (trainer.has_own_step and fed[0].was_read)
        # An error may have cut one long accumulation short.
        others = self.run.leaves_in(last.leaves & ~trainer.leaves)
        return self.run.error is None and not any(leaf.was_read for leaf in others)

    def _no_backward(self, leaves: list[Leaf]) -> Findings:
        if not leaves or leaves[0].bit & self.run.explained:
            return
        if site := (leaves[0].optimizer and leaves[0].optimizer.stepped_at) or leaves[0].missed_at:
            self.run.explained |= sum(leaf.bit for leaf in leaves)
            looked = f"This line looked for the gradients of {names_of(leaves)}, and found none"
            observed = f"{looked}. They are used in a forward pass, which gets no `backward()`."
            why = "Only backward fills `.grad`, and with no gradient there is no update."
            fix = "Call `backward()`, with the brackets, on their loss before this line."
            yield finding(site.line, "no-backward", observed, why, fix)

    def _dropped(self) -> Findings:
        """Most of what one backward call computes is cleared unread, though some is used."""
        for each in self.pending:
            self.used[each.site] += each.was_used
        for site, dropped in self.dropped.items():
            if dropped >= max(3, used := self.used[site]) and used:
                at = self.zeroed_at[site].line
                of_all = f"Of {dropped + used} gradients from {mention(site.line, at)}"
                observed = f"{of_all}, this line cleared {dropped} before any `step()` used them."
                why = "The model learns only from the last batch before each step."
                fix = "Call `step()` after each backward, inside the same loop."
                fix += " To add up several batches, call `zero_grad()` only once for each step."
                yield finding(at, "cleared-too-soon", observed, why, fix)


def _cleared_before(step: Site, at: Line, times: int) -> Finding:
    when = f"before the update on {mention(step.line, at)} can use them"
    observed = f"This line clears the gradients that backward has left, {when}."
    why = f"With no gradient, a step changes nothing. That happened {times} times."
    fix = "Keep to this order in each step: `zero_grad()`, `backward()`, `step()`."
    return finding(at, "cleared-too-soon", observed, why, fix)
