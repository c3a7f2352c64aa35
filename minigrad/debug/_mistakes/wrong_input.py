"""A loss is given values of another kind than it needs, and computes nonsense without a word.

Most often they have been through a softmax or a sigmoid, and the loss has one inside.
"""

from minigrad.core import Args, Clone, Node, Op, Tensor, ViewOp
from minigrad.core.advanced.inspecting import kind_of
from minigrad.debug._watcher import Check, Findings, Site, finding, mention
from minigrad.ops.copy import ToCopy
from minigrad.ops.pointwise.activations import Sigmoid
from minigrad.ops.reduction.softmax_logsumexp import LogSoftmax, Softmax
from minigrad.ops.shape.reshaping import UnsafeView

_SAME_VALUES = (ViewOp, Clone, ToCopy, UnsafeView)


class AppliedTwice(Check):
    subject = "softmax or sigmoid applied twice"

    def start(self) -> None:
        self.repeats: dict[tuple[Site, Site], str] = {}  # the function, by where it ran twice
        self.losses: dict[Site, str] = {}

    def loss_called(self, name: str, input: Tensor, target: Tensor, reduction: str) -> None:
        if (first := _source(input)) and kind_of(first) in (Softmax, Sigmoid):
            self.losses[self.run.here()] = name
            if kind_of(first) is Sigmoid and name == "binary_cross_entropy_with_logits":
                self._note(first, "sigmoid", input)

    def op_ran(self, op: Op, args: Args, result: Tensor) -> None:
        if type(op) in (Softmax, LogSoftmax, Sigmoid) and (first := _source(args[0])):
            if type(op) is Sigmoid:
                if kind_of(first) is Sigmoid:
                    self._note(first, "sigmoid", result)
            elif kind_of(first) is Softmax and _same_rows(first, args[0], args[1]):
                self._note(first, "softmax", result)

    def _note(self, first: Node, function: str, result: Tensor) -> None:
        if note := self.run.note_of(first):
            key = note.site, self.run.here()
            self.repeats.setdefault(key, function)
            self.run.mark(result, add=self.mark_for(key))

    def findings(self) -> Findings:
        has_trained = any(leaf.updates for leaf in self.run.leaves)
        for (first, second), name in self.repeats.items():
            if not (has_trained and self.marks[first, second] & self.run.in_losses):
                continue
            is_layer = first.spelling != name  # then its line may only call the model
            at = (second if is_layer and first.place == first.call else first).line
            loss = self.losses.get(second, "")
            again = f"`{loss}`, which has one inside," if "cross_entropy" in loss else "another"
            source = f"a {name} layer that is called" if is_layer else f"the `{name}`"
            into = f"{again} on {mention(second.line, at)}"
            observed = f"The result of {source} on {mention(first.line, at)} goes into {into}."
            why = f"The second {name} gets only values from 0 to 1, so the loss stalls above zero."
            fix = f"Remove the first {name}, and pass on the raw scores (logits)."
            yield finding(at, "applied-twice", observed, why, fix)


def _source(tensor: Tensor) -> Op | None:
    """The node of the last op that changed its values."""
    edge = tensor._edge
    while edge is not None and isinstance(edge.node, Op):
        if not isinstance(edge.node, _SAME_VALUES):
            return edge.node
        edge = edge.node.edges[0]
    return None


def _same_rows(first: Op, input: Tensor, dim: int) -> bool:
    """A softmax over the rows and then one over the columns is another thing."""
    edge, earlier = first.edges[0], first.values["dim"]
    if edge is None or not edge.shape or not input._array.shape:
        return False
    if input._edge is not None and input._edge.node is first:
        return bool(earlier == dim)
    return bool(edge.shape[earlier] == input._array.shape[dim])


class WrongInput(Check):
    subject = "the wrong kind of input to a loss"

    def loss_called(self, name: str, input: Tensor, target: Tensor, reduction: str) -> None:
        if reduction == "none" or not input._array.size:  # `nll_loss` also serves to pick entries
            return
        if name in ("nll_loss", "kl_div") and (largest := float(input._array.max())) > 0.01:
            needs = f"log-probabilities, which never exceed 0, and got {largest:.3g}"
            both = " `cross_entropy` does both." if name == "nll_loss" else ""
            self._note(name, needs, f"Apply `log_softmax` to the raw scores first.{both}")
        elif name == "binary_cross_entropy_with_logits":
            low, high = float(target._array.min()), float(target._array.max())
            if low < -0.5 or high > 1.5:  # a little beyond is noise, added on purpose
                needs = f"targets from 0 to 1, and got {low:.3g} to {high:.3g}"
                self._note(name, needs, "Make the targets 0 for no and 1 for yes.")

    def _note(self, name: str, needs: str, fix: str) -> None:
        if (site := self.run.here()) not in self.found:
            why = "The result is then no measure of error, and can fall far below zero."
            observed = f"`{name}` needs {needs}."
            self.found[site] = finding(site.line, "wrong-input", observed, why, fix)
