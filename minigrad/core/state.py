"""Tensors: an array, and three things that it may share with other tensors.

    storage           the memory that its array shows
    version counter   how often that memory has been written to
    history           an edge into the graph, to the node that made it

This file has only the fields. `minigrad.Tensor` inherits them, and adds the methods of every op.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from minigrad.backend.arrays import Array, address, cells_of, layout_of, strided
from minigrad.backend.layout import Layout
from minigrad.core.advanced.observers import notify, observers

if TYPE_CHECKING:
    from weakref import ref

    from minigrad.core import graph, saved, views
    from minigrad.core.advanced import forward_mode, hooks, quoting


class Storage:
    """A flat row of memory cells, which any number of tensors can show."""

    def __init__(self, cells: Array) -> None:
        self.cells = cells

    def data_ptr(self) -> int:
        """The address of the first cell: equal for two tensors that share their storage."""
        return address(self.cells) if self.cells.size else 0

    def nbytes(self) -> int:
        """The size in bytes."""
        return int(self.cells.nbytes)

    size = __len__ = nbytes

    def __deepcopy__(self, memo: object) -> Storage:
        return wrap(self.cells.copy()).untyped_storage()  # through `wrap`, which observers see


class VersionCounter:
    """Counts in-place writes, so that backward can tell when a value it saved has changed."""

    version = 0  # where each counter starts; a write gives it a number of its own
    last_write: quoting.Place | None = None


class TensorState:
    """The fields of a tensor."""

    # Slots keep the fields out of `vars(tensor)`, which is for attributes that you add.
    __slots__ = (
        "__weakref__",
        "_accumulator",
        "_array",
        "_counter",
        "_edge",
        "_grad",
        "_hooks",
        "_offset",
        "_requires_grad",
        "_retains_grad",
        "_saved_memory",
        "_storage",
        "_tangents",
        "_view",
    )
    _public_class: ClassVar[type[Tensor]]  # `minigrad.Tensor`, once that class exists

    def _start(self, array: Array) -> None:
        # Memory. A tensor has its array to itself until someone asks for its storage.
        self._array = array
        self._storage: Storage | None = None
        self._offset = 0  # the cell of the storage that holds the first element
        self._counter = VersionCounter()
        self._view: views.View | None = None  # set if it is a view of another tensor
        self._saved_memory: saved.Memory | None = None  # set once a node has saved it
        # History.
        self._requires_grad = False
        self._edge: graph.Edge | None = None  # to the node that made it; a leaf has none
        self._tangents: forward_mode.Tangents | None = None  # for forward mode
        # Where gradients end up.
        self._grad: Tensor | None = None
        self._retains_grad = False
        self._accumulator: ref[graph.AccumulateGrad] | None = None  # a leaf's node in the graph
        self._hooks: hooks.Hooks | None = None  # a leaf's, from `register_hook`

    def untyped_storage(self) -> Storage:
        """The memory that this tensor shows a part of.

        >>> x = torch.zeros(3)
        >>> x[1:].untyped_storage().data_ptr() == x.untyped_storage().data_ptr()
        True
        """
        if self._storage is None:
            self._storage = Storage(cells_of(self._array))
        return self._storage

    def _layout(self) -> Layout:
        """Its shape, strides and offset."""
        return layout_of(self._array, self._offset)

    def _show(self, storage: Storage, layout: Layout) -> None:
        """Make this tensor show other memory, or the same memory in another way."""
        self._array = strided(storage.cells, layout)
        self._storage, self._offset = storage, layout.offset
        self._saved_memory = None


# The public class needs the ops, and the ops need the engine. So in here `Tensor` means the state
# at run time, which is enough for `isinstance`, and the whole class to a type checker.
if TYPE_CHECKING:
    from minigrad._tensor import Tensor as Tensor
else:
    Tensor = TensorState


def wrap(array: Array) -> Tensor:
    """A new tensor around `array`, with a counter of its own and no history."""
    tensor = object.__new__(TensorState._public_class)
    tensor._start(array)
    if observers:
        notify("tensor_made", tensor)
    return tensor
