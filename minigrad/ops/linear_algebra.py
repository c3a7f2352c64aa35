"""Linear algebra: determinants, inverses, solving, and singular values.

NumPy computes them on the host, whatever the device. Each also takes a stack of matrices.
"""

import math
import operator
from typing import Any

import numpy as np

from minigrad.backend import Array, broadcast, to_device
from minigrad.core import Args, Op, Tensor, apply, renamed
from minigrad.ops.arguments import check_same_dtype, check_tensor
from minigrad.ops.results import named_result
from minigrad.ops.shape.cat_stack import cat
from minigrad.ops.spellings import public


class LinAlgError(RuntimeError):
    """A matrix is singular, or holds values with which the computation cannot finish."""


def _on_host(function: Any, *arrays: Array, **options: Any) -> Any:
    try:
        return function(*[to_device(array, np) for array in arrays], **options)
    except np.linalg.LinAlgError as error:
        raise LinAlgError(
            f"{function.__name__} failed: {str(error).lower()}. A singular matrix has rows that "
            "depend on each other, and no inverse; NaN and inf make any method fail."
        ) from None


def _check_matrices(input: Tensor, op: str, square: bool = True) -> None:
    check_tensor(input, f"the input of {op}")
    if input.ndim < 2 or (square and input.shape[-1] != input.shape[-2]):
        what = "square matrices" if square else "matrices"
        raise RuntimeError(f"{op} needs {what}, but the shape is {tuple(input.shape)}")
    if input._array.dtype not in (np.float32, np.float64):
        is_half = op != "inverse" and input.is_floating_point()
        error = NotImplementedError if is_half else RuntimeError
        raise error(f"{op} needs float32 or float64, not {input.dtype}; use .float() first")


class Inverse(Op):
    label, plain_rules = "LinalgInvExBackward0", True

    def forward(self, input: Array) -> Array:
        return to_device(_on_host(np.linalg.inv, input), self.xp)

    def d_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return -result.mT @ grad @ result.mT

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Tensor:
        return -result @ tangents[0] @ result  # type: ignore[no-any-return]


@public
def inverse(input: Tensor) -> Tensor:
    """The inverse of a matrix. To solve equations, `linalg.solve` is more accurate."""
    _check_matrices(input, "inverse")
    return apply(Inverse, input)


@public
def matrix_power(input: Tensor, n: int) -> Tensor:
    """A square matrix times itself, with `n` factors. A negative `n` starts from the inverse."""
    check_tensor(input, "the input of matrix_power")
    if input.ndim < 2 or input.shape[-1] != input.shape[-2]:
        raise RuntimeError(f"matrix_power needs a square matrix, not shape {tuple(input.shape)}")
    if operator.index(n) < 0:
        return matrix_power(inverse(input), -n)
    if n < 2:
        return input.clone() if n else input.clone().copy_(input.new_ones(input.shape[-1]).diag())
    half = input if n < 4 else matrix_power(input, n // 2)
    return half @ half @ input if n % 2 else half @ half


class Det(Op):
    label = "LinalgDetBackward0"

    def forward(self, input: Array) -> Array:
        return to_device(np.asarray(_on_host(np.linalg.det, input)), self.xp)

    def d_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        return grad[..., None, None] * _cofactors(input, result)

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Tensor:
        return (_cofactors(args[0], result) * tangents[0]).sum((-2, -1))  # type: ignore[no-any-return]


def _cofactors(matrix: Tensor, determinant: Tensor) -> Tensor:
    """The determinant's slopes."""
    if (determinant != 0).all():
        return determinant[..., None, None] * inverse(matrix).mT
    # With no inverse, go by the singular values: each one's slope is the product of the others.
    u, s, vh = singular_value_decomposition(matrix, full_matrices=False)
    itself = s.new_ones(s.shape[-1]).diag().bool()
    others = s.unsqueeze(-2).masked_fill(itself, 1).prod(-1)
    return (det(u) * det(vh))[..., None, None] * (u * others.unsqueeze(-2)) @ vh


@public
def det(input: Tensor) -> Tensor:
    """The determinant."""
    _check_matrices(input, "det")
    return apply(Det, input)


class Solve(Op):
    label = "LinalgSolveExBackward0"

    def forward(self, a: Array, b: Array) -> Array:
        return to_device(_on_host(np.linalg.solve, a, b), self.xp)

    def d_a(self, grad: Tensor, a: Tensor, result: Tensor) -> Tensor:
        return -self.d_b(grad, a) @ result.mT

    def d_b(self, grad: Tensor, a: Tensor) -> Tensor:
        return apply(Solve, a.mT, grad)

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Tensor:
        d_a, d_b = tangents
        pushed = d_b if d_a is None else (0 if d_b is None else d_b) - d_a @ result
        return apply(Solve, args[0], pushed)


@public
def solve(A: Tensor, B: Tensor, *, left: bool = True) -> Tensor:
    """The `X` for which `A @ X == B`; or with `left=False`, `X @ A == B`.

    >>> torch.linalg.solve(torch.tensor([[2.0, 0.0], [1.0, 1.0]]), torch.tensor([2.0, 3.0]))
    tensor([1., 2.])
    """
    _check_matrices(A, "solve")
    check_tensor(B, "B")
    check_same_dtype("solve", A, B)
    vectors = B.ndim == 1 or B.shape == A.shape[:-1]
    fits = B.ndim and B.shape[-2 if left and not vectors else -1] == A.shape[-1]
    if not fits or (vectors and not left):
        raise RuntimeError(
            f"cannot solve {'AX' if left else 'XA'} = B for an A of shape {tuple(A.shape)} and a B "
            f"of shape {tuple(B.shape)}"
        )
    columns = B.unsqueeze(-1) if vectors else B if left else B.mT
    broadcast(A.shape[:-2], columns.shape[:-2])
    solution = apply(Solve, A if left else A.mT, columns)
    if vectors or not left:
        solution = renamed((solution.squeeze(-1) if vectors else solution.mT).clone(), Solve.label)
    return solution


class SingularValues(Op):
    """An op has one result, so each factor of `U @ diag(S) @ Vh` is an op of its own."""

    label = "LinalgSvdBackward0"

    def forward(self, input: Array, found: Array) -> Array:
        return found

    def d_input(self, grad: Tensor, input: Tensor) -> Tensor:
        u, _, vh = singular_value_decomposition(input, full_matrices=False)
        return u * grad.unsqueeze(-2) @ vh

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Tensor:
        u, _, vh = singular_value_decomposition(args[0], full_matrices=False)
        return (u.mT @ tangents[0] @ vh.mT).diagonal(0, -2, -1)  # type: ignore[no-any-return]


class LeftVectors(SingularValues):
    label = "LinalgSvdBackward0"

    def factors(self, input: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return singular_value_decomposition(input, full_matrices=False)

    def d_input(self, grad: Tensor, input: Tensor) -> Tensor:
        u, s, vh = self.factors(input)
        grad, s = grad[..., : s.shape[-1]], s.unsqueeze(-2)  # any further columns are arbitrary
        inside = u.mT @ grad  # how far the gradient turns the columns into one another
        pulled = u @ ((inside - inside.mT) / _gaps(s) * s)
        return (pulled if u.shape[-2] == u.shape[-1] else pulled + (grad - u @ inside) / s) @ vh

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Tensor:
        u, s, vh = self.factors(args[0])
        moved, s = tangents[0] @ vh.mT, s.unsqueeze(-2)
        inside = u.mT @ moved * s
        pushed = u @ ((inside + inside.mT) / _gaps(s))
        if u.shape[-2] != u.shape[-1]:
            pushed = pushed + (moved - u @ u.mT @ moved) / s
        return cat([pushed, result.new_zeros(result[..., u.shape[-1] :].shape)], -1)


class RightVectors(LeftVectors):
    """`Vh` is the transpose of the `U` of the transpose."""

    label = "LinalgSvdBackward0"

    def factors(self, input: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        u, s, vh = super().factors(input.mT)  # of the very same matrix, so that the signs agree
        return vh.mT, s, u.mT

    def d_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return super().d_input(grad.mT, input.mT).mT

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Tensor:
        return super().jvp([args[0].mT], [tangents[0].mT], result.mT).mT


def _gaps(row: Tensor) -> Tensor:
    """`s[j] ** 2 - s[i] ** 2`; on the diagonal inf, so that dividing by it gives 0."""
    diagonal = row.new_ones(row.shape[-1]).diag().bool()
    return (row * row - (row * row).mT).masked_fill(diagonal, math.inf)


def singular_value_decomposition(
    input: Tensor, full_matrices: bool
) -> tuple[Tensor, Tensor, Tensor]:
    _check_matrices(input, "svd", square=False)
    factors = _on_host(np.linalg.svd, input._array, full_matrices=full_matrices)
    u, s, vh = map(input._from_host, factors)
    u, s = apply(LeftVectors, input, u), apply(SingularValues, input, s)
    return u, s, apply(RightVectors, input, vh)


@public
def svd(input: Tensor, some: bool = True, compute_uv: bool = True) -> Any:
    """`U`, `S` and `V`, with `input == U @ diag(S) @ V.mT`. `linalg.svd` is the newer spelling."""
    u, s, vh = singular_value_decomposition(input, full_matrices=not (some and compute_uv))
    if not compute_uv:
        return named_result("svd", U=u.new_zeros(u.shape), S=s, V=vh.new_zeros(vh.shape))
    return named_result("svd", U=u, S=s, V=vh.mT)


class LinearAlgebraMethods:
    det, inverse = det, inverse
    matrix_power, svd = matrix_power, svd
