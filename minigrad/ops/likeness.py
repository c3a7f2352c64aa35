"""Making an op that is built from others look like PyTorch's single one."""

from collections.abc import Sequence

from minigrad.backend.arrays import Array, in_order
from minigrad.core import Tensor, readers_place, save
from minigrad.core.modes import modes

CHANNELS_LAST = (0, 2, 3, 1)  # from the outermost dim in memory to the innermost


def also_saving(result: Tensor, /, **tensors: Tensor | None) -> Tensor:
    """Have the last node save these too, so that the same writes make backward raise."""
    if result._edge is not None and modes.grad_enabled:
        node = result._edge.node
        needed, node.saved, node.place = node.saved, (), readers_place()
        for name, tensor in tensors.items():
            if tensor is not None:
                saved = save(node, tensor, name, result._edge.output if tensor is result else None)
                saved.audit = None  # nothing reads its values, so `debug` need not watch them
        node.saved += needed  # last, so that they win where a name is used twice
    return result


def has_channels_last(images: Array) -> bool:
    """Whether the strides are those of a batch after `permute(0, 3, 1, 2)`, or a part of one."""
    if images.ndim != 4 or not images.size or not 0 < images.strides[1] <= images.strides[3]:
        return False
    spanned = 0  # by the dims inside this one
    for dim in reversed(CHANNELS_LAST):
        if images.strides[dim] < spanned or (dim == 0 and spanned == images.strides[1]):
            return False
        spanned = images.strides[dim] * images.shape[dim]
    return True


def laid_out(result: Tensor, order: Sequence[int] | None) -> Tensor:
    """Give a new result, which nobody else holds yet, this order in memory. None leaves it."""
    if order and (array := in_order(result._array, order)) is not result._array:
        result._array, result._storage, result._offset = array, None, 0
    return result


def channels_like(result: Tensor, *inputs: Tensor) -> Tensor:
    """Images keep their channels last. That decides which `view` works, and what dropout drops."""
    for input in inputs:
        if has_channels_last(input._array) and result.ndim == 4:
            return laid_out(result, CHANNELS_LAST)
    return result
