"""Looking at a node: as PyTorch shows it, through hooks, and in pictures."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from minigrad.core.state import Storage, Tensor, wrap

if TYPE_CHECKING:
    from minigrad.core.advanced.hooks import Hooks
    from minigrad.core.graph import Edges, Node
    from minigrad.core.views import CopySlices

Constant: TypeAlias = tuple[weakref.ref[Tensor], weakref.ref[Storage] | None]


class Inspectable:
    """A base class of every node. Few nodes ever set these fields."""

    label: str
    edges: Edges
    hooks: Hooks | None = None
    retained: dict[int, weakref.ref[Tensor]] | None = None  # by output number
    constants: Sequence[Constant] = ()  # tensor inputs without an edge
    wrapper: weakref.ref[CopySlices] | None = None  # set if this op wrote to a view

    def retain(self, tensor: Tensor, output: int) -> None:
        """Have backward store this output's gradient in `tensor.grad`."""
        self.retained = {**(self.retained or {}), output: weakref.ref(tensor)}

    def note_constant(self, tensor: Tensor) -> None:
        """Remember an input that needs no gradient, weakly and only so that it can be drawn."""
        storage = None if tensor._storage is None else weakref.ref(tensor._storage)
        self.constants = (*self.constants, (weakref.ref(tensor), storage))

    def name(self) -> str:
        """The name that PyTorch gives this node."""
        built_in = self.label in ("AccumulateGrad", "CopySlices", "CopyBackwards")
        return f"torch::autograd::{self.label}" if built_in else self.label

    @property
    def next_functions(self) -> tuple[tuple[Node | None, int], ...]:
        """For each input, the node that its gradient goes to and the output number there."""
        return tuple(
            (edge.node.public(), edge.output) if edge else (None, 0) for edge in self.edges
        )

    def public(self) -> Self:
        """This node, in a class named like PyTorch's: people print `type(y.grad_fn).__name__`."""
        if type(self).__name__ != self.label:
            self.__class__ = _named_subclass(type(self), self.label)  # type: ignore[arg-type]
        return self

    def __repr__(self) -> str:
        return f"<{self.label} object at {id(self):#x}>"


@functools.cache
def _named_subclass(cls: Any, name: str) -> Any:
    return type(name, (cls,), {"__slots__": (), "__module__": "builtins"})


def saved_attribute(name: str) -> property:
    """An attribute such as `_saved_self`, through which PyTorch shows what a node saved."""

    def read(node: Any) -> Any:
        if not any(name in rule.needs for rule in node.op.rules):
            raise AttributeError(f"{node.label} does not save its {name}")
        value = node.unpack(node.values.get(name))
        if node.freed_at:
            from minigrad.core.saved import freed_error  # which itself needs nodes

            raise freed_error(node)
        return wrap(np.asarray(value)) if isinstance(value, int | float) else value

    return property(read)


class ShowsSaved:
    """A base class of the built-in ops' nodes."""

    _saved_self = saved_attribute("input")
    _saved_other = saved_attribute("other")
    _saved_result = saved_attribute("result")


def renamed(result: Tensor, label: str) -> Tensor:
    """Give the last node of a composite op the name that PyTorch prints for the whole."""
    if result._edge is not None:
        result._edge.node.label = label
    return result
