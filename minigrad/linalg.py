"""Linear algebra: norms, determinants, inverses, solving, and singular values."""

import math
from typing import Any

from minigrad._public import publish
from minigrad._tensor import Tensor
from minigrad.backend import DType
from minigrad.ops import linear_algebra
from minigrad.ops.arguments import Dims, check_floating, check_tensor, dim_of, integers, number
from minigrad.ops.linear_algebra import LinAlgError as LinAlgError
from minigrad.ops.linear_algebra import matrix_power as matrix_power
from minigrad.ops.linear_algebra import solve as solve
from minigrad.ops.results import named_result
from minigrad.ops.spellings import numpy_keywords, public


@numpy_keywords
def vector_norm(
    x: Tensor, ord: float = 2, dim: Dims = None, keepdim: bool = False, *, dtype: DType = None
) -> Tensor:
    """`sum(|x| ** ord) ** (1 / ord)`, over all elements or along `dim`."""
    check_tensor(x, "the input of vector_norm")
    return x.norm(number(ord), dim, keepdim, dtype=dtype)


@numpy_keywords
def norm(
    input: Tensor,
    ord: float | str | None = None,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: DType = None,
) -> Tensor:
    """A vector norm along one dim, or a matrix norm along two. By default, the length.

    For matrices `ord` is "fro", "nuc", 1 or inf (the largest sum of a column or a row), or 2 (the
    largest singular value). A negative one takes the smallest.

    >>> torch.linalg.norm(torch.tensor([3.0, 4.0]))
    tensor(5.)
    """
    check_tensor(input, "the input of norm")
    dims = range(input.ndim) if dim is None else integers((dim,), "a dim")
    if ord is None and (dim is None or len(dims) <= 2):
        return vector_norm(input, 2, dim, keepdim, dtype=dtype)
    if len(dims) == 1 and not isinstance(ord, str | None):
        return vector_norm(input, ord, dim, keepdim, dtype=dtype)
    pair = tuple(dim_of(each, input.ndim) for each in dims)
    if len(pair) != 2 or pair[0] == pair[1] or ord not in _MATRIX_NORMS:
        raise RuntimeError(
            f"norm needs one dim and a number for ord, or two dims and one of {_MATRIX_NORMS}, "
            f"but got the dims {pair} and ord={ord!r}"
        )
    check_floating(input, "norm")
    result = _matrix_norm(input.to(dtype=dtype).movedim(pair, (-2, -1)), ord)
    kept = [1 if each in pair else size for each, size in enumerate(input.shape)]
    return result.view(kept) if keepdim else result


_MATRIX_NORMS = ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf)


def _matrix_norm(matrices: Tensor, ord: Any) -> Tensor:
    if ord == "fro":
        return matrices.norm(2, (-2, -1))
    if ord in ("nuc", 2, -2):
        sizes: Tensor = svd(matrices, full_matrices=False).S
    else:
        sizes = matrices.abs().sum(-2 if abs(ord) == 1 else -1)
    return sizes.sum(-1) if ord == "nuc" else sizes.amax(-1) if ord > 0 else sizes.amin(-1)


@public
def det(A: Tensor) -> Tensor:
    """The determinant."""
    return linear_algebra.det(A)


@public
def inv(A: Tensor) -> Tensor:
    """The inverse. To solve equations, `solve` is more accurate."""
    return linear_algebra.inverse(A)


@public
def svd(A: Tensor, full_matrices: bool = True) -> Any:
    """`U`, `S` and `Vh`, with `A == U @ diag(S) @ Vh`. The signs of the vectors are arbitrary."""
    u, s, vh = linear_algebra.singular_value_decomposition(A, full_matrices)
    return named_result("linalg_svd", U=u, S=s, Vh=vh)


publish(__name__, "LinAlgError", "matrix_power", "solve")
