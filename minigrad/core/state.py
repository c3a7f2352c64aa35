"""Tensors: an array, and three things that it may share with other tensors.

    storage           the memory that its array shows
    version counter   how often that memory has been written to
    history           an edge into the graph, to the node that made it

This file has only the fields. `minigrad.Tensor` inherits them, and adds the methods of every op.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from numpy import ndarray

from minigrad.backend.arrays import Array, address, cells_of, layout_from, strided
from minigrad.backend.layout import Layout
from minigrad.core.advanced.observers import notify, observers
from minigrad.core.modes import modes, rare

if TYPE_CHECKING:
    from weakref import ref

    from minigrad.core import graph, leaves, views
    from minigrad.core.advanced import forward_mode, quoting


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

    version = 0  # a default on the class; each write adds 1 on the instance
    last_write: quoting.Place | None = None
    inference = False  # True for a tensor that was made in `inference_mode`


class TensorState:
    """The fields of a tensor. `wrap`, below, gives them their first values."""

    # Memory.
    _array: Array
    _storage: Storage | None  # None while nobody has asked for it, as a view would
    _offset: int  # the cell of the storage that holds the first element
    _counter: VersionCounter
    _view: views.View | None  # set if it is a view of another tensor
    # History.
    _requires_grad: bool
    _edge: graph.Edge | None  # to the node that made it; a leaf has none
    _tangents: forward_mode.Tangents | None  # for forward mode
    # Where gradients end up.
    _grad: Tensor | None
    _retains_grad: bool
    _accumulator: ref[leaves.AccumulateGrad] | None  # a leaf's node in the graph
    _hooks: dict[object, Any] | None  # a leaf's, from `register_hook`
    # Slots keep the fields out of `vars(tensor)`, which is for attributes that you add.
    __slots__ = (*__annotations__, "__weakref__")

    _public_class: ClassVar[type[Tensor]]  # `minigrad.Tensor`, once that class exists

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
        array = self._array
        return layout_from(array.shape, array.strides, array.itemsize, self._offset)

    def _show(self, storage: Storage, layout: Layout) -> None:
        """Make this tensor show other memory, or the same memory in another way."""
        self._array = strided(storage.cells, layout)
        self._storage, self._offset = storage, layout.offset


# The public class needs the ops, and the ops need the engine. So in here `Tensor` means the state
# at run time, which is enough for `isinstance`, and the whole class to a type checker.
if TYPE_CHECKING:
    from minigrad._tensor import Tensor as Tensor
else:
    Tensor = TensorState


def wrap(array: Array, counter: VersionCounter | None = None, cls: Any = None) -> Tensor:
    """A new tensor around `array`, with no history. Unless given one, it gets a new counter."""
    tensor: Tensor = object.__new__(cls or TensorState._public_class)  # which skips `__init__`
    if counter is None:
        counter = VersionCounter()
        if rare and modes.inference:
            counter.inference = True
    tensor._array, tensor._counter, tensor._offset = array, counter, 0
    tensor._storage = tensor._view = tensor._edge = tensor._tangents = None
    tensor._grad = tensor._accumulator = tensor._hooks = None
    tensor._requires_grad = tensor._retains_grad = False
    if observers:
        notify("tensor_made", tensor)
    return tensor


def as_tensor(grad: Any) -> Any:
    """A gradient as a tensor, if it has been travelling as a bare array. See graph.py."""
    return wrap(grad) if type(grad) is ndarray else grad
