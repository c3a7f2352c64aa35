"""How a gradient moves between a base and its view.

Two layouts over one storage say which elements are the same cell. So to carry values from the
one to the other, write them into scratch memory through the first, and read through the second.
"""

from typing import Any

from minigrad.backend.arrays import Array, add_at, assign, strided
from minigrad.backend.layout import Layout, packed, remembered
from minigrad.core.advanced.linear import Linear
from minigrad.core.calls import apply
from minigrad.core.state import Tensor


@remembered
def _within(whole: Layout, part: Layout) -> Layout | None:
    """`part`, counted from the start of `whole`, if that is contiguous and so needs no scratch."""
    holds = whole.offset <= part.offset and part.end <= whole.end and 0 not in part.shape
    contiguous = whole.strides == packed(whole.shape).strides
    return part._replace(offset=part.offset - whole.offset) if holds and contiguous else None


def _scratch(xp: Any, dtype: Any, a: Layout, b: Layout) -> tuple[Array, Layout, Layout]:
    """Zeroed cells that cover both layouts, and the two layouts over those cells."""
    start = min(a.offset, b.offset)
    cells = xp.zeros(max(a.end, b.end) - start, dtype=dtype)
    return cells, a._replace(offset=a.offset - start), b._replace(offset=b.offset - start)


class Reread(Linear):
    def forward(self, input: Array, written: Layout, read: Layout) -> Array:
        if (inner := _within(written, read)) and input.flags.c_contiguous:
            return strided(input.reshape(-1), inner).copy()
        cells, written, read = _scratch(self.xp, input.dtype, written, read)
        if written.may_overlap:  # elements that share a cell add up
            add_at(cells, strided(self.xp.arange(cells.size, dtype="int64"), written), input)
        else:
            assign(strided(cells, written), input)
        return strided(cells, read).copy()

    def d_input(self, grad: Tensor, written: Layout, read: Layout) -> Tensor:
        return reread(grad, read, written)


def reread(values: Tensor, written: Layout, read: Layout) -> Tensor:
    return apply(Reread, values, written, read)


def spread_over(grad: Tensor, whole: Layout, part: Layout) -> Tensor:
    """The gradient for `whole`, given the gradient for its view `part`."""
    if 0 in part.shape:  # as in PyTorch, these zeros have no history
        return grad.new_zeros(whole.shape)
    spread = reread(grad, part, whole)
    if whole.may_overlap:  # elements that share a cell share its gradient
        return spread / reread(grad.new_ones(whole.shape), whole, whole)
    return spread


class Overwrite(Linear):
    def forward(self, input: Array, piece: Array, whole: Layout, part: Layout) -> Array:
        if inner := _within(whole, part):
            result = input.copy()
            assign(strided(result.reshape(-1), inner), piece)
            return result
        cells, whole, part = _scratch(self.xp, input.dtype, whole, part)
        assign(strided(cells, whole), input)
        assign(strided(cells, part), piece)
        return strided(cells, whole).copy()

    def d_input(self, grad: Tensor, whole: Layout, part: Layout) -> Tensor:
        return overwrite(grad, grad.new_zeros(part.shape), whole, part)

    def d_piece(self, grad: Tensor, whole: Layout, part: Layout) -> Tensor:
        return reread(grad, whole, part)


def overwrite(values: Tensor, piece: Tensor, whole: Layout, part: Layout) -> Tensor:
    """A copy of `values` in which the elements that `part` shows are replaced by `piece`."""
    return apply(Overwrite, values, piece, whole, part)
