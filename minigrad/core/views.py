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

from __future__ import annotations

import weakref

from minigrad.backend.arrays import Array
from minigrad.backend.layout import Layout
from minigrad.core.advanced.forward_mode import carrier_of
from minigrad.core.advanced.quoting import Place, quote, see
from minigrad.core.graph import Edge, Edges, Grads, Node, attach, leaf_edge
from minigrad.core.saved import freed_error
from minigrad.core.state import Tensor


class View:
    """What a view remembers about where it came from."""

    def __init__(self, parent: Tensor, restriction: str | None) -> None:
        earlier = parent._view
        self.base: Tensor = earlier.base if earlier else parent  # the root, never another view
        self.version = parent._counter.version  # at which the view's history is right
        # Some views have a history that could not be rebuilt from the base. This says why.
        self.restriction: str | None = restriction or (earlier.restriction if earlier else None)
        self.carrier = carrier_of(parent)  # for forward mode


def is_tracked(tensor: Tensor) -> bool:
    """`requires_grad`. A view is tracked whenever its base is."""
    return tensor._requires_grad or (tensor._view is not None and tensor._view.base._requires_grad)


def history_of(tensor: Tensor) -> Edge | None:
    """The edge to the tensor's `grad_fn`, brought up to date if it is a stale view."""
    view = tensor._view
    if view is None or view.version == tensor._counter.version:
        return tensor._edge
    if tensor._edge or view.base._requires_grad:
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
# between the two. For `part = whole[1:]` they come to this:
#
#     g._reread(whole, part)             g[1:], copied
#     g._spread_over(whole, part)        zeros in the shape of the base, with g in [1:]
#     g._overwrite(piece, whole, part)   a copy of g, with piece in [1:]


class AsStridedBackward(Node):
    """Any view of a base, in one step: each element's gradient goes to the cell that it shows."""

    def __init__(self, base_edge: Edge | None, whole: Layout, part: Layout) -> None:
        super().__init__("AsStridedBackward0", [base_edge])
        self.whole, self.part = whole, part

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        (grad,) = grads
        return [None if grad is None else grad._spread_over(self.whole, self.part)]


class CopySlices(Node):
    """A write through a view, seen from the base: `inner` made one part, and the rest was kept."""

    def __init__(self, inner: Node, view: Tensor, base: Tensor, position: int) -> None:
        self.inner = inner  # the node of the op that wrote
        self.position = position  # which of its inputs the view was: 0, except in a Function
        self.whole, self.part = base._layout(), view._layout()
        edges = list(inner.edges)
        edges[position] = edge_to(base)
        super().__init__("CopySlices", edges)
        inner.wrapper = weakref.ref(self)

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        """The written part's gradient goes through `inner`, and the rest passes unchanged."""
        if self.freed_at:
            raise freed_error(self)
        (grad,) = grads
        if grad is None:
            return [None] * len(wanted)
        inputs = list(self.inner.backward([grad._reread(self.whole, self.part)], wanted))
        if wanted[self.position]:
            old = inputs[self.position]  # the gradient for what the part held before the write
            old = grad.new_zeros(self.part.shape) if old is None else old.to(grad.dtype)
            inputs[self.position] = grad._overwrite(old, self.whole, self.part)
        return inputs

    def free(self, place: Place) -> None:
        super().free(place)
        self.inner.free(place)

    def edge_to_part(self, part: Array) -> Edge:
        """If `inner` saved its result, that result is now a view of this node's output."""
        edge = Edge(self, 0, part)
        edge.shape = self.whole.shape
        return Edge(AsStridedBackward(edge, self.whole, self.part), 0, part)
