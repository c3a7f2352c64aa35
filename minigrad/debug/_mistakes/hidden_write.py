"""A write through `.data` or NumPy changes what an op saved, and so its gradient."""

from typing import Any

from minigrad.backend.arrays import Array
from minigrad.core import Args, Node, Op, Saved, Tensor
from minigrad.debug._watcher import Check, Findings, Site, finding, mention
from minigrad.debug._watcher.records import ById
from minigrad.debug._watching import on_silent_write

_WAYS = {
    "write": "This line writes through `.data` to {}.",
    "numpy": "This line gives NumPy the memory of {}, and a write changed it.",
    "unknown": "Something outside minigrad changed {}: a write to a NumPy array on the same "
    "memory, as `from_numpy` makes.",
}


class HiddenWrite(Check):
    subject = "a write through `.data` or NumPy"
    needs_training = False

    def start(self) -> None:
        # By the array that owns some memory: the last line that wrote to that memory or handed it
        # to NumPy, and which of the two it did.
        self.touched = ById[tuple[Site, str]]()

    def tensor_saved(self, node: Node, saved: Saved) -> None:
        on_silent_write(saved, self._report)

    def op_ran(self, op: Op, args: Args, result: Tensor) -> None:
        if result is args[0] and result._storage is not None and not result._requires_grad:
            self._touch(result, "write")

    def data_set(self, tensor: Tensor, data: Tensor) -> None:
        self._touch(data, "write")

    def values_read(self, tensor: Tensor, values: Any) -> None:
        if values is tensor._array and self.run.here().spelling not in ("tolist", "tensor"):
            self._touch(tensor, "numpy")

    def _touch(self, tensor: Tensor, how: str) -> None:
        self.touched.put(_owner(tensor._array), (self.run.here(), how))

    def _report(self, node: Node, saved: Saved) -> None:
        if (note := self.run.note_of(node)) is None:
            return
        site, how = self.touched.get(id(_owner(saved.array)), (note.site, "unknown"))
        it = f"a tensor that `{node.label}` had saved on {mention(note.site.line, site.line)}"
        observed = f"{_WAYS[how].format(it)} Backward then used the new values."
        why = "No version counter sees such a write, so the gradient is wrong and nothing raises."
        fix = "Make a new tensor instead, write to a copy, or move the write after backward."
        self.found.setdefault((site, how), finding(site.line, "hidden-write", observed, why, fix))

    def findings(self) -> Findings:
        if not self.run.graph_is_carried:
            yield from super().findings()


def _owner(array: Array) -> Array:
    while type(array.base) is type(array):
        array = array.base
    return array
