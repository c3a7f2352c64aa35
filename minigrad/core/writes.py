"""The rules of writing in place: what may be written, and what a write does to history."""

import weakref

from minigrad.core.advanced.quoting import readers_place, see
from minigrad.core.graph import Node, attach
from minigrad.core.modes import modes
from minigrad.core.op import Args
from minigrad.core.state import Tensor
from minigrad.core.views import CopySlices, history_of, is_tracked, restricted_error


def check_history(target: Tensor, args: Args) -> None:
    """Refuse a write that the graph could not describe."""
    view = target._view
    if not modes.grad_enabled or not (view or target._requires_grad) or modes.inference:
        return
    if view and view.restriction and any(isinstance(x, Tensor) and is_tracked(x) for x in args):
        raise restricted_error(view, "it is being modified inplace. ")  # a piece of a split()
    if view and is_tracked(target) and view.base._edge is None:
        what = "a view of a leaf Variable"  # w[0] = 0
    elif is_tracked(target) and history_of(target) is None:
        what = "a leaf Variable"  # w -= 1
    else:
        return
    raise RuntimeError(
        f"an in-place operation would change {what} that requires grad. "
        "Its gradient belongs to the value that it has now. To update a parameter, write inside "
        f"`with torch.no_grad():`. To compute with it, write to a clone(). {see(7)}"
    )


def check_memory(target: Tensor, sources: Args) -> None:
    """Refuse a write whose result would depend on the order in which the cells are visited."""
    if 0 in target._array.strides and target._layout().is_expanded:
        raise RuntimeError(
            f"several elements of the target (shape {target._array.shape}, strides "
            f"{target.stride()}) share a single memory location, as after expand(). "
            f"Write to a clone() of it. {see(2)}"
        )
    if target._storage is None:  # so no view or detached tensor shares its storage
        return
    for source in sources:
        if isinstance(source, Tensor) and source._storage is target._storage:
            if target._layout().partly_overlaps(source._layout()):  # as x[1:] and x[:-1] do
                raise RuntimeError(
                    "the source and the target of this write partly share a single memory location,"
                    f" so it would read what it has just written. clone() the source. {see(9)}"
                )


def count_write(target: Tensor) -> None:
    """Raise the version that the target shares with its views and its detached tensors."""
    target._counter.version += 1
    target._counter.last_write = readers_place(skip=3)


def rebase(target: Tensor, node: Node, position: int = 0, output: int = 0) -> None:
    """`node` has overwritten `target`, its input number `position`, and is now its history."""
    if target._view is None:
        attach(target, node, output)
    else:  # a write to a view is a write to its base, and the view then follows the base
        base = target._view.base
        wrapper = CopySlices(node, target, base, position)
        attach(base, wrapper)
        # `history_of` gives the view its new node.
        wrapper.views_node = weakref.ref(history_of(target).node)  # type: ignore[union-attr]
