"""The backward pass: one loop over the graph, from the outputs to the leaves.

A node runs once, when every node that used its results has sent it a gradient. Gradients on their
way are kept here and never on tensors, so two passes meet only where they add to a `.grad`.
"""

from __future__ import annotations

import heapq
import operator
import threading
from collections.abc import Sequence

from minigrad.backend.arrays import QUIET, device_for
from minigrad.backend.dtypes import dtype_of
from minigrad.core.advanced import hooks, options
from minigrad.core.advanced.observers import notify, observers
from minigrad.core.advanced.quoting import DIAGNOSE, readers_place, see
from minigrad.core.copies import clone_like
from minigrad.core.graph import AccumulateGrad, Edge, Edges, Grads, Node
from minigrad.core.modes import modes
from minigrad.core.state import Tensor, wrap
from minigrad.core.views import edge_to, history_of

_ADDING = threading.RLock()  # two threads that add to one `.grad` at once would lose a term


def backward(
    self: Tensor,
    gradient: Tensor | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    inputs: Tensor | Sequence[Tensor] | None = None,
) -> None:
    """Add the gradient of this tensor to the `.grad` of every leaf that it was computed from.

    A tensor with several elements needs a `gradient`: a weight for each of them. What the graph
    saved is freed unless `retain_graph` is set. With `create_graph`, backward is itself recorded.
    With `inputs`, only those tensors get a gradient.

    >>> x = torch.tensor([1.0, 2.0], requires_grad=True)
    >>> (x * x).sum().backward()
    >>> x.grad
    tensor([2., 4.])
    """
    root, seed = start_of(self, gradient)
    targets = None if inputs is None else options.targets_for(inputs)
    if create_graph:
        options.warn_of_cycles()  # each leaf and its `.grad` will keep each other alive
    BackwardPass(retain_graph, create_graph, targets).run([root], [seed])


def start_of(output: Tensor, gradient: Tensor | None) -> tuple[Edge, Tensor]:
    """The edge at which a pass starts, and the gradient that it starts with: 1, unless given."""
    root = edge_to(output)
    if root is None:
        error = RuntimeError(
            "this output does not require grad and does not have a grad_fn. Either no "
            "input required grad, or the graph was cut on the way: by no_grad, detach(), "
            "item(), NumPy, torch.tensor(t) or an integer result such as argmax. Calling "
            f"requires_grad_() on the output would only hide this. {DIAGNOSE} {see(5)}"
        )
        if observers:
            notify("pass_refused", output, error)
        raise error
    if gradient is not None:
        return root, options.checked_seed(output, gradient)  # it must have the output's shape
    if output._array.size != 1:
        raise RuntimeError(
            f"a gradient is implied only for scalar outputs, and this one has shape {root.shape}. "
            f"Reduce it with sum() or mean(), or pass backward a weight per element. {see(5)}"
        )
    one = output._array.copy()  # of the right shape, dtype and device
    one.fill(1)
    return root, wrap(one)


class BackwardPass(hooks.RunsHooks):
    """One call of `backward`.

    Usually every node that the roots lead to runs, and `targets` and `useful` are None. With
    `inputs=`, the targets are those tensors' edges, and only the `useful` nodes, those on the way
    there, run. The base class adds `run_hooks`.
    """

    def __init__(
        self, retain_graph: bool | None, create_graph: bool, targets: Sequence[Edge] | None = None
    ) -> None:
        self.retain_graph = create_graph if retain_graph is None else retain_graph
        self.create_graph, self.targets = bool(create_graph), targets
        self.place = readers_place()  # the line to blame if something that it frees is missed
        self.waiting: dict[Node, int] = {}  # how many gradients each node still expects
        self.arrived: dict[Node, list[Tensor | None]] = {}  # their sums so far, per output
        self.ready: list[tuple[int, Node]] = []  # a heap of the nodes that expect no more

    def run(self, roots: Sequence[Edge], seeds: Sequence[Tensor]) -> None:
        self.waiting = count_users(roots)
        useful = None if self.targets is None else options.leading_to(self.targets, self.waiting)
        if observers:
            notify("pass_started", self, roots)
        earlier = modes.grad_enabled
        try:
            modes.grad_enabled = self.create_graph
            for root, seed in zip(roots, seeds, strict=True):
                if useful is None or root.node in useful:
                    self.send(root, seed)
            while self.ready:
                _, node = heapq.heappop(self.ready)
                grads = self.arrived.pop(node)
                if node.hooks or node.retained:  # from `register_hook` and `retain_grad`
                    self.run_hooks(node, grads)  # which may change `grads`
                wanted = node.edges if useful is None else options.edges_into(useful, node)
                self.run_node(node, grads, wanted)
        finally:
            modes.grad_enabled = earlier
            if observers:
                notify("pass_ended", self)

    def run_node(self, node: Node, grads: Grads, wanted: Edges) -> None:
        """Turn the gradients of a node's results into those of its inputs, and send them on."""
        if isinstance(node, AccumulateGrad):
            if history_of(node.variable) is not None:  # it has a `grad_fn` now
                raise RuntimeError(
                    "a leaf of this graph has since been overwritten by a tracked value, so it is "
                    f"a leaf no more. Compute the graph again after the write. {see(7)}"
                )
            if grads[0] is not None and node.variable._requires_grad:
                self.deposit(node.variable, grads[0])
            return
        inputs = node.backward(grads, wanted)
        if observers:
            notify("node_ran", node, inputs)
        if not self.retain_graph:
            node.free(self.place)
        else:
            for saved in node.saved:
                saved.retained_by = self.place  # a clue, should a later pass find it overwritten
        for number, edge in enumerate(wanted):
            if edge is not None:
                self.send(edge, inputs[number])

    def send(self, edge: Edge, grad: Tensor | None) -> None:
        """Add `grad` to what has arrived at a node. The last arrival makes the node ready."""
        node = edge.node
        sums = self.arrived.get(node)
        if sums is None:
            sums = self.arrived[node] = [None] * node.n_outputs
        if grad is not None:
            array = grad._array
            fits = array.shape == edge.shape and array.dtype is edge.dtype
            if not fits or type(array) is not edge.array_type:
                grad = fit(grad, edge)
            earlier = sums[edge.output]
            sums[edge.output] = grad if earlier is None else add_gradients(earlier, grad)
        missing = self.waiting[node] = self.waiting[node] - 1
        if not missing:
            heapq.heappush(self.ready, (-node.priority, node))  # a heap gives its smallest first

    def deposit(self, tensor: Tensor, grad: Tensor) -> None:
        """The one place where a pass changes a tensor. `viz.backward` overrides it."""
        if observers:
            notify("grad_arrived", tensor, grad)
        with _ADDING:
            accumulate(tensor, grad)


def add_gradients(a: Tensor, b: Tensor) -> Tensor:
    """`a + b`. As for the rules, bare arrays will do unless the sum has to be recorded."""
    contiguous = a._array.flags.c_contiguous and b._array.flags.c_contiguous
    if modes.grad_enabled or modes.levels or not contiguous:
        return a + b  # the op also knows how PyTorch would lay the sum out in memory
    return wrap(QUIET.copy().run(operator.add, a._array, b._array)[...])  # `[...]` undoes a scalar


def accumulate(tensor: Tensor, grad: Tensor) -> None:
    """Add `grad` to `tensor.grad`."""
    if tensor._grad is None:
        # A copy, because the same gradient may be on its way to other tensors too.
        tensor._grad = clone_like(grad, tensor)
    elif modes.grad_enabled or tensor._edge is not None:
        # With create_graph the old sum may have been saved. A retained `.grad` gets a new one too.
        tensor._grad = tensor._grad + grad
    else:
        tensor._grad += grad


def fit(grad: Tensor, edge: Edge) -> Tensor:
    """Undo what the op did to its input on the way in: broadcasting, promotion, a move."""
    return grad.sum_to_size(edge.shape).to(device_for(edge.array_type), dtype_of(edge.dtype))


def count_users(roots: Sequence[Edge]) -> dict[Node, int]:
    """For each node that the roots lead to, the number of edges that end there."""
    users: dict[Node, int] = {}
    edges: list[Edge | None] = list(roots)
    while edges:
        edge = edges.pop()
        if edge is None:
            continue
        if edge.node in users:
            users[edge.node] += 1
        else:
            users[edge.node] = 1
            edges += edge.node.edges
    return users
