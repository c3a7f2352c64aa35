"""The backward pass: one loop over the graph, from the outputs to the leaves.

A node runs once, when every node that used its results has sent it a gradient. Gradients on their
way are kept here and never on tensors, so two passes meet only where they add to a `.grad`.
"""

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import Any

from numpy import asarray, errstate, geterr, ndarray

from minigrad.backend.arrays import device_for
from minigrad.backend.dtypes import dtype_of
from minigrad.core.advanced import hooks, options
from minigrad.core.advanced.observers import notify, observers
from minigrad.core.advanced.quoting import DIAGNOSE, readers_place, see
from minigrad.core.graph import Edge, Edges, Node
from minigrad.core.leaves import accumulate
from minigrad.core.modes import modes
from minigrad.core.state import Tensor, as_tensor, wrap
from minigrad.core.views import edge_to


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


class BackwardPass:
    """One call of `backward`.

    Usually every node that the roots lead to runs, and `targets` and `useful` are None. With
    `inputs=`, the targets are those tensors' edges, and only the `useful` nodes run: theirs, and
    those on the way there.
    """

    def __init__(
        self, retain_graph: bool | None, create_graph: bool, targets: Sequence[Edge] | None = None
    ) -> None:
        self.retain_graph = create_graph if retain_graph is None else retain_graph
        self.create_graph, self.targets = bool(create_graph), targets
        self.place = readers_place()  # the line to blame if something that it frees is missed
        self.readers_errstate = geterr()  # NumPy's settings, for hooks and custom Functions
        self.waiting: dict[Node, int] = {}  # how many gradients each node still expects
        self.arrived: dict[Node, list[Tensor | None]] = {}  # their sums so far, per output
        self.ready: list[tuple[int, Node]] = []  # a heap of the nodes that expect no more

    def run(self, roots: Sequence[Edge], seeds: Sequence[Tensor]) -> None:
        self.waiting = count_users(roots)
        useful = None if self.targets is None else options.leading_to(self.targets, self.waiting)
        if observers:
            notify("pass_started", self, roots)
        earlier = modes.grad_enabled, modes.backward
        try:
            modes.grad_enabled, modes.backward = self.create_graph, self
            with errstate(all="ignore"):  # PyTorch divides by zero in silence
                for root, seed in zip(roots, seeds, strict=True):
                    if useful is None or root.node in useful:
                        self.send(root, seed)
                while self.ready:
                    _, node = heappop(self.ready)
                    wanted = node.edges if useful is None else options.edges_into(useful, node)
                    self.run_node(node, self.arrived.pop(node), wanted)
        finally:
            modes.grad_enabled, modes.backward = earlier
            if observers:
                notify("pass_ended", self)

    def run_node(self, node: Node, grads: list[Any], wanted: Edges) -> None:
        """Turn the gradients of a node's results into those of its inputs, and send them on."""
        if node.hooks is not None:
            hooks.run_tensor_hooks(node, grads, accumulate)  # which may change `grads`
            # This is `node.backward(grads, wanted)`, with the node's own hooks around it.
            input_grads = hooks.run_node_hooks(node, grads, wanted, fit)
        elif node.plain_rules:
            input_grads = node.backward(grads, wanted)
        else:
            input_grads = node.backward(list(map(as_tensor, grads)), wanted)
        if observers:
            input_grads = list(map(as_tensor, input_grads))
            notify("node_ran", node, input_grads)
        if self.retain_graph:
            node.retained_by = self.place  # a clue, should a later pass find something overwritten
        elif node.single_use:
            node.free(self.place)
        for number, edge in enumerate(wanted):
            if edge is not None:
                self.send(edge, input_grads[number])

    def send(self, edge: Edge, grad: Any) -> None:
        """Add `grad` to what has arrived at a node. The last arrival makes the node ready."""
        node = edge.node
        sums = self.arrived[node] = self.arrived.get(node) or [None] * node.n_outputs
        if grad is not None:
            array = grad if type(grad) is ndarray else grad._array
            fits = array.shape == edge.shape and array.dtype is edge.dtype
            if not fits or type(array) is not edge.array_type:
                grad = fit(as_tensor(grad), edge)
            earlier = sums[edge.output]
            sums[edge.output] = grad if earlier is None else add_gradients(earlier, grad)
        missing = self.waiting[node] = self.waiting[node] - 1
        if not missing:
            heappush(self.ready, (-node.priority, node))  # a heap gives its smallest first


def add_gradients(a: Any, b: Any) -> Any:
    if type(a) is type(b) is ndarray and a.flags.c_contiguous and b.flags.c_contiguous:
        return asarray(a + b)
    return as_tensor(a) + as_tensor(b)  # the op knows how PyTorch would lay the sum out in memory


def fit(grad: Tensor, edge: Edge) -> Tensor:
    """Undo what the op did to its input on the way in: broadcasting, promotion, a move."""
    grad = grad.sum_to_size(edge.shape)
    if grad._array.dtype is edge.dtype and type(grad._array) is edge.array_type:
        return grad
    return grad.to(device_for(edge.array_type), dtype_of(edge.dtype))


def count_users(roots: Sequence[Edge]) -> dict[Node, int]:
    """For each node that the roots lead to, the number of edges that end there."""
    users: dict[Node, int] = {}
    edges: list[Edge | None] = list(roots)
    for edge in edges:  # which grows as we go
        if edge is not None:
            node = edge.node
            if node in users:
                users[node] += 1
            else:
                users[node] = 1
                edges += node.edges
    return users
