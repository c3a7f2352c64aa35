"""Views, and how their history keeps up with writes.

A view knows its base, but a base keeps no list of its views. The shared version counter tells a
view that its memory has changed, and it then takes its history from the base again:

    base = x * 1         base --> MulBackward0
    head = base[:2]      head --> SliceBackward0 --> MulBackward0
    base[1:] *= 5        base --> CopySlices --> MulBackward0
    head.grad_fn         head --> AsStridedBackward0 --> CopySlices --> MulBackward0

So a view's `_edge` can be stale, and two functions read it: `history_of` brings it up to date,
and `edge_to` also gives a leaf, which has none, an edge to its `AccumulateGrad`.
"""

import weakref

from minigrad.backend.layout import Layout
from minigrad.core.advanced.observers import notify
from minigrad.core.advanced.quoting import Place, quote, see
from minigrad.core.graph import Edge, Edges, Grads, Node, attach, clock
from minigrad.core.leaves import leaf_edge
from minigrad.core.saved import freed_error
from minigrad.core.state import Tensor, as_tensor


class View:
    """What a view remembers about where it came from."""

    def __init__(self, parent: Tensor, restriction: str | None) -> None:
        earlier = parent._view
        self.base: Tensor = earlier.base if earlier else parent  # the root, never another view
        self.version = parent._counter.version  # at which the view's history is right
        # Some views have a history that could not be rebuilt from the base. This says why.
        self.restriction: str | None = restriction or (earlier.restriction if earlier else None)
        # For forward mode: the nearest tensor on the way to the base that has tangents of its own.
        self.carrier: Tensor = earlier.carrier if earlier and parent._tangents is None else parent


def is_tracked(tensor: Tensor) -> bool:
    """`requires_grad`. A view is tracked whenever its base is."""
    return tensor._requires_grad or (tensor._view is not None and tensor._view.base._requires_grad)


def history_of(tensor: Tensor) -> Edge | None:
    """The edge to the tensor's `grad_fn`, brought up to date if it is a stale view."""
    view = tensor._view
    if view is None or view.version == tensor._counter.version:
        return tensor._edge
    if tensor._edge or view.base._requires_grad:  # a view of a constant has no history to rebuild
        if view.restriction:
            line = quote(tensor._counter.last_write)
            raise restricted_error(view, f"its memory was then modified inplace:\n{line}\n")
        attach(tensor, AsStridedBackward(edge_to(view.base), view.base._layout(), tensor._layout()))
        view.version = tensor._counter.version
    return tensor._edge


def edge_to(tensor: Tensor) -> Edge | None:
    """Where the tensor's gradient should be sent, if anywhere."""
    edge = tensor._edge if tensor._view is None else history_of(tensor)
    if edge is None and tensor._requires_grad:
        return leaf_edge(tensor)
    return edge


def restricted_error(view: View, event: str) -> RuntimeError:
    return RuntimeError(
        f"this tensor is a view that {view.restriction}, and {event}"
        "Autograd cannot follow a write to such a view. Work on a clone() of it, or take the view "
        f"by indexing, with grad mode on. {see(9)}"
    )


# Below, `whole` is the layout of a base and `part` that of its view. Three ops move a gradient
# between the two. (Ops need this file, so they are imported late.) For `part = whole[1:]`:
#
#     reread(g, whole, part)             g[1:], copied
#     spread_over(g, whole, part)        zeros in the shape of the base, with g in [1:]
#     overwrite(g, piece, whole, part)   a copy of g, with piece in [1:]


class AsStridedBackward(Node):
    """Any view of a base, in one step: each element's gradient goes to the cell that it shows."""

    label = "AsStridedBackward0"

    def __init__(self, base_edge: Edge | None, whole: Layout, part: Layout) -> None:
        self.edges, self.priority = [base_edge], next(clock)
        self.whole, self.part = whole, part
        notify("node_made", self)

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        from minigrad.core.advanced.regions import spread_over

        (grad,) = grads
        return [None if grad is None else spread_over(grad, self.whole, self.part)]


class CopySlices(Node):
    """A write through a view, seen from the base: `inner` made one part, and the rest was kept."""

    label, single_use = "CopySlices", True  # as in PyTorch, even if `inner` has saved nothing
    views_node: weakref.ref[Node]  # the view's `grad_fn` after the write; `rebase` sets it

    def __init__(self, inner: Node, view: Tensor, base: Tensor, position: int) -> None:
        self.inner = inner  # the node of the op that wrote
        self.position = position  # which of its inputs the view was: 0, except in a Function
        self.whole, self.part = base._layout(), view._layout()
        before, after = inner.edges[:position], inner.edges[position + 1 :]
        self.edges, self.priority = [*before, edge_to(base), *after], next(clock)
        inner.wrapper = weakref.ref(self)
        notify("node_made", self)

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        """The written part's gradient goes through `inner`, and the rest passes unchanged."""
        from minigrad.core.advanced.regions import overwrite, reread

        if self.freed_at:
            raise freed_error(self)
        (grad,) = grads
        if grad is None:
            return [None] * len(wanted)
        input_grads = list(self.inner.backward([reread(grad, self.whole, self.part)], wanted))
        if wanted[self.position]:
            old = as_tensor(input_grads[self.position])  # for what the part held before the write
            old = grad.new_zeros(self.part.shape) if old is None else old.to(grad.dtype)
            input_grads[self.position] = overwrite(grad, old, self.whole, self.part)
        return input_grads

    def free(self, place: Place) -> None:
        self.freed_at = place
        self.inner.free(place)

    def edge_to_part(self, part: Tensor) -> Edge:
        """If `inner` saved its result, that result is a view of what this node made."""
        # An edge needs an array only for its shape, dtype and device, so an empty one will do.
        base = Edge(self, 0, part.new_empty(self.whole.shape)._array)
        # The written view's own node may have hooks, so use that if it is still there.
        node = self.views_node() or AsStridedBackward(base, self.whole, self.part)
        return Edge(node, 0, part._array)
