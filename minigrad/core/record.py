"""Recording a call: the op gets an edge for each input, and keeps what its rules will need."""

from minigrad.core.advanced import inference, inspecting
from minigrad.core.advanced.observers import notify, observers
from minigrad.core.advanced.quoting import readers_place
from minigrad.core.graph import Edge, clock
from minigrad.core.modes import modes, rare
from minigrad.core.op import Args, Op
from minigrad.core.saved import save
from minigrad.core.state import Tensor
from minigrad.core.views import edge_to, is_tracked


def record(op: Op, args: Args, in_place: bool = False) -> bool:
    """Make `op` a node, unless no input is tracked: that is, requires grad. True if it did."""
    edges: list[Edge | None] = []
    needs: dict[str, int | None] = {}  # of the rules that will run: each name, and its position
    tracked = constant = None  # the last input that is tracked, and the last that is not
    for rule in op.rules:
        arg, edge = args[rule.position], None
        if isinstance(arg, Tensor):
            if arg._requires_grad or (arg._view and is_tracked(arg)):  # a view is, if its base is
                tracked, edge = arg, edge_to(arg)  # to its `grad_fn`, or a leaf's `AccumulateGrad`
                if edge is not None:  # a view taken under no_grad is tracked, but has none
                    needs |= rule.needs
            else:
                constant = arg
        edges.append(edge)
    if tracked is None:
        return False
    # Nothing is recorded in inference_mode, nor on tensors that were all made there.
    if ((rare and modes.inference) or tracked._counter.inference) and inference.hides(op, args):
        return False
    op.edges, op.priority, op.values = edges, next(clock), {}
    if constant is not None:
        inspecting.note_constants(op, args)
    if observers:
        notify("node_made", op)

    for name, position in needs.items():
        if position is None:
            op.values["result"] = None  # there is none yet, so this is left to `keep_result`
        elif name not in op.positions:
            op.values[name] = args[position]._array.shape  # such as `input_shape`
        elif in_place and position == 0:
            op.keep(name, args[0].clone())  # the write is about to destroy it
        else:
            op.keep(name, args[position])
    return True


def keep_result(op: Op, result: Tensor) -> None:
    """Save the result if a rule needs it, and note the line that errors will quote."""
    if "result" in op.values:
        save(op, result, "result", output=0)
    if op.single_use:
        op.place = readers_place(skip=3)  # the nearest three frames are surely minigrad's
