"""A run: its backward passes, and what becomes of the gradients that they leave."""

import traceback
import weakref
from collections.abc import Sequence
from typing import Any, ClassVar

from minigrad.core import Edge, Grads, Node, Observer, Tensor, line_of
from minigrad.core.advanced.grad_pass import GradPass
from minigrad.core.backward import BackwardPass
from minigrad.debug._findings import Finding, Findings
from minigrad.debug._watcher.lineage import Lineage
from minigrad.debug._watcher.records import Leaf, Pass, Trainer
from minigrad.debug._watcher.sites import Site
from minigrad.optim.optimizer import Optimizer, params_of
from minigrad.viz.arrays import fingerprint


class Run(Lineage):
    def __init__(self) -> None:
        super().__init__()
        self.error: BaseException | None = None  # that ended it
        self.refusal: tuple[str, int, Site] | None = None  # of a backward with no graph
        self.passes = 0
        self.running: list[Pass] = []  # a hook or a Function may start one pass inside another
        self.last_pass: Pass | None = None
        self.in_losses = 0  # the marks that backward has started from
        self.is_hushed = False  # during backward and `step`, whose own ops are of no interest
        self.trainers: dict[object, Trainer] = {}
        # What the findings so far account for, so that later checks do not report the symptoms.
        self.explained = 0  # leaves
        self.error_is_explained = self.graph_is_carried = self.nan_is_explained = False

    def finish(self) -> None:
        for leaf in self.leaves:
            if (tensor := leaf.tensor()) is not None:
                self.look_for_update(leaf, tensor)

    def look_for_update(self, leaf: Leaf, tensor: Tensor) -> bool:
        """Comparing the values finds an update however it is spelled."""
        before, leaf.values = leaf.values, fingerprint(tensor._array)
        if before in (0, leaf.values):
            return False
        leaf.updates += 1
        if leaf.optimizer is None or leaf.optimizer.has_own_step:  # or else `step` has ticked
            leaf.updated_at = self.clock = self.clock + 1
        return True

    def ended_with(self, message: str) -> bool:
        """Whether that error ended the run. One that the program caught is its own business."""
        return isinstance(self.error, RuntimeError) and str(self.error) == message

    def refused(self) -> tuple[int, Site] | None:
        """If it ended as backward found no graph: the marks of that output, and the call."""
        return self.refusal[1:] if self.refusal and self.ended_with(self.refusal[0]) else None

    def failed_on_none_at(self, site: Site | None) -> bool:
        """Whether the run ended because that line tried to compute with None."""
        if site is None or not isinstance(self.error, TypeError | AttributeError):
            return False
        steps = traceback.walk_tb(self.error.__traceback__)
        lines = [(frame.f_code.co_filename, line) for frame, line in steps]
        return "NoneType" in str(self.error) and line_of(site.place) in lines

    def is_wanted(self, leaf: Leaf) -> bool:
        """Whether the program tried to train a leaf that had no gradient."""
        if self.failed_on_none_at(leaf.missed_at):
            return True
        if leaf.optimizer is not None:
            return leaf.misses >= 2 and (leaf.optimizer.steps >= 2 or leaf.optimizer.has_own_step)
        return not self.trainers and leaf.misses >= 3  # by hand

    # Backward

    def pass_started(self, backward: BackwardPass, roots: Sequence[Edge]) -> None:
        leaves, marks, loss, value = 0, 0, None, None
        for note in map(self.adopted, roots):
            leaves, marks = leaves | note.leaves, marks | note.marks
            loss, value = note.site, note.value
        deposits, creates_graph = not isinstance(backward, GradPass), backward.create_graph
        site = self.here()
        self.last_pass = Pass(site, loss, self.clock, deposits, creates_graph, leaves, marks, value)
        self.in_losses |= marks
        self.running.append(self.last_pass)
        self.passes += 1
        self.is_hushed = True

    def pass_refused(self, output: Tensor, error: Exception) -> None:
        self.refusal = str(error), self.marks_of(output), self.here()

    def node_ran(self, node: Node, grads: Grads) -> None:
        note = getattr(node, self.attribute, None)
        if note is not None and note.first_pass is None and self.running:
            if not self.running[-1].creates_graph:
                note.first_pass = self.running[-1]
            note.site.was_differentiated = True

    def pass_ended(self, backward: BackwardPass) -> None:
        self.last_pass = self.running.pop() if self.running else None
        self.is_hushed = bool(self.running)

    def grad_arrived(self, tensor: Tensor, grad: Tensor) -> None:
        if tensor._edge is None and self.running:
            leaf = self.leaf_of(tensor)
            leaf.just_updated = self.look_for_update(leaf, tensor)
            leaf.arrivals += 1
            leaf.last_pass = self.running[-1]
            leaf.unread = [*leaf.unread[-255:], leaf.last_pass]

    def grads_returned(self, inputs: Sequence[Tensor], grads: Grads) -> None:
        for tensor in inputs:
            if leaf := self.known_leaf(tensor):
                self.look_for_update(leaf, tensor)

    def grad_read(self, tensor: Tensor) -> None:
        if (leaf := self._living.get(id(tensor))) is None:
            return
        if tensor._grad is None:
            leaf.misses += 1
            leaf.missed_at = self.here()
        elif leaf.unread:
            for each in leaf.unread:
                each.was_used = True
            leaf.was_read, leaf.unread = True, []

    def grad_set(self, tensor: Tensor) -> None:
        if (leaf := self._living.get(id(tensor))) is not None:
            leaf.unread = []

    # Optimizers

    def group_added(self, optimizer: Any) -> None:
        site = self.here()
        self._enrol(optimizer, self.trainers.setdefault(site, Trainer(site.line)))

    def _enrol(self, optimizer: Any, trainer: Trainer) -> None:
        trainer.optimizer = weakref.ref(optimizer)
        trainer.has_own_step = type(optimizer).step is not Optimizer.step
        for param in params_of(optimizer):
            self._join(self.leaf_of(param), trainer)
        trainer.born = self.births

    def _join(self, leaf: Leaf, trainer: Trainer) -> None:
        leaf.optimizer = trainer
        trainer.leaves |= leaf.bit

    def trainer_of(self, optimizer: Any) -> Trainer:
        for trainer in reversed(self.trainers.values()):
            if trainer.optimizer() is optimizer:
                return trainer
        # It was made before the run, or its line has made another since.
        params = params_of(optimizer)
        leaf = self.known_leaf(params[0]) if params else None
        if leaf is not None and leaf.optimizer is not None:
            return leaf.optimizer
        trainer = self.trainers[id(optimizer)] = Trainer(None)
        self._enrol(optimizer, trainer)
        return trainer

    def grads_zeroed(self, optimizer: Any) -> None:
        self.trainer_of(optimizer).zeroings += 1

    def step_started(self, optimizer: Any) -> None:
        trainer, is_idle = self.trainer_of(optimizer), True
        for param in params_of(optimizer):
            leaf = self.leaf_of(param)
            self._join(leaf, trainer)
            if param._grad is not None:
                is_idle, leaf.updated_at = False, self.clock + 1
            elif not leaf.updates and leaf.misses < 4:
                self.look_for_update(leaf, param)  # it may follow another, with no gradient
        trainer.steps += 1
        trainer.rate = max(trainer.rate, *[float(g.get("lr", 1)) for g in optimizer.param_groups])
        trainer.idle_steps += is_idle
        trainer.stepped_at = self.here()
        self.clock += not is_idle
        self.is_hushed = True

    def step_ended(self, optimizer: Any) -> None:
        self.is_hushed = bool(self.running)
        for param in params_of(optimizer):
            leaf = self.leaf_of(param)
            if not leaf.updates and param._grad is not None:  # it may not live to the next pass
                leaf.updates += leaf.values != fingerprint(param._array)


class Check(Observer):
    """Looks for one kind of mistake. It gets each event that it overrides, after the run has."""

    subject: ClassVar[str]  # completes "It checked for ..."
    needs_training: ClassVar[bool] = True  # or else one backward pass is enough

    def __init__(self, run: Run) -> None:
        self.run = run
        self.found: dict[object, Finding | None] = {}  # what it can tell before the run has ended
        self.marks: dict[object, int] = {}  # those that it puts on tensors, by what they mean
        self.bits = 0  # all of them together
        self.start()

    def start(self) -> None:
        """Set up what it keeps."""

    def mark_for(self, key: object) -> int:
        """This check's mark for what `key` stands for, such as a site. It is made at first use."""
        if key not in self.marks:
            self.marks[key] = self.run.new_mark()
            self.bits |= self.marks[key]
        return self.marks[key]

    def was_made(self) -> bool:
        """Whether the run gave it enough to judge by."""
        has_trained = self.run.passes >= 3 and any(leaf.updates for leaf in self.run.leaves)
        return has_trained if self.needs_training else self.run.passes > 0

    def findings(self) -> Findings:
        """Called at the end, for the most important check first."""
        return filter(None, self.found.values())
