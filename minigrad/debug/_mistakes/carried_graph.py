"""Backward runs into a graph that is out of date: an earlier step's, or one since overwritten."""

import itertools
from collections.abc import Sequence

from minigrad.core import Edge, Node, Saved, Tensor, line_of
from minigrad.core.advanced.advice import is_parameter
from minigrad.core.backward import BackwardPass
from minigrad.debug._findings import Line, code_at
from minigrad.debug._watcher import Check, Finding, Findings, Note, Pass, Site, finding, mention
from minigrad.debug._watcher.sites import readers_frames
from minigrad.viz.reading import overwriting, reachable
from minigrad.viz.variables import parts, variables

_VALUES_ARE_GONE = "Backward needs the values that the forward pass used, and they are gone."


class CarriedGraph(Check):
    subject = "a graph carried over from an earlier step"

    def start(self) -> None:
        self.roots: Sequence[Edge] = ()  # only while a pass runs
        self.failure: tuple[str, Finding] | None = None
        self.growth: dict[Site, tuple[int, int, int]] = {}  # nodes, clock, and rounds of growing

    def pass_started(self, backward: BackwardPass, roots: Sequence[Edge]) -> None:
        """With `retain_graph`, a graph may grow from step to step and never raise."""
        self.roots, now = roots, self.run.running[-1]
        if not (backward.retain_graph and now.deposits) or now.site in self.found:
            return
        size, clock, rounds = self.growth.get(now.site, (0, -1, 0))
        if now.clock > clock:
            rounds = rounds + 1 if len(backward.waiting) > size else 0
            self.growth[now.site] = len(backward.waiting), now.clock, rounds
            if rounds >= 3 and (border := self._border(now, None)):
                outcome = "Each backward goes through all the steps so far."
                self.found[now.site] = self._carried(border, now, outcome)

    def pass_ended(self, backward: BackwardPass) -> None:
        self.roots = ()

    def saved_lost(self, node: Node, overwritten: Saved | None, error: Exception) -> None:
        if not self.run.running:
            return
        now, note = self.run.running[-1], self.run.note_of(node)
        counter = overwriting(overwritten) if overwritten else None
        write = counter.last_write if counter else None
        if note is None or (overwritten and write is None):
            return
        border = self._border(now, node)
        earlier = border.first_pass if border else None
        if overwritten and write and not is_parameter(node, overwritten):
            found = _overwritten(note, line_of(write))
        elif border and earlier and _is_an_earlier_step(earlier, now):
            found = self._carried(border, now, "So that call raised.")
        elif write:
            found = _stepped_too_soon(note, line_of(write), now)
        elif border and earlier:
            found = _shared(border, earlier, now)
        else:
            return
        self.failure = str(error), found

    def _newest_first(self) -> list[Node]:
        ops = [node for node in reachable(self.roots) if node.edges]
        return sorted(ops, key=lambda node: -node.priority)

    def _border(self, now: Pass, lost: Node | None) -> Note | None:
        """The newest node that an earlier pass has run, and that leads to the lost one."""
        for node in self._newest_first():
            note = self.run.note_of(node)
            if note and note.first_pass not in (None, now):
                if lost is None or lost is node or lost in reachable(node.edges):
                    return note
        return None

    def _recurs(self, border: Note) -> bool:
        """Whether the line that made it has run again since, perhaps in a copy of its cell."""
        nodes = self._newest_first()
        newer = itertools.takewhile(lambda note: note is not border, map(self.run.note_of, nodes))
        return any(note and code_at(note.site.line) == code_at(border.site.line) for note in newer)

    def _holder(self, site: Site) -> str | None:
        """The variable or attribute that has that line's latest result."""
        named = list(variables(readers_frames()))
        held = [part for name, value in named if name != "self" for part in parts(name, value)]
        tuples = [(name, value) for name, value in held if type(value) is tuple]
        held += [part for name, value in tuples for part in parts(name, value)]
        found = []
        for name, value in [*held, *named]:
            if issubclass(type(value), Tensor) and value._edge is not None:
                if (note := self.run.note_of(value._edge.node)) and note.site is site:
                    found.append(name)
        attributes = [name for name in found if "." in name]
        # Of `output, state = rnn(...)` we cannot tell which is which.
        return attributes[0] if attributes else found[0] if len(found) == 1 else None

    def _carried(self, border: Note, now: Pass, outcome: str) -> Finding:
        holder = self._holder(border.site)
        at = border.site.line if holder and "." in holder else border.site.calling_line
        inside = "" if border.site.line == at else f" (on {mention(border.site.line, at)})"
        inside += f", which `{holder}` holds," if holder else ""
        backward = f"the backward call on {mention(now.site.line, at)}"
        if self._recurs(border):
            observed = f"What this line computes{inside} is carried into the next step"
            fix = (
                "Cut its history between the steps, as in `state = state.detach()`, or start it "
                "afresh in each. `retain_graph=True` is no cure."
            )
        else:
            observed = f"What this line computed once{inside} is used again in a later step"
            fix = (
                "Compute it in each step, inside the loop. If it should stay as it is, `detach()` "
                "it. If it is a parameter's initial value, wrap it last: `nn.Parameter(values)`."
            )
        observed += f" with its graph, and {backward} has been through that before. {outcome}"
        why = "What that graph saved is freed or out of date. The update is not at fault."
        return finding(at, "carried-graph", observed, why, fix)

    def findings(self) -> Findings:
        if self.failure and self.run.ended_with(self.failure[0]):
            self.run.error_is_explained = self.run.graph_is_carried = True
            yield self.failure[1]
        for found in super().findings():
            self.run.graph_is_carried = True
            yield found


def _is_an_earlier_step(earlier: Pass, now: Pass) -> bool:
    is_from_before_the_run = earlier.clock < 0
    return is_from_before_the_run or (earlier.site is now.site and earlier.loss is now.loss)


def _shared(border: Note, earlier: Pass, now: Pass) -> Finding:
    at = (border.first_user or earlier.site).calling_line
    return finding(
        at,
        "shared-graph",
        f"The backward calls on {mention(earlier.site.line, at)} and {mention(now.site.line, at)} "
        f"both go through the result of {mention(border.site.calling_line, at)}. The first freed "
        "its graph, so the second raised.",
        "Backward frees what a graph has saved, so each part can be gone through once.",
        "If the first loss is not meant to train that part, as a GAN's critic must not train the "
        "generator, give it a `detach()` of that result here. If both are, add the losses and "
        "call backward once, before any update.",
    )


def _stepped_too_soon(note: Note, at: Line, now: Pass) -> Finding:
    forward, backward = mention(note.site.calling_line, at), mention(now.site.line, at)
    when = f"after the forward pass on {forward}, and before its backward on {backward}"
    observed = f"This line updates a parameter {when}, which raised."
    fix = f"Run {forward} again after this update, or move the update after that backward call."
    return finding(at, "stepped-too-soon", observed, _VALUES_ARE_GONE, fix)


def _overwritten(note: Note, at: Line) -> Finding:
    saver = mention(note.site.line, at)
    observed = f"This line writes in place to a tensor that {saver} had saved, so backward raised."
    fix = "Make a new tensor instead (`y = y + 1` for `y += 1`), or write to a `clone()`."
    return finding(at, "overwritten", observed, _VALUES_ARE_GONE, fix)
