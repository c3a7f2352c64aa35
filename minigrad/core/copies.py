"""Copies and views: the four ways to get a second tensor with the same values.

               storage    version counter    graph
x.clone()      own        own                joined
x[1:]          shared     shared             joined
x.detach()     shared     shared             cut
x.data         shared     own                cut
"""

from typing import Any

from minigrad.backend.arrays import Array, copy_in_order, order_of, strided
from minigrad.backend.layout import Layout
from minigrad.core.advanced import inference
from minigrad.core.advanced.observers import notify, observers
from minigrad.core.calls import apply
from minigrad.core.modes import modes
from minigrad.core.op import Args, Op
from minigrad.core.saved import saved_as_input
from minigrad.core.state import Tensor, VersionCounter, wrap
from minigrad.core.views import View, is_tracked

# 1. A clone is an op like any other: new memory, and a node that passes the gradient on.


class Clone(Op):
    plain_rules = True

    def forward(self, input: Array, order: tuple[int, ...] | None) -> Array:
        """`order` lists the dimensions as they should lie in memory; None is row after row."""
        return input.copy() if order is None else copy_in_order(input, order)

    def d_input(self, grad: Tensor) -> Tensor:
        return grad

    def run(self, args: Args) -> Tensor:
        return wrap(self.forward(args[0]._array, args[1]))  # `Op.run` would undo the `order`

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Tensor:
        return apply(Clone, tangents[0], args[1])  # for forward mode


def clone(input: Tensor) -> Tensor:
    """A copy in new memory that stays in the graph: gradients flow back through it.

    >>> torch.ones(2, requires_grad=True).clone()
    tensor([1., 1.], grad_fn=<CloneBackward0>)
    """
    return apply(Clone, input, order_of(input._array))  # it lies in memory as its input does


def clone_like(input: Tensor, model: Tensor) -> Tensor:
    """A clone with the strides of `model`, if those leave no gaps. A `.grad` has its leaf's."""
    return apply(Clone, input, order_of(model._array) if model._layout().is_dense else None)


# The other three all start from an alias.


def alias(tensor: Tensor, layout: Layout | None = None) -> Tensor:
    """A new tensor on the same storage and version counter, with no history."""
    storage = tensor.untyped_storage()
    other = wrap(tensor._array if layout is None else strided(storage.cells, layout))
    other._storage = storage
    other._offset = tensor._offset if layout is None else layout.offset
    other._counter = tensor._counter
    return other


# 2. A view is an alias that an op has made, so `apply` gives it a history.


class ViewOp(Op):
    """A view computes nothing: its `forward` turns the input's layout into another layout."""

    def run(self, args: Args) -> Tensor:
        return make_view(args[0], self.forward(args[0]._layout(), *args[1:]))


def make_view(parent: Tensor, layout: Layout, restriction: str | None = None) -> Tensor:
    """An alias that remembers its base. `restriction` says why it may not be written to."""
    view = alias(parent, layout)
    if modes.inference or not modes.grad_enabled:
        restriction = "was made in inference mode" if modes.inference else "was made under no_grad"
    view._view = View(parent, restriction)
    return view


# 3. A detached tensor is an alias and nothing more.


def detach(input: Tensor) -> Tensor:
    """The same memory and the same version counter, cut off from the graph.

    >>> torch.ones(2, requires_grad=True).detach()
    tensor([1., 1.])
    """
    detached = alias(input)
    if input._counter.inference:
        inference.allow_writes(detached)
    if observers:
        notify("graph_cut", input, detached)
    return detached


# 4. `.data` is an alias that leaves the version counter behind too.


def get_data(input: Tensor) -> Tensor:
    data = alias(input)
    data._counter = VersionCounter()  # so backward never hears of a write through `data`
    if input._counter.inference:
        inference.allow_writes(data)
    if observers:
        notify("graph_cut", input, data)
    return data


def set_data(input: Tensor, data: Tensor) -> None:
    """`input.data = data`. Only the memory changes: the history and the version counter stay."""
    if is_tracked(input) and not data.is_floating_point():
        raise RuntimeError(f"a tensor that requires grad must hold floats, not {data.dtype}")
    notify("data_set", input, data)
    if (data.dtype, data.device) != (input.dtype, input.device):
        input._accumulator = None  # as in PyTorch, new graphs then end at a new node
    if input._counter.inference != data._counter.inference:
        inference.follow(input, data)
    memory = data._array, data.untyped_storage(), data._offset
    for saved in saved_as_input(input):  # a node saved the tensor, and not its values
        saved.array, saved.storage, saved.offset = memory
    input._array, input._storage, input._offset = memory
