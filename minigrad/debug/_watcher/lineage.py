"""Lineage: for each tensor, the leaves that its graph leads to, and the marks that it carries.

A mark says that something happened to values that this tensor was computed from: their graph was
cut, say, or they became NaN. Marks flow through every op, recorded or not. So when backward
starts, the marks of the loss tell what went into it.
"""

import itertools
import weakref
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from minigrad.core import Args, Edge, Node, Observer, Op, Tensor, line_of
from minigrad.core.leaves import AccumulateGrad
from minigrad.core.modes import modes
from minigrad.debug._watcher.records import ById, Cut, Leaf, Note, Pass
from minigrad.debug._watcher.sites import Site, Sites, readers_frames
from minigrad.nn.parameter import Parameter
from minigrad.ops.copy import Copy
from minigrad.ops.pointwise.arithmetic import Add, Sub
from minigrad.viz.arrays import damage_in
from minigrad.viz.reading import reachable
from minigrad.viz.variables import Home, homes, variables

_runs = itertools.count()
_MOST_SEARCHES = 10  # for the name of a leaf that one line makes again and again


class Lineage(Observer):
    def __init__(self) -> None:
        self.sites = Sites()
        self.here = self.sites.here
        self.clock = 0  # goes up whenever a parameter is updated
        self.attribute = f"_note_{next(_runs)}"  # a node may outlive this run, and meet another
        self.census = [0]
        self.leaves: list[Leaf] = []
        self.births = 0
        self.cuts: dict[tuple[Site, str], Cut] = {}
        self.last_marks = 0  # of the result of the latest op
        self._bits = itertools.count()
        self._marked = ById[int]()  # the marks of tensors that have no node to carry them
        self._living: dict[int, Leaf] = {}
        self._vacant: defaultdict[object, list[Leaf]] = defaultdict(list)
        self._homes: dict[int, Home] | None = None

    # Marks

    def new_mark(self) -> int:
        return 1 << next(self._bits)

    def note_of(self, node: Node) -> Note | None:
        """None for a node from before the run, until the run has used it."""
        return getattr(node, self.attribute, None)

    def marks_of(self, tensor: Tensor) -> int:
        if tensor._edge is None:
            return self._marked.get(id(tensor), 0)
        note = getattr(tensor._edge.node, self.attribute, None)
        return 0 if note is None else note.marks

    def set_marks(self, tensor: Tensor, marks: int) -> None:
        if tensor._edge is None:
            self.set_marks_of_new(tensor, marks)
        elif note := self.note_of(tensor._edge.node):
            note.marks = marks

    def set_marks_of_new(self, tensor: Tensor, marks: int) -> None:
        """For a tensor that has no node, or is about to lose it, or has no fields yet."""
        if marks or id(tensor) in self._marked:
            self._marked.put(tensor, marks)

    def mark(self, result: Tensor, add: int = 0, remove: int = 0) -> None:
        """Change the marks of the latest op's result."""
        self.last_marks = self.marks_of(result) & ~remove | add
        self.set_marks(result, self.last_marks)

    # Leaves

    def leaves_of(self, tensor: Tensor) -> int:
        if tensor._edge is None:
            return self.leaf_of(tensor).bit if tensor._requires_grad else 0
        return self.adopted(tensor._edge).leaves

    def leaves_in(self, bits: int) -> list[Leaf]:
        return [leaf for leaf in self.leaves if leaf.bit & bits]

    def known_leaf(self, tensor: Tensor) -> Leaf | None:
        return self._living.get(id(tensor))

    def leaf_of(self, tensor: Tensor, is_new: bool = False) -> Leaf:
        if (leaf := self._living.get(id(tensor))) is not None:
            return leaf
        site, is_parameter = self.here(), isinstance(tensor, Parameter)
        # Of a leaf from before the run, we know only the line that last wrote to it.
        place = site.place if is_new else tensor._counter.last_write or site.place
        shape, key = tensor._array.shape, id(tensor)
        vacant = self._vacant[id(place[0]), place[1], is_parameter and shape]
        if vacant:
            leaf = vacant.pop()
        else:
            leaf = Leaf(1 << len(self.leaves), line_of(place), shape, is_parameter)
            self.leaves.append(leaf)

        def died(reference: object) -> None:
            vacant.append(self._living.pop(key))

        self.births += 1
        self._living[key], self._homes = leaf, None
        leaf.tensor, leaf.shape, leaf.born = weakref.ref(tensor, died), shape, self.births
        leaf.lives += 1
        leaf.last_pass, leaf.unread, leaf.optimizer = None, [], None
        leaf.values, leaf.is_old = 0, not is_new
        leaf.is_placed = leaf.lives > _MOST_SEARCHES
        if is_new:
            leaf.is_given = site.spelling in ("deepcopy", "load", "loads")
        else:
            leaf.is_given = tensor._counter.version > 1  # a layer fills its weights once
            leaf.damage = damage_in(tensor._array)
        return leaf

    def flag_set(self, tensor: Tensor) -> None:
        if tensor._requires_grad:
            self.leaf_of(tensor, is_new=tensor._accumulator is None)  # or else it is thawed
        elif leaf := self.known_leaf(tensor):
            leaf.frozen_at = self.here()

    def state_loaded(self, module: Any, keys: Any, loaded: int) -> None:
        for name, param in module.named_parameters():
            if name not in keys.missing_keys and (leaf := self.known_leaf(param)):
                leaf.is_given, leaf.damage = leaf.is_given or not leaf.arrivals, ""

    def data_set(self, tensor: Tensor, data: Tensor) -> None:
        if (leaf := self.known_leaf(tensor)) and not leaf.arrivals:
            leaf.is_given = leaf.is_given or self.here().spelling == "data"
        if data._edge is not None and tensor._edge is None and (leaves := self.leaves_of(data)):
            self.set_marks(tensor, self.cut("detach", leaves, self.marks_of(data)))

    def _place(self, leaves: list[Leaf]) -> None:
        """Find their names now: by the end of the run, the model may be gone."""
        if self._homes is None:
            self._homes = homes(variables(readers_frames()))
        for leaf in leaves:
            leaf.home = self._homes.get(id(leaf.tensor()))
            if leaf.home and leaf.home.is_evaluating:
                leaf.is_given = True

    # Cuts

    def cut(self, how: str, leaves: int, marks: int, op: str = "", of_scalar: bool = False) -> int:
        """Note that values from these leaves go on without a graph. Returns the marks for them."""
        site = self.here()
        cut = self.cuts.get((site, how))
        if cut is None:
            stack = [(frame.f_code, frame.f_lasti) for frame in readers_frames()]
            cut = self.cuts[site, how] = Cut(self.new_mark(), site, how, op, stack)
        if leaves & ~cut.leaves and how != "detach":  # they may never be used in a graph
            if new := [x for x in self.leaves_in(leaves & ~cut.leaves) if not x.home]:
                self._place(new)
        cut.leaves |= leaves
        cut.marks |= marks
        cut.clock, cut.of_scalar = self.clock, of_scalar
        return marks | cut.bit

    def cuts_in(self, marks: int) -> list[Cut]:
        return [cut for cut in self.cuts.values() if cut.bit & marks]

    def cut_at(self, tensor: Tensor, how: str) -> int:
        """The marks for this tensor's values, which go on without its graph, if it has one."""
        leaves, marks = self.leaves_of(tensor), self.marks_of(tensor)
        return self.cut(how, leaves, marks, of_scalar=tensor._array.size == 1) if leaves else marks

    def graph_cut(self, tensor: Tensor, alias: Tensor) -> None:
        self.set_marks_of_new(alias, self.cut_at(tensor, "detach"))

    def indices_made(self, source: Tensor, indices: Tensor) -> None:
        self.set_marks(indices, self.cut_at(source, "integer"))

    # Modules

    def module_called(self, module: Any, args: Args) -> None:
        if not self.sites.models:
            self.sites.call = self.here().place
        self.sites.models.append(module)

    def module_returned(self, module: Any, output: Any) -> None:
        del self.sites.models[-1:]
        if not self.sites.models:
            self.sites.call = None

    # Ops

    def adopted(self, edge: Edge) -> Note:
        """The note of its node. A notebook's last run leaves graphs behind, which have none yet."""
        if not hasattr(edge.node, self.attribute):
            old = [node for node in reachable([edge]) if not self.note_of(node)]
            for node in sorted(old, key=lambda node: (bool(node.edges), node.priority)):
                self.node_made(node)
                note = getattr(node, self.attribute)
                note.site = Site(node.place, node.place) if node.place else note.site
                if backward := node.freed_at or node.retained_by:
                    note.first_pass = Pass(Site(backward, backward), None, -1, True, False, 0, 0)
        return getattr(edge.node, self.attribute)  # type: ignore[no-any-return]

    def node_made(self, node: Node) -> None:
        site, leaves, marks = self.here(), 0, 0
        for edge in node.edges:
            if edge is not None:
                note = getattr(edge.node, self.attribute, None) or self.adopted(edge)
                leaves |= note.leaves
                marks |= note.marks
                note.users += 1
                note.first_user = note.first_user or site
        if type(node) is AccumulateGrad:
            leaf = self.leaf_of(node.variable)
            if not leaf.is_placed:
                self._place([leaf])
                leaf.is_placed = True
            leaf.graphs += 1
            leaves, marks = leaf.bit, self.marks_of(node.variable)
        setattr(node, self.attribute, Note(site, leaves, marks, self.census))

    def op_ran(self, op: Op, args: Args, result: Tensor) -> None:
        if result._edge is not None and modes.grad_enabled:
            # The node has the marks of the inputs with a graph already.
            note, marks = getattr(result._edge.node, self.attribute, None), 0
            for arg in args:
                if isinstance(arg, Tensor):
                    marks |= self._marked.get(id(arg), 0)
                elif type(arg) is list:
                    marks |= self._behind(arg)[1]
            if note is not None:
                marks = note.marks = note.marks | marks
                if result._array.size == 1:
                    note.value = result._array.item()
        elif result is args[0] and result._requires_grad:  # a parameter is filled or updated
            if type(op) is Copy:
                self._copied_into(self.known_leaf(result))
            self.last_marks = 0
            return
        else:
            if type(op) is Copy and self.marks_of(result) and not self.clock:  # as through `.data`
                for leaf in self.leaves:
                    if leaf.is_shown_by(result):
                        self._copied_into(leaf)
            leaves, marks = self._behind(args)
            if leaves:
                marks = self._cut_by(op, args, result, leaves, marks)
            if marks:
                self.set_marks(result, marks)
        self.last_marks = marks
        if marks and result._view is not None and result is args[0]:
            base = result._view.base
            if base._edge is not None or not base._requires_grad:
                self.set_marks(base, self.marks_of(base) | marks)

    def _behind(self, args: Sequence[Any]) -> tuple[int, int]:
        leaves = marks = 0
        for arg in args:
            if isinstance(arg, Tensor):
                marks |= self.marks_of(arg)
                if arg._requires_grad:
                    leaves |= self.leaves_of(arg)
            elif type(arg) is list:  # what stood in square brackets
                marks |= self._behind(arg)[1]
        return leaves, marks

    def _cut_by(self, op: Op, args: Args, result: Tensor, leaves: int, marks: int) -> int:
        how = "integer" if modes.grad_enabled else "no_grad"
        if isinstance(op, Add | Sub) and (leaf := self.known_leaf(args[0])) and leaf.was_read:
            how = "update" if result._array.shape == leaf.shape else how
        return self.cut(how, leaves, marks, type(op).__name__, result._array.size == 1)

    def _copied_into(self, leaf: Leaf | None) -> None:
        """`nn.init` may copy values in too, but those are random."""
        if leaf is not None and not leaf.arrivals and not leaf.is_given:
            leaf.is_given = self.here().spelling == "copy_"
