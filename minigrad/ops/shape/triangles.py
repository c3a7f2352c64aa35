"""Triangles and diagonals: copies of a part of a matrix."""

from __future__ import annotations

from minigrad.backend.arrays import Array
from minigrad.extend import Linear, Tensor, apply, renamed
from minigrad.ops.arguments import integer
from minigrad.ops.spellings import tensor_op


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
        raise RuntimeError(
            f"a triangle needs at least 2 dims, but the shape is {tuple(input.shape)}"
        )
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
    return apply(DiagEmbed, input, integer(diagonal, "diagonal"))


class DiagEmbed(Linear):
    def forward(self, input: Array, diagonal: int) -> Array:
        return self.xp.diag(input, diagonal)

    def d_input(self, grad: Tensor, diagonal: int) -> Tensor:
        return grad.diagonal(diagonal)


class TriangleMethods:
    diag = diag
    tril = tril
    triu = triu
