"""What `explain` returns, and the facts that it needs about a tensor and about a model alike."""

import html
import re
import textwrap

from minigrad.core import Tensor, observers
from minigrad.debug._findings import quoted
from minigrad.debug._watcher.relay import Relay

SPOILED = "No step can mend that: build the model again, and try a lower learning rate."
UNUSED = "Either it has not been used, or only under `no_grad` or through `detach()` or `.data`."
FLAT = "at a minimum, or through `round`, `sign`, a ReLU that is off or the like."


class Explanation(str):
    """A few short paragraphs, one to a line. It is wrapped when printed, and a list in a cell."""

    def __repr__(self) -> str:
        lines = [textwrap.fill(line, 80, subsequent_indent="  ") for line in self.split("\n")]
        return "\n".join(lines)

    __str__ = __repr__

    def _repr_html_(self) -> str:
        lines = re.sub(r"`(.+?)`", r"<code>\1</code>", html.escape(self)).split("\n")
        return "<ul>" + "".join(f"<li>{line}</li>" for line in lines) + "</ul>"


def all_zeros(grad: Tensor) -> str | None:
    """If it is all zeros: whether they arrived so, or something may have written them."""
    if not grad.numel() or grad._host().any():
        return None
    untouched = grad._counter.version == 0 and grad._storage is None
    return "zero derivative" if untouched else "zero gradient"


def cut_seen(tensor: Tensor) -> str | None:
    """Inside `diagnose`, we know the line that cut a constant off, or a leaf's only graph."""
    for run in (observer.run for observer in observers if isinstance(observer, Relay)):
        leaf = run.known_leaf(tensor) if tensor._requires_grad else None
        if leaf is None:
            cuts = run.cuts_in(run.marks_of(tensor))
        else:
            cuts = [cut for cut in run.cuts.values() if cut.leaves & leaf.bit and not leaf.arrivals]
        if len(cuts) == 1 or (cuts and all(cut.how == "no_grad" for cut in cuts)):
            under = ", under `no_grad`" if cuts[0].how in ("no_grad", "update") else ""
            return quoted(cuts[0].site.place) + under
    return None
