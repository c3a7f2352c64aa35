"""What a node's box says under its title: what it saved, and if that is still there."""

from collections.abc import Iterator

from minigrad.core import Elementwise, Node, Saved
from minigrad.core.advanced.packing import Packed
from minigrad.viz.diagram import Row
from minigrad.viz.reading import brief, is_spent, number, overwriting, short, unwrapped

_MOST_ROWS = 4


def notes_on(node: Node, names: dict[int, str]) -> Iterator[Row]:
    """What the node kept for backward, and what has become of it. `names` go by tensors' ids."""
    inner = unwrapped(node)
    if inner is not node:
        yield Row(f"of {short(inner.label)}")
    # Of many, the overwritten ones are the ones to see.
    kept = sorted(inner.saved, key=lambda saved: (not overwriting(saved), saved.name))
    for saved in kept[:_MOST_ROWS]:
        yield from _saved(saved, names, freed=bool(node.freed_at))
    if len(inner.saved) > _MOST_ROWS:
        yield Row(f"and {len(inner.saved) - _MOST_ROWS:,} more")
    if isinstance(inner, Elementwise):
        for name, value in inner.values.items():
            if isinstance(value, int | float):
                yield Row(f"saved {name}={number(value)}")
    if is_spent(node):
        yield Row("freed by backward", "freed", bold=True)


def _saved(saved: Saved, names: dict[int, str], freed: bool) -> Iterator[Row]:
    what = short(saved.name.removeprefix("saved_"))  # a Function has `saved_tensors[0]`
    if id(saved.original()) in names:
        what += f"={names[id(saved.original())]}"
    elif saved.array is not None and not overwriting(saved):
        what += f"={brief(saved.array)}"
    if isinstance(saved, Packed) and not freed:
        yield Row(f"saved {what}, packed by a hook")
    else:
        yield Row(f"saved {what} (v{saved.version})")
    if counter := overwriting(saved):
        yield Row(f"overwritten: now v{counter.version}", "alarm")
