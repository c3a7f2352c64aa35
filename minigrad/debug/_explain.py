"""Say in plain words what a tensor is to autograd, or what two tensors share."""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import permutations
from typing import Any, TypeAlias

import numpy as np

from minigrad.backend.arrays import strided
from minigrad.core import Edge, Node, Tensor, edge_to, history_of
from minigrad.core.advanced.quoting import DIAGNOSE
from minigrad.core.leaves import AccumulateGrad
from minigrad.debug._explain_model import explain_model
from minigrad.debug._explanation import FLAT, SPOILED, UNUSED, Explanation, all_zeros, cut_seen
from minigrad.debug._findings import NOT_A_LEAF, listing, quoted
from minigrad.nn import Module, Parameter
from minigrad.ops.pointwise.rounding_clamping import Steps
from minigrad.optim.optimizer import Optimizer
from minigrad.viz.arrays import damage_in, is_finite
from minigrad.viz.reading import is_spent, overwriting, reachable, unwrapped
from minigrad.viz.variables import homes, variables

Namer: TypeAlias = Callable[[Tensor], str]


def explain(
    *tensors: Tensor | Module | Optimizer, **named: Tensor | Module | Optimizer
) -> Explanation:
    """Say if a tensor is a leaf and why its `.grad` is what it is, or what two tensors share.

    A tensor is called by its keyword, or else by the caller's variable or model that holds it.
    `explain(model)` and `explain(model, optimizer)` give a row for each parameter: its gradient,
    whether a step would update it, and why not. Ask between `backward()` and `zero_grad()`.

    >>> from minigrad.debug import explain
    >>> w = torch.ones(3, requires_grad=True)
    >>> y = w * 2
    >>> explain(y)
    `y` is not a leaf: it was computed by `MulBackward0`, from the leaf `w`.
    `y.grad` is None, and will stay so...
    >>> explain(w, raw=w.data)
    Memory: shared. A write to `w` can show in `raw`, and the other way round.
    Version counter: separate...
    Graph: cut...
    >>> model = torch.nn.Linear(4, 1)
    >>> model(torch.ones(4)).backward()
    >>> explain(model, torch.optim.SGD([model.weight], lr=0.1))
    parameter  gradient  updated  why not
    weight     norm 2    yes
    bias       norm 1    no       not in the optimizer
    ...
    """
    given: list[Any] = [*tensors, *named.values()]
    if given and isinstance(given[0], Module) and len(given) <= 2:
        if all(isinstance(value, Optimizer) for value in given[1:]):
            return explain_model(*given)
    if any(value is None for value in given):
        advice = "If that is w.grad, explain(w) says why it is None."
        raise TypeError(f"explain takes one tensor or two, but got None. {advice}")
    if len(given) not in (1, 2) or not all(isinstance(tensor, Tensor) for tensor in given):
        got = ", ".join(type(value).__name__ for value in given) or "nothing"
        raise TypeError(f"explain takes one tensor or two, or a model and its optimizer, not {got}")
    caller = sys._getframe(1)
    names = {id(given[0]): "tensor"} if len(given) == 1 else {}
    names |= {key: home.name for key, home in homes(variables([caller])).items()}
    for scope in (caller.f_globals, caller.f_locals):  # the last to name a tensor wins
        names |= {id(value): key for key, value in scope.items() if key[:1].isalpha()}
    names |= {id(tensor): key for key, tensor in named.items()}

    def name(tensor: Tensor) -> str:
        if id(tensor) in names:
            return f"`{names[id(tensor)]}`"
        return "the first" if tensor is given[0] else "the second" if tensor is given[-1] else ""

    lines = _about(given[0], name) if len(given) == 1 else _between(given[0], given[1], name)
    return Explanation("\n".join(lines))


def _about(tensor: Tensor, name: Namer) -> Iterator[str]:
    it, grad = name(tensor), _grad_of(name(tensor))
    try:
        edge = history_of(tensor)
    except RuntimeError as error:
        yield f"{it} can no longer take part in a graph: {' '.join(str(error).split())}"
        return
    if edge is not None:
        yield from _about_result(tensor, edge, name)
    elif tensor._requires_grad:
        yield f"{it} is a leaf that requires grad: no recorded op made it, so backward ends here."
        if tensor._grad is None:
            why = _why_no_gradient(tensor)
            yield f"{grad} is None: no gradient has arrived since it was made or reset. {why}"
    elif tensor.requires_grad:
        yield (
            f"{it} counts as a leaf, but it is a view taken while nothing was being recorded. It "
            "says `requires_grad=True` only because its base does: no gradient will reach either "
            "through it. Take the view again, with grad mode on."
        )
    else:
        what = "a frozen parameter" if isinstance(tensor, Parameter) else "a leaf"
        yield f"{it} is {what} that does not require grad: to backward it is a constant."
        verb = "not fill" if tensor._grad is None else "not change"
        yield f"Backward will {verb} {grad}. {_why_a_constant(tensor)}"
    if tensor.is_floating_point() and not is_finite(tensor._array):
        advice = SPOILED if edge is None and tensor._requires_grad else DIAGNOSE
        yield f"{it} itself holds {damage_in(tensor._array)}. {advice}"
    if tensor._grad is not None:
        yield _about_grad(tensor._grad, grad)


def _why_no_gradient(leaf: Tensor) -> str:
    if leaf._accumulator and leaf._accumulator():
        return "A graph leads to it, so a backward through that graph will fill it."
    if cut := cut_seen(leaf):
        return f"No graph leads to it now. One was cut by {cut}."
    if leaf._accumulator is None:
        return f"No graph leads to it, and none ever has. It is not frozen. {UNUSED} {DIAGNOSE}"
    return (
        "No graph leads to it now, though it has been used with recording on. If you have called "
        f"backward since the last reset, that loss did not use it, or the graph was cut. {DIAGNOSE}"
    )


def _why_a_constant(tensor: Tensor) -> str:
    if isinstance(tensor, Parameter) and tensor.is_floating_point():
        return "To train it, call `requires_grad_()` on it before the forward pass."
    if cut := cut_seen(tensor):
        return f"It was computed from a tracked tensor, and the graph was cut by {cut}."
    if not tensor.is_floating_point():
        return f"Only floats have gradients, and this is {tensor.dtype}."
    return (
        "A tensor does not remember why it has no graph. If it was computed from a model, then "
        "every parameter is frozen, or it ran under `no_grad`, or the graph was cut, as by "
        "`detach()` or `torch.tensor(...)`. `requires_grad_()` would only hide that: it is for "
        f"values that you made yourself, and want to learn. {DIAGNOSE}"
    )


def _behind_steps(edge: Edge) -> tuple[str, set[Node]]:
    """The nodes that every path reaches through an op such as `round`, and one such op."""
    label, open_nodes, pending = "", set(), [edge.node]
    while pending:
        node = pending.pop()
        if isinstance(node, Steps):
            label = node.label
        elif node not in open_nodes:
            open_nodes.add(node)
            pending += [edge.node for edge in node.edges if edge]
    return label, set(reachable([edge])) - open_nodes


def _about_result(tensor: Tensor, edge: Edge, name: Namer) -> Iterator[str]:
    it, grad, nodes = name(tensor), _grad_of(name(tensor)), reachable([edge])
    source = _leaves_among(nodes, name, ", from ")
    yield f"{it} is not a leaf: it was computed by `{edge.node.label}`{source}."
    if not tensor._retains_grad and tensor._grad is None:
        why = "backward passes its gradient on and keeps only those of leaves"
        yield f"{grad} is None, and will stay so: {why}. {NOT_A_LEAF}"
    elif tensor._retains_grad:
        waiting = ", but no gradient has arrived since" if tensor._grad is None else ""
        yield f"`retain_grad()` was called on it, so backward fills {grad}{waiting}."
    label, blocked = _behind_steps(edge)
    if those := _leaves_among(blocked, name):
        yield (
            f"Every path to {those} goes through a step function such as `{label}`, whose "
            "derivative is zero. The graph is not cut, but only zeros will arrive there."
        )
    if freed := next((node for node in nodes if is_spent(node)), None):
        yield f"Its graph cannot run again: `{freed.label}` was freed by {quoted(freed.freed_at)}."
    kept = [(op, saved) for op in map(unwrapped, nodes) for saved in op.saved]
    if lost := [(op, x, counter.last_write) for op, x in kept if (counter := overwriting(x))]:
        op, saved, write = lost[0]
        what = f"`{op.label}` saved `{saved.name}`, which was overwritten by {quoted(write)}"
        yield f"Its graph is damaged: {what}. Backward will raise if it needs that tensor."


def _about_grad(grad: Tensor, it: str) -> str:
    text = f"{it} holds the sum of all gradients that have arrived since it was last reset."
    if writes := grad._counter.version:
        times, last = "once" if writes == 1 else f"{writes} times", quoted(grad._counter.last_write)
        text += f" It has been changed in place {times}, last by {last}."
    values = grad._host()
    if bad := np.count_nonzero(~np.isfinite(values)):
        text += f" It has NaN or inf in {bad} of {values.size} places, which adding cannot undo."
    elif (zeros := all_zeros(grad)) == "zero derivative":
        text += f" Only zeros came. So the graph is not cut, and the derivative is zero: {FLAT}"
    elif zeros:
        text += " It is all zeros: it was zeroed, or the gradients that arrived add up to zero."
    return text


def _between(a: Tensor, b: Tensor, name: Namer) -> Iterator[str]:
    if a is b:
        yield "These are two names for one tensor, so they share everything."
        return
    A, B = name(a), name(b)
    one_storage, overlap = a.untyped_storage() is b.untyped_storage(), _overlap(a, b)
    if overlap:
        yield f"Memory: shared. A write to {A} can show in {B}, and the other way round."
    elif one_storage:
        yield f"Memory: one storage, but {A} and {B} have no element in common."
    else:
        yield f"Memory: separate. A write to {A} leaves {B} as it is, and the other way round."

    if_needed = "If backward needs one of them, a write to"
    if a._counter is b._counter:
        yield f"Version counter: shared, now at {a._version}. {if_needed} either makes it raise."
    elif overlap:
        effect = "goes unnoticed, and the gradient can be silently wrong"
        yield f"Version counter: separate. {if_needed} the other {effect}."
    else:
        yield "Version counter: separate."
    yield "Graph: " + _graph_between(a, b, name)


def _overlap(a: Tensor, b: Tensor) -> bool:
    """Whether some cell is an element of both."""
    if not (a.is_cuda or b.is_cuda):
        return bool(np.shares_memory(a._array, b._array))
    if a.untyped_storage() is not b.untyped_storage():
        return False
    cells = np.empty(a.untyped_storage().cells.size, np.uint8)  # never read: only layouts matter
    return bool(np.shares_memory(strided(cells, a._layout()), strided(cells, b._layout())))


def _graph_between(a: Tensor, b: Tensor, name: Namer) -> str:
    tracked: list[tuple[Tensor, Edge]] = []
    for tensor in (a, b):
        try:
            if edge := edge_to(tensor):
                tracked.append((tensor, edge))
        except RuntimeError:
            return f"broken. A write has destroyed the history of {name(tensor)}, a view."
    if not tracked:
        return "none. Neither is in a graph."
    if len(tracked) == 1:
        outside = a if edge_to(a) is None else b
        return f"cut. No gradient flows to or through {name(outside)}, which is in no graph."
    for (later, start), (earlier, goal) in permutations(tracked):
        steps = (edge for node in reachable([start]) for edge in node.edges if edge)
        if any(edge.node is goal.node and edge.output == goal.output for edge in steps):
            return f"joined. A gradient flows from {name(later)} back to {name(earlier)}."
    if common := set(reachable([edge_to(a)])) & set(reachable([edge_to(b)])):
        source = _leaves_among(common, name, ", from ")
        return f"two branches. No gradient flows between them, but they share a history{source}."
    return "separate. Their histories have nothing in common."


def _leaves_among(nodes: Iterable[Node], name: Namer, start: str = "") -> str:
    """`start`, and then words such as "the leaves `b` and `w`"; or nothing, if there are none."""
    leaves = [node.variable for node in nodes if isinstance(node, AccumulateGrad)]
    words = sorted(filter(None, map(name, leaves)))[:3]
    if not words and len(leaves) == 1:
        return f"{start}an unnamed leaf of shape {tuple(leaves[0].shape)}"
    if not words:
        return f"{start}{len(leaves)} unnamed leaves" if leaves else ""
    more = [f"{len(leaves) - len(words)} more"] if len(leaves) > len(words) else []
    return f"{start}the {'leaf' if len(leaves) == 1 else 'leaves'} {listing(words + more)}"


def _grad_of(name: str) -> str:
    return name.removesuffix("`") + ".grad`"
