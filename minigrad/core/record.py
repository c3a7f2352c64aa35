"""Recording an op: a node with its edges, and the values that its rules will need."""

from __future__ import annotations

from typing import Any

from numpy import asarray, ndarray

from minigrad.backend.arrays import QUIET
from minigrad.core.advanced.inspecting import ShowsSaved
from minigrad.core.advanced.quoting import readers_place
from minigrad.core.graph import Edge, Edges, Grads, Node
from minigrad.core.modes import modes
from minigrad.core.op import Args, Op
from minigrad.core.saved import Saved, freed_error, save
from minigrad.core.state import Tensor, wrap
from minigrad.core.views import edge_to, is_tracked


def record(op: Op, args: Args, in_place: bool = False) -> OpNode | None:
    """The node for this call, or None if no input is tracked: that is, requires grad."""
    edges: list[Edge | None] = []
    tracked = False
    for rule in op.rules:
        arg = args[rule.position]
        if isinstance(arg, Tensor) and is_tracked(arg):
            edges.append(edge_to(arg))  # to its `grad_fn`, or to a leaf's `AccumulateGrad`
            tracked = True
        else:
            edges.append(None)
    if not tracked:
        return None

    node = OpNode(op, edges)
    for rule in op.rules:
        if edges[rule.number] is not None:
            for name in rule.needs:
                if name not in node.values:
                    node.keep(name, args, in_place)
        elif isinstance(args[rule.position], Tensor):
            node.note_constant(args[rule.position])  # only so that `viz` can draw it
    return node


class OpNode(Node, ShowsSaved):
    """The `grad_fn` of a built-in op. `ShowsSaved` adds `_saved_self` and its kin."""

    __slots__ = ("op", "single_use", "values")

    def __init__(self, op: Op, edges: Edges) -> None:
        self.op = op
        self.values: dict[str, Any] = {}  # what the rules need, by the names that they use
        self.single_use = False  # True once it has saved something, which backward will free
        Node.__init__(self, op.label, edges)

    def keep(self, name: str, args: Args, in_place: bool) -> None:
        """Keep what a rule means by `name`: a tensor is saved, anything else just remembered."""
        position = self.op.positions.get(name)
        if name == "result":
            value, self.single_use = None, True  # there is none yet: `keep_result` fills it in
        elif position is None:  # such as `input_shape`
            value = args[self.op.positions[name.removesuffix("_shape")]]._array.shape
        elif isinstance(value := args[position], Tensor):
            if in_place and position == 0:
                value = value.clone()  # the write is about to destroy it
            value, self.single_use = save(self, value, name), True
        elif type(value) is list:  # what stood in square brackets
            value = [save(self, part, name) if isinstance(part, Tensor) else part for part in value]
            self.single_use = True
        elif hasattr(self.op, f"d_{name}"):  # a number in a place where a tensor could stand
            self.single_use = True  # even the 2 in `x * 2`, which PyTorch saves as a tensor
        self.values[name] = value

    def keep_result(self, result: Tensor) -> None:
        """Save the result if a rule needs it, and note the line that errors will quote."""
        if "result" in self.values:
            self.values["result"] = save(self, result, "result", output=0)
        if self.single_use:
            self.place = readers_place(skip=3)  # the nearest three frames are surely minigrad's

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        """Call the rules, in one of two ways that give the same numbers."""
        if self.freed_at and self.single_use:
            raise freed_error(self)
        (grad,) = grads
        # Grad mode is off in backward unless `create_graph` asks for a gradient of the gradient.
        if self.op.plain_rules and grad is not None and not (modes.grad_enabled or modes.levels):
            if type(grad._array) is ndarray and grad._array.itemsize > 2:  # not GPU or float16
                try:
                    return self.on_arrays(grad, wanted)
                except ValueError:
                    pass  # `.data = ...` has changed a shape, which ops on tensors can explain
        return self.on_tensors(grad, wanted)

    def on_arrays(self, grad: Tensor, wanted: Edges) -> Grads:
        """The usual way. Nothing has to be recorded, so the rules run on bare arrays."""
        values = self.values.copy()
        for saved in self.saved:
            values[saved.name] = saved.check(self).array  # raises if it has been overwritten
        inputs: list[Tensor | None] = [None] * len(wanted)
        for rule in self.op.rules:
            if wanted[rule.number] is not None:
                needs = map(values.get, rule.needs)
                answer = QUIET.copy().run(rule.function, self.op, grad._array, *needs)
                inputs[rule.number] = grad if answer is grad._array else wrap(asarray(answer))
        return inputs

    def on_tensors(self, grad: Tensor | None, wanted: Edges) -> Grads:
        """The general way. Each `*` in a rule is an op, so it can be differentiated in turn."""
        values = {name: self.unpack(value) for name, value in self.values.items()}
        inputs: list[Tensor | None] = [None] * len(wanted)
        for rule in self.op.rules:
            if wanted[rule.number] is not None and grad is not None:
                inputs[rule.number] = rule.function(self.op, grad, *map(values.get, rule.needs))
        return inputs

    def unpack(self, value: Any) -> Any:
        """What `keep` was given, back from what it kept."""
        if isinstance(value, Saved):
            return value.unpack(self)
        return list(map(self.unpack, value)) if type(value) is list else value
