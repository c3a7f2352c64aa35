"""Rearranging: copies that are flipped or rolled, or keep a triangle or a diagonal."""

from collections.abc import Sequence

from minigrad.backend import Array, order_of
from minigrad.core import Linear, Tensor, apply, renamed
from minigrad.ops.arguments import dim_of, dims_of, integer, integers, tuple_of
from minigrad.ops.likeness import channels_like, laid_out
from minigrad.ops.spellings import one_by_one, tensor_op


class Flip(Linear):
    plain_rules = True

    def forward(self, input: Array, dims: tuple[int, ...]) -> Array:
        key = [slice(None, None, -1 if dim in dims else 1) for dim in range(input.ndim)]
        return input[(*key, ...)].copy()

    def d_input(self, grad: Tensor, dims: tuple[int, ...]) -> Tensor:
        return self.use(Flip, grad, dims)


@tensor_op
def flip(input: Tensor, dims: Sequence[int]) -> Tensor:
    """Reverse the order along these dims. Strides cannot be negative, so it is a copy.

    >>> torch.flip(torch.arange(3), (0,))
    tensor([2, 1, 0])
    """
    given = tuple_of(dims, "the dims")
    flipped = apply(Flip, input, dims_of(given, input.ndim) if given else ())
    return laid_out(flipped, order_of(input._array))


class Roll(Linear):
    def forward(self, input: Array, shifts: tuple[int, ...], dims: tuple[int, ...]) -> Array:
        return self.xp.roll(input, shifts, dims) if dims else self.xp.roll(input, shifts[0])

    def d_input(self, grad: Tensor, shifts: tuple[int, ...], dims: tuple[int, ...]) -> Tensor:
        return apply(Roll, grad, tuple(-shift for shift in shifts), dims)


@tensor_op
def roll(input: Tensor, shifts: int | Sequence[int], dims: int | Sequence[int] = ()) -> Tensor:
    """Shift elements along `dims`, or along the flattened tensor, wrapping round at the end."""
    steps, given = integers((shifts,), "a shift"), integers((dims,), "a dim")
    if len(steps) != max(len(given), 1):
        raise RuntimeError(f"roll needs one shift for each dim, but got {steps} for {given}")
    if given and not input.ndim:
        raise IndexError(f"a 0-dim tensor has no dim {given[0]} to roll")
    result = apply(Roll, input, steps, tuple(dim_of(dim, input.ndim) for dim in given))
    return channels_like(result, input) if given else result


class Tril(Linear):
    def forward(self, input: Array, diagonal: int) -> Array:
        return self.xp.tril(input, diagonal)

    def d_input(self, grad: Tensor, diagonal: int) -> Tensor:
        return apply(type(self), grad, diagonal)


class Triu(Tril):
    def forward(self, input: Array, diagonal: int) -> Array:
        return self.xp.triu(input, diagonal)


def _triangle(kind: type[Tril], input: Tensor, diagonal: int) -> Tensor:
    if input.ndim < 2:
        raise RuntimeError(f"a triangle needs 2 dims or more, not the shape {tuple(input.shape)}")
    return apply(kind, input, integer(diagonal, "diagonal"))


@tensor_op
def tril(input: Tensor, diagonal: int = 0) -> Tensor:
    """The lower triangle of each matrix, with zeros above the given diagonal."""
    return _triangle(Tril, input, diagonal)


@tensor_op
def triu(input: Tensor, diagonal: int = 0) -> Tensor:
    """The upper triangle of each matrix, with zeros below the given diagonal."""
    return _triangle(Triu, input, diagonal)


@tensor_op
def diag(input: Tensor, diagonal: int = 0) -> Tensor:
    """A copy of a matrix's diagonal, or a matrix with a vector on its diagonal."""
    if input.ndim == 2:
        return renamed(input.diagonal(diagonal).clone(), "DiagonalBackward0_copy")
    if input.ndim != 1:
        raise RuntimeError(f"diag needs a vector or a matrix, not shape {tuple(input.shape)}")
    return apply(DiagEmbed, input, integer(diagonal, "diagonal"), 0, 1)


class DiagEmbed(Linear):
    def forward(self, input: Array, offset: int, dim1: int, dim2: int) -> Array:
        length, side = input.shape[-1], input.shape[-1] + abs(offset)
        matrices = self.xp.zeros((*input.shape[:-1], side, side), dtype=input.dtype)
        steps = self.xp.arange(length, dtype="int64")
        matrices[..., steps + max(-offset, 0), steps + max(offset, 0)] = input
        is_in_place = (dim1, dim2) == (input.ndim - 1, input.ndim)
        return matrices if is_in_place else self.xp.moveaxis(matrices, (-2, -1), (dim1, dim2))

    def d_input(self, grad: Tensor, offset: int, dim1: int, dim2: int) -> Tensor:
        return grad.diagonal(offset, dim1, dim2)


@tensor_op
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """For each row of the input, a matrix that has it on its diagonal."""
    first, second = dim_of(dim1, input.ndim + 1), dim_of(dim2, input.ndim + 1)
    if not input.ndim:
        raise IndexError("diag_embed needs a vector or a stack of them, but the input is 0-dim")
    if first == second:
        raise RuntimeError(f"a diagonal needs two different dims, not {dim1} and {dim2}")
    return apply(DiagEmbed, input, integer(offset, "offset"), first, second)


@tensor_op
def trace(input: Tensor) -> Tensor:
    """The sum of a matrix's diagonal."""
    if input.ndim != 2:
        raise RuntimeError(f"trace needs a matrix, but the shape is {tuple(input.shape)}")
    return renamed(input.diagonal().sum(), "TraceBackward0")


class RearrangingMethods:
    diag, diag_embed, roll = diag, diag_embed, roll
    trace, tril, triu = trace, tril, triu
    flip = one_by_one(flip)
