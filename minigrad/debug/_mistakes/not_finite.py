"""Where the first NaN or infinity came from, in the forward pass or in backward.

An infinity that comes to nothing, as a mask's does in softmax, is no mistake. So each origin has a
mark, which lasts for as long as the values are not finite.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from minigrad.backend.arrays import Array
from minigrad.core import Args, Edge, Grads, Node, Op, Tensor, ViewOp
from minigrad.core.backward import BackwardPass
from minigrad.debug._watcher import Check, Finding, Findings, Note, Site, finding, mention
from minigrad.viz.arrays import has_nan, is_finite, on_host

_LARGE = 1e12  # no sound model has such values, so its training has diverged
_MASKS = ("masked_fill", "where", "fill", "index_put")  # their infinities are given to them
_FIXES = {
    "softmax": "A row that is all -inf has no softmax: leave at least one entry of each unmasked.",
    "log": "Keep its input above zero: log-probabilities need no second log. For the log of a "
    "softmax or a sigmoid, use `log_softmax` or a loss that takes logits.",
    "sqrt": "Keep its input above zero, as in `(x + 1e-8).sqrt()`.",
    "div": "Keep the divisor away from zero, as in `x / (size + 1e-8)`.",
    "exp": "Subtract the largest value first, or use `softmax` or `logsumexp`, which do.",
    "pow": "Keep the base above zero if the exponent is below 1 or not whole.",
}


@dataclass(eq=False)
class _Origin:
    site: Site
    op: str
    what: str  # "NaN" or "an infinity"
    # "forward" or "backward"; "input" if it came from outside any op; "masked" if the forward
    # pass hid it
    where: str
    passes: int  # how many had run by then
    largest: float  # of the op's finite inputs
    source: "_Origin | None"  # the earlier value that it was made from
    bit: int = 0


class NotFinite(Check):
    subject = "NaN and infinity"
    needs_training = False

    def start(self) -> None:
        self.origins: dict[tuple[Site, str, str], _Origin] = {}
        self.latest = 0  # the marks of the latest result, if it has a NaN
        self.spoiled: dict[int, _Origin] = {}  # the nodes whose gradient in this pass is, by id
        self.first: _Origin | None = None  # of the first that reached a loss or a `.grad`
        self.outcome = ""
        self.bad_passes, self.last_bad = 0, 0

    def op_ran(self, op: Op, args: Args, result: Tensor) -> None:
        run, array = self.run, result._array
        if isinstance(op, ViewOp):  # it makes no values, but may leave the bad ones out
            if run.last_marks & self.bits and is_finite(array):
                run.mark(result, remove=self.bits)
            return
        if array.dtype.kind != "f" or is_finite(array):
            self.latest = self.latest if array.dtype.kind != "f" else 0
            if run.last_marks & self.bits:
                run.mark(result, remove=self.bits)
            return
        is_nan = has_nan(array)
        known = [x for x in self.origins.values() if x.bit & run.last_marks]
        if not any(x.what == "NaN" for x in known) if is_nan else not known:
            origin = self._forward_origin(op, args, result, is_nan, known)
            run.mark(result, add=origin.bit, remove=self.bits)
        self.latest = run.last_marks if is_nan else 0

    def _forward_origin(
        self, op: Op, args: Args, result: Tensor, is_nan: bool, known: list[_Origin]
    ) -> _Origin:
        site, what = self.run.here(), "NaN" if is_nan else "an infinity"
        key = site, type(op).__name__, what
        if key not in self.origins or self.first is None:
            inputs = [on_host(x._array) for x in args if isinstance(x, Tensor) and x is not result]
            inputs = [x for x in inputs if x.dtype.kind == "f"]
            came_in = any(map(has_nan, inputs)) if is_nan else not all(map(is_finite, inputs))
            bit = self.mark_for(key)
            where = "input" if came_in else "forward"
            source = replace(known[0], source=None) if known else None
            self.origins[key] = _Origin(
                site, _name(op.label), what, where, self.run.passes, _largest(inputs), source, bit
            )
        return self.origins[key]

    def pass_started(self, backward: BackwardPass, roots: Sequence[Edge]) -> None:
        self.spoiled = {}
        is_loss = all(math.prod(root.shape) == 1 for root in roots)
        if is_loss and (origin := self._origin_of(self.run.running[-1].marks)):
            self._harm(origin, "the loss")

    def node_ran(self, node: Node, grads: Grads) -> None:
        if self.last_bad == self.run.passes:
            return
        for edge, grad in zip(node.edges, grads, strict=True):
            if grad is not None and edge is not None and not is_finite(grad._array):
                origin, note = self.spoiled.get(id(node)), self.run.note_of(node)
                if origin is None and note is not None:
                    origin = self._backward_origin(node, note, grad)
                if origin is not None:
                    self.spoiled.setdefault(id(edge.node), origin)

    def _backward_origin(self, node: Node, note: Note, grad: Tensor) -> _Origin:
        what = "NaN" if has_nan(grad._array) else "an infinity"
        kept = [on_host(x.array) for x in node.saved if x.array is not None]
        where = "masked" if any(map(has_nan, kept)) else "backward"
        # The values that this op made may not have been finite either.
        source, passes = self._origin_of(note.marks), self.run.passes - 1
        return _Origin(note.site, _name(node.label), what, where, passes, _largest(kept), source)

    def _origin_of(self, marks: int) -> _Origin | None:
        return next((origin for origin in self.origins.values() if origin.bit & marks), None)

    def grad_arrived(self, tensor: Tensor, grad: Tensor) -> None:
        if self.spoiled and tensor._accumulator and (leaf := self.run.known_leaf(tensor)):
            if origin := self.spoiled.get(id(tensor._accumulator())):
                self._harm(origin, f"the gradient of {leaf.name}")

    def _harm(self, origin: _Origin, outcome: str) -> None:
        if self.first is None:
            self.first, self.outcome = origin, outcome
        self.bad_passes += self.last_bad != self.run.passes
        self.last_bad = self.run.passes

    def findings(self) -> Findings:
        run, origin, outcome = self.run, self.first, self.outcome
        if origin is None and isinstance(run.error, RuntimeError | ValueError):
            if not run.error_is_explained:
                origin, outcome = self._origin_of(self.latest), "the last result before the error"
        elif self.last_bad < run.passes - 1 and self.bad_passes < run.passes / 2:
            return  # the program coped, as one does that skips such steps
        if origin is not None and not run.nan_is_explained:
            yield _finding(origin, outcome)


def _finding(origin: _Origin, outcome: str) -> Finding:
    at, op, source = origin.site.line, f"`{origin.op}`", origin.source
    when = f"after {origin.passes} backward passes" if origin.passes > 1 else "at the start"
    fix = _fix_for(origin.op)
    if origin.where == "input":
        observed = f"A tensor that this line uses already holds {origin.what}, which no op made."
        fix = "Look for missing values in the data, with `isfinite()`, and drop or fill them."
    elif origin.where == "masked":
        start = f" It began on {mention(source.site.line, at)}." if source else ""
        observed = (
            f"A NaN goes through {op} on this line, and is masked out only later, so the loss is "
            f"finite. But backward multiplies it by zero, which gives NaN.{start}"
        )
        fix = "Mask, replace or clamp the inputs before the op. A `where` after it is too late."
    elif origin.where == "backward":
        observed = f"The loss is finite, but the derivative of {op} on this line is {origin.what}."
        fix = fix or "Keep its input away from the points where it has no finite slope."
        fix += " That holds even in a branch that `where` does not take."
    else:
        observed = f"The first value that is not finite is {origin.what}, from {op} on this line."
        if source is not None and source.where == "forward" and source.op not in _MASKS:
            at, fix = source.site.line, _fix_for(source.op)
            first = f"The first value that is not finite is an infinity, from `{source.op}`"
            became = f"It became NaN in {op} on {mention(origin.site.line, at)}"
            observed = f"{first} on this line. {became}."
        elif source is not None:
            infinity = f"an infinity from `{source.op}` on {mention(source.site.line, at)}"
            observed = f"The first NaN comes from {op} on this line, out of {infinity}."
            fix = fix if "softmax" in origin.op else "Keep the masked entries out of this op."
    largest = max(origin.largest, source.largest if source else 0)
    if largest > _LARGE and origin.passes > 1:
        observed += f" Its inputs had grown to {largest:.0e}."
        fix = "Training has diverged. Lower the learning rate, scale the data or clip the gradient."
    why = "An infinity soon turns into NaN, and one update with NaN spoils the parameters for good."
    fix = fix or "Keep that op's input in the range where its result is finite."
    return finding(at, "not-finite", f"{observed} It reached {outcome}, {when}.", why, fix)


def _fix_for(op: str) -> str:
    return _FIXES.get(op.removeprefix("log_").removeprefix("r").rstrip("0123456789"), "")


def _largest(arrays: list[Array]) -> float:
    return float(max([np.abs(x[np.isfinite(x)]).max(initial=0) for x in arrays], default=0))


def _name(label: str) -> str:
    """Such as `log_softmax`, for `LogSoftmaxBackward0`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", label.partition("Backward")[0]).lower()
