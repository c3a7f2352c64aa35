"""What all reductions have in common."""

import math
from typing import Any

from minigrad.backend import DType, Shape, remembered
from minigrad.core import Args, Op, Tensor
from minigrad.core.advanced import forward_rules
from minigrad.ops.arguments import Dims, dims_of, flag

Axes = tuple[int, ...]


def restore(reduced: Tensor, dims: Axes, keepdim: bool) -> Tensor:
    """Put the reduced dims back with size 1, in a tensor or an array, so that it broadcasts."""
    if keepdim or not reduced.ndim:
        return reduced
    for dim in dims:
        key = (slice(None),) * dim + (None,)
        reduced = reduced.unsqueeze(dim) if isinstance(reduced, Tensor) else reduced[key]
    return reduced


@remembered
def count_of(shape: Shape, dims: Axes) -> int:
    return math.prod([shape[dim] for dim in dims])


def summable(input: Tensor, dtype: DType) -> Tensor:
    """The input in the dtype that is asked for. Unasked, bools and integers add up in int64."""
    if dtype is None:
        return input if input._array.dtype.kind == "f" else input.long()
    return input.to(dtype=dtype)


def check_not_empty(input: Tensor, dim: Dims, error: type[Exception] = RuntimeError) -> None:
    if input._array.size:
        return
    whole = dim is None or (isinstance(dim, tuple | list) and not dim)
    if any(input.shape[d] == 0 for d in dims_of(dim, input.ndim)):
        raise (error if whole else IndexError)(
            f"there is no element to choose: the shape is {tuple(input.shape)} and dim is {dim}"
        )


class Reduction(Op):
    """Its arguments start with `input, dims, keepdim`."""

    widens_half = True

    def run(self, args: Args) -> Any:
        flag(args[2], "keepdim")
        return super().run(args)

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Any:
        # Each element bears on one result only, so a gradient of ones gives every slope at once.
        ones = result.new_ones(result.shape)
        slopes = forward_rules.call(self, self.rules[0], ones, args, result)
        return ((0 if slopes is None else slopes) * tangents[0]).sum(args[1], args[2])
