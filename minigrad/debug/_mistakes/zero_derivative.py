"""A parameter is in the graph, but every gradient that reaches it is zero."""

from collections import defaultdict
from collections.abc import Sequence

from minigrad.core import Edge, Grads, Node, Op, Tensor
from minigrad.core.advanced.advice import is_parameter
from minigrad.core.advanced.inspecting import kind_of
from minigrad.core.backward import BackwardPass
from minigrad.debug._watcher import Check, Findings, Leaf, Site, finding, names_of
from minigrad.viz.arrays import is_zero

_STAIRS = (
    "is flat between its steps, so its derivative is zero everywhere.",
    "Leave it out while training, or let the gradient skip it: `x + (x.round() - x).detach()`.",
)
_FLAT = (
    "is flat at every value that it got.",
    "Bring its input into the range where it has a slope: look at the scale of the data, the "
    "initial values and the learning rate. Or use a function with no flat part.",
)
_REBUILD = " If an earlier run has left the weights so, build the model again."
_CONSTANT = (
    "over a dimension of size 1 is a constant.",
    "Take it over the classes. For one score, use `sigmoid` or `binary_cross_entropy_with_logits`.",
)
_ZERO_WEIGHTS = (
    "passes the gradient back through weights that are all zero, and those never change.",
    "Start the weights from small random values.",
)
# Other ops give zeros too, but as a rule on purpose: a mask does, and a loss term times 0.
_CAUSES = {
    **dict.fromkeys(["Round", "Floor", "Ceil", "Sign", "Trunc", "FloorDivide"], _STAIRS),
    **dict.fromkeys(["DivFloor", "DivTrunc", "RoundToDecimals"], _STAIRS),
    **dict.fromkeys(["Relu", "Clamp", "Hardtanh", "Sigmoid", "Tanh"], _FLAT),
    **dict.fromkeys(["Softmax", "LogSoftmax"], _CONSTANT),
    **dict.fromkeys(["Mm", "TransposedMm", "Addmm", "Mv"], _ZERO_WEIGHTS),
}
_NAMES = {"LogSoftmax": "log_softmax", "RoundToDecimals": "round", "FloorDivide": "//"}
_NAMES |= {"DivFloor": "div", "DivTrunc": "div"}


class ZeroDerivative(Check):
    subject = "a derivative that is always zero"

    def start(self) -> None:
        self.fed = 0  # the leaves that have had a gradient that is not zero
        self.live: set[int] = set()  # the nodes that have one in this pass, by id
        self.stops: defaultdict[tuple[Site, str], int] = defaultdict(int)  # the leaves behind each

    def pass_started(self, backward: BackwardPass, roots: Sequence[Edge]) -> None:
        self.live = {id(root.node) for root in roots}

    def node_ran(self, node: Node, grads: Grads) -> None:
        note = self.run.note_of(node) if id(node) in self.live else None
        if note is None or not note.leaves & ~self.fed:  # as after the first pass of most programs
            return
        for edge, grad in zip(node.edges, grads, strict=True):
            if edge is None or grad is None:
                continue
            if not is_zero(grad._array):
                self.live.add(id(edge.node))
            elif isinstance(node, Op) and _explains(node, edge):
                behind = self.run.note_of(edge.node)
                self.stops[note.site, kind_of(node).__name__] |= behind.leaves if behind else 0

    def grad_arrived(self, tensor: Tensor, grad: Tensor) -> None:
        leaf = self.run.known_leaf(tensor)
        if leaf is not None and not leaf.bit & self.fed and not is_zero(grad._array):
            self.fed |= leaf.bit

    def findings(self) -> Findings:
        for (site, op), behind in self.stops.items():
            leaves = self.run.leaves_in(behind & ~self.fed & ~self.run.explained)
            if leaves := [leaf for leaf in leaves if _is_being_trained(leaf)]:
                self.run.explained |= behind
                cause, fix = _CAUSES[op]
                name = f"`{_NAMES.get(op, op.lower())}`"
                name = "A matrix product" if cause == _ZERO_WEIGHTS[0] else name
                zero = f"{names_of(leaves)} was exactly zero in all {leaves[0].arrivals} passes"
                observed = f"The gradient of {zero}. It becomes zero on this line."
                why = f"{name} {cause} The graph is whole, so nothing raises."
                fix += _REBUILD if leaves[0].is_old and cause == _FLAT[0] else ""
                yield finding(site.line, "zero-derivative", observed, why, fix)


def _is_being_trained(leaf: Leaf) -> bool:
    return leaf.arrivals >= 3 * leaf.lives and leaf.was_read


def _explains(node: Op, edge: Edge) -> bool:
    cause = _CAUSES.get(kind_of(node).__name__)
    if cause is _CONSTANT:
        return bool(edge.shape and edge.shape[node.values["dim"]] == 1)
    if cause is _ZERO_WEIGHTS:
        kept = [saved for saved in node.saved if saved.array is not None]
        return any(is_zero(saved.array) and is_parameter(node, saved) for saved in kept)
    if cause is _FLAT:
        return bool(edge.shape)  # one number is a hinge, which is zero once it is content
    return cause is not None
