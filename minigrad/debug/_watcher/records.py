"""What is known of a leaf, a node, a backward pass, an optimizer and a cut.

A set of leaves, or of marks, is an integer with a bit for each. That makes a union one `|`.
"""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from minigrad.core import Place, Tensor
from minigrad.debug._findings import Line, listing
from minigrad.debug._watcher.sites import Site
from minigrad.viz.variables import Home

T = TypeVar("T")


class ById(dict[int, T]):
    """What is known of some tensors or arrays, by their ids, for as long as each lives."""

    def put(self, obj: object, value: T) -> None:
        if id(obj) not in self:
            weakref.finalize(obj, self.pop, id(obj), None).atexit = False
        self[id(obj)] = value


@dataclass(eq=False)
class Leaf:
    """A leaf that requires grad. When it dies, the next like it from its line takes the record."""

    bit: int
    made_at: Line
    shape: tuple[int, ...]
    is_parameter: bool
    tensor: weakref.ref[Tensor] = field(init=False)
    lives: int = 0  # how many tensors have had this record
    born: int = 0  # when the present one came, counted in leaves
    home: Home | None = None
    is_placed: bool = False  # whether we have looked for that
    is_given: bool = False  # it looks pretrained: loaded, copied, or used in `eval` mode
    is_old: bool = False  # it was made before the run
    damage: str = ""  # "NaN", say, if that is what an old one held when the run first met it
    frozen_at: Site | None = None
    optimizer: Trainer | None = None

    graphs: int = 0  # how many nodes it has had; one lasts while any graph leads to it
    arrivals: int = 0  # how many gradients it got
    last_pass: Pass | None = None  # which brought the latest
    unread: list[Pass] = field(default_factory=list)  # the last few whose gradients nobody has read
    was_read: bool = False  # whether anyone ever read a gradient in its `.grad`
    misses: int = 0  # how often its `.grad` was read, and was None
    missed_at: Site | None = None

    values: int = 0  # a fingerprint, from its first gradient on
    updates: int = 0  # how often that was seen to change
    updated_at: int = 0  # by the run's clock
    just_updated: bool = False  # whether it changed between its last two gradients

    @property
    def name(self) -> str:
        if self.home is not None:
            return f"`{self.home.name}`"
        return f"a {'parameter' if self.is_parameter else 'leaf'} of shape {self.shape}"

    @property
    def kin(self) -> tuple[Line, tuple[int, ...]]:
        """The same for all that a line makes again and again, however their lives overlap."""
        return self.made_at, self.shape

    @property
    def is_trained(self) -> bool:
        return self.updates > 0 and self.was_read

    def is_shown_by(self, other: Tensor) -> bool:
        """Whether `other` has its very values, as its `.data` and its `detach()` do."""
        return (tensor := self.tensor()) is not None and tensor._array is other._array


def names_of(leaves: Iterable[Leaf]) -> str:
    return listing([leaf.name for leaf in sorted(leaves, key=lambda leaf: leaf.bit)])


class Note:
    """What a node descends from. It lives on the node, and so just as long."""

    __slots__ = ("census", "first_pass", "first_user", "leaves", "marks", "site", "users", "value")

    def __init__(self, site: Site, leaves: int, marks: int, census: list[int]) -> None:
        self.site, self.leaves, self.marks = site, leaves, marks
        self.users = 0  # how many ops have used its result
        self.first_user: Site | None = None  # of the first op that used its result
        self.first_pass: Pass | None = None  # the first that ran it
        self.value: float | None = None  # of its result, if that is a single number
        self.census = census  # holds the number of living nodes
        census[0] += 1

    def __del__(self) -> None:
        self.census[0] -= 1


@dataclass(eq=False)
class Pass:
    """One call of `backward` or `autograd.grad`."""

    site: Site
    loss: Site | None  # that made its root
    clock: int  # the run's, when it started
    deposits: bool  # False for `autograd.grad`
    creates_graph: bool
    leaves: int  # that its roots lead to
    marks: int  # that its roots carry
    value: float | None = None  # of its loss
    was_used: bool = False  # whether any gradient that it left was read


@dataclass(eq=False)
class Trainer:
    """The optimizers that one line makes."""

    made_at: Line | None  # None if that was before the block
    optimizer: weakref.ref[Any] = field(init=False)
    born: int = 0  # when the latest was made, counted in leaves
    leaves: int = 0
    has_own_step: bool = False  # then its steps send no events
    steps: int = 0
    idle_steps: int = 0  # at which no parameter had a gradient
    stepped_at: Site | None = None
    zeroings: int = 0
    rate: float = 0.0  # the highest that it has had


@dataclass(eq=False)
class Cut:
    """A spot at which values go on without their history. What comes of them carries its mark."""

    bit: int
    site: Site
    how: str  # "detach", "no_grad", "integer" or "number"; or "update", for `w - step`
    op: str  # the name of the op, if it was one
    stack: list[Place]  # the reader's running lines, innermost first
    leaves: int = 0  # that lie behind it
    marks: int = 0  # of the cuts that lie behind it
    clock: int = 0  # the run's, when it last happened
    of_scalar: bool = False
