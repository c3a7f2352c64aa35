"""A loss is computed from a gradient that has no graph, so that part of it trains nothing.

Many sound programs use such a gradient as a constant: to perturb an input, to weigh a term, or to
take an inner step. The mark is dropped at each of those uses.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from minigrad.core import Args, Bilinear, Elementwise, Grads, Op, Tensor
from minigrad.core.modes import modes
from minigrad.debug._watcher import Check, Findings, Site, finding, mention

_SUMS = ("Add", "Sub", "Rsub", "AddScaled", "SubScaled")


@dataclass
class _Call:
    bit: int
    inputs: int = 0  # the leaves that it was asked about
    leaves: int = 0  # all that its result depends on
    loss_at: Site | None = None


class NoCreateGraph(Check):
    subject = "a missing `create_graph`"

    def start(self) -> None:
        self.calls: dict[Site, _Call] = {}
        self.targets: set[int] = set()  # the latest call's inputs, by id

    def grads_returned(self, inputs: Sequence[Tensor], grads: Grads) -> None:
        run, latest = self.run, self.run.last_pass
        if latest is None or latest.creates_graph or run.running or not modes.grad_enabled:
            return
        call = self.calls.setdefault(latest.site, _Call(self.mark_for(latest.site)))
        call.leaves |= latest.leaves
        self.targets = set(map(id, inputs))
        for tensor, grad in zip(inputs, grads, strict=True):
            if leaf := run.known_leaf(tensor):
                call.inputs |= leaf.bit
            if grad is not None:
                run.set_marks(grad, call.bit)

    def op_ran(self, op: Op, args: Args, result: Tensor) -> None:
        if self.run.last_marks & self.bits and self._takes_as_constant(op, args):
            self.run.mark(result, remove=self.bits)

    def _takes_as_constant(self, op: Op, args: Args) -> bool:
        run, name = self.run, type(op).__name__
        if not modes.grad_enabled or name == "Sign":
            return True
        tensors = [arg for arg in args if isinstance(arg, Tensor)]
        others = [x for x in tensors if x._requires_grad and not run.marks_of(x) & self.bits]
        if not others:  # with a graph, it may be a weight after an inner step
            return isinstance(op, Bilinear) and any(x._requires_grad for x in tensors)
        if name in _SUMS:  # `w - lr * grad` and `x + step * grad`, but not `loss + penalty`
            return any(other._edge is None or id(other) in self.targets for other in others)
        inputs = sum(call.inputs for call in self.calls.values())
        is_coordinate = all(x._edge is None and run.leaves_of(x) & inputs for x in others)
        return not (isinstance(op, Elementwise) and is_coordinate)  # `x * du_dx`, in an equation

    def graph_cut(self, tensor: Tensor, alias: Tensor) -> None:
        if self.bits and (marks := self.run.marks_of(alias)) & self.bits:
            self.run.set_marks(alias, marks & ~self.bits)

    def flag_set(self, tensor: Tensor) -> None:
        if tensor._array.size > 1:  # a new input; one number would be a loss, with the error hidden
            self.graph_cut(tensor, tensor)

    def pass_started(self, *_: object) -> None:
        started = self.run.running[-1]
        if started.marks & self.bits and started.deposits:
            for call in self.calls.values():
                if started.marks & call.bit:
                    call.loss_at = started.site

    def findings(self) -> Findings:
        run = self.run
        for site, call in self.calls.items():
            leaves = run.leaves_in(call.leaves)
            if (refusal := run.refused()) and refusal[0] & call.bit:
                run.error_is_explained = True
                outcome = f"so {mention(refusal[1].line, site.line)} raised"
            elif call.loss_at and any(leaf.optimizer or leaf.is_trained for leaf in leaves):
                outcome = f"and it goes into the loss of {mention(call.loss_at.line, site.line)}"
            else:
                continue
            run.explained |= sum(leaf.bit for leaf in leaves if not leaf.arrivals)
            observed = f"The gradient that this line returns has no graph, {outcome}."
            why = "To backward it is a constant. It changes a loss's value, and trains nothing."
            fix = "Pass `create_graph=True`. If it is meant as a constant, say so with `detach()`."
            yield finding(site.line, "no-create-graph", observed, why, fix)
