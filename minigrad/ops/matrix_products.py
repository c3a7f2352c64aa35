"""Matrix products."""

import math
from typing import Any

import numpy as np

from minigrad.backend import Array, broadcast
from minigrad.core import Bilinear, Clone, Tensor, apply, renamed
from minigrad.core.advanced.out import write_out
from minigrad.core.advanced.promotion import OperandError
from minigrad.ops.arguments import Number, check_same_dtype, check_tensor, dim_of
from minigrad.ops.shape.reshaping import reshape, reshape_temporary
from minigrad.ops.spellings import operator, public, tensor_op


def product_of(a: Array, b: Array) -> Array:
    """`a @ b`; for small factors, added up in float64 and rounded once.

    BLAS adds in one order for a single row and in another for a batch. Rounding once makes the two
    agree, so that `vmap`, which is a loop, gives exactly what the batched call gives.
    """
    if a.size <= 2048 and b.size <= 2048 and type(a) is np.ndarray and a.dtype == np.float32:
        return np.asarray(a.astype(np.float64) @ b.astype(np.float64), np.float32)
    return a @ b


class Mm(Bilinear):
    """A matrix times a matrix, or two stacks of them."""

    plain_rules, widens_half = True, True

    def forward(self, input: Array, other: Array) -> Array:
        return product_of(input, other)

    def d_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad @ other.mT

    def d_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return input.mT @ grad


class TransposedMm(Mm):
    """A transposed factor gets a transposed gradient, so that `w` in `x @ w.T` gets a plain one."""

    label = "MmBackward0"

    def forward(self, input: Array, other: Array) -> Array:
        self.transposed = _is_transposed(input), _is_transposed(other)
        return product_of(input, other)

    def d_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return (other @ grad.T).T if self.transposed[0] else grad @ other.T

    def d_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return (grad.T @ input).T if self.transposed[1] else input.T @ grad


def _is_transposed(matrix: Array) -> bool:
    return not matrix.flags.c_contiguous and bool(matrix.T.flags.c_contiguous)


class Mv(Bilinear):
    widens_half = True

    def forward(self, input: Array, other: Array) -> Array:
        return product_of(input, other)

    def d_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return outer(grad, other)

    def d_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return input.t() @ grad


class Dot(Bilinear):
    plain_rules, widens_half = True, True

    def forward(self, input: Array, other: Array) -> Array:
        return product_of(input, other)

    def d_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad * other

    def d_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * input


@tensor_op
def matmul(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`input @ other`. A vector acts as a row or a column, and dims before the last two broadcast.

    >>> torch.tensor([[1, 2, 3], [4, 5, 6]]) @ torch.tensor([1, 0, 1])
    tensor([ 4, 10])
    """
    if not isinstance(other, Tensor):
        raise OperandError(f"a matrix product needs two tensors, but got {type(other).__name__}")
    a, b = input._array.shape, other._array.shape
    if not a or not b or a[-1] != b[-2 if len(b) > 1 else 0]:
        raise RuntimeError(
            f"the shapes {a} and {b} cannot be multiplied: the rows of the first must be as long "
            "as the columns of the second, and neither may be 0-dim"
        )
    check_same_dtype("a matrix product", input, other)
    if input._array.dtype.kind == "b":
        raise NotImplementedError("a matrix product does not take bools; use .float() first")
    if isinstance(out, Tensor):
        check_same_dtype("a matrix product with out=", input, out)
    result = _product(input, other)
    return result if out is None else write_out(out, result)


def _product(input: Tensor, other: Tensor) -> Tensor:
    a, b = input._array.shape, other._array.shape
    if len(a) == len(b) == 2 and (_is_transposed(input._array) or _is_transposed(other._array)):
        return apply(TransposedMm, input, other)
    if len(a) <= 2 and len(b) <= len(a):
        return apply(Mm if len(b) == 2 else Mv if len(a) == 2 else Dot, input, other)
    if len(b) <= 2:  # one tall matrix is faster than a stack of small ones
        rows = reshape(input, (math.prod(a[:-1]), a[-1]))
        result = reshape_temporary(_product(rows, other), (*a[:-1], *b[1:]))
        return renamed(result, "SqueezeBackward4") if len(a) == 1 else result
    try:
        batch = broadcast(a[:-2], b[:-2])
    except RuntimeError:
        raise RuntimeError(
            f"the shapes {a} and {b} cannot be multiplied: the last two dims hold the matrices, "
            "and lined up from the right, the sizes before those must match, or one must be 1"
        ) from None
    if len(a) == 1:
        return reshape_temporary(apply(Mm, input.unsqueeze(0), other), (*batch, b[-1]))
    if len(a) == 2 and a[0] * a[1] > (a[0] + a[1]) * b[-1]:
        # The matrix's gradient would be computed once for each thin factor, and then summed. As
        # rows of one tall matrix they need a single product.
        return apply(Clone, _product(other.mT, input.T).mT, None)
    return renamed(apply(Mm, input, other), "UnsafeViewBackward0")  # as PyTorch prints it


def _check_dims(op: str, input: Tensor, other: Tensor, dims: tuple[int, int]) -> None:
    check_tensor(other, "the second factor")
    if (input._array.ndim, other._array.ndim) != dims:
        raise RuntimeError(
            f"{op} needs tensors with {dims[0]} and {dims[1]} dims, but the shapes are "
            f"{tuple(input.shape)} and {tuple(other.shape)}"
        )


@tensor_op
def mm(input: Tensor, mat2: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A matrix times a matrix."""
    _check_dims("mm", input, mat2, (2, 2))
    return matmul(input, mat2, out=out)


@tensor_op
def mv(input: Tensor, vec: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A matrix times a vector."""
    _check_dims("mv", input, vec, (2, 1))
    return matmul(input, vec, out=out)


@tensor_op
def dot(input: Tensor, tensor: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The inner product of two vectors."""
    _check_dims("dot", input, tensor, (1, 1))
    return matmul(input, tensor, out=out)


@tensor_op
def bmm(input: Tensor, mat2: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Two equally long stacks of matrices, multiplied pair by pair."""
    _check_dims("bmm", input, mat2, (3, 3))
    if len(input._array) != len(mat2._array):
        raise RuntimeError(f"bmm needs stacks of one length, not {len(input)} and {len(mat2)}")
    return renamed(matmul(input, mat2, out=out), "BmmBackward0")


@tensor_op
def outer(input: Tensor, vec2: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The matrix of all products `input[i] * vec2[j]`."""
    _check_dims("outer", input, vec2, (1, 1))
    result = input.unsqueeze(1) * vec2
    return result if out is None else write_out(out, result)


@tensor_op
def addmm(
    input: Tensor,
    mat1: Tensor,
    mat2: Tensor,
    *,
    beta: Number = 1,
    alpha: Number = 1,
    out: Tensor | None = None,
) -> Tensor:
    """`beta * input + alpha * (mat1 @ mat2)`."""
    product = mm(mat1, mat2)
    check_same_dtype("addmm", input, product)
    is_bias = beta == 1 and input._array.shape == product._array.shape[1:]  # `+` broadcasts it
    start = input if is_bias else input.expand(product.shape)
    if beta != 1:  # a beta of 0 hides even NaN
        start = start * beta if beta else start.masked_fill(start.new_ones(()).bool(), 0)
    result = renamed(product * alpha + start if alpha != 1 else product + start, "AddmmBackward0")
    return result if out is None else write_out(out, result)


@public
def tensordot(a: Tensor, b: Tensor, dims: Any = 2) -> Tensor:
    """Multiply and sum over the last `dims` dims of `a` and the first of `b`, or two lists."""
    for tensor in a, b:
        check_tensor(tensor, "each factor of tensordot")
    if isinstance(dims, int):
        if not 0 <= dims <= min(a.ndim, b.ndim):
            raise RuntimeError(f"dims must be from 0 to {min(a.ndim, b.ndim)}, but is {dims}")
        dims = range(-dims, 0), range(dims)
    of_a, of_b = dims
    inner_a, inner_b = [dim_of(dim, a.ndim) for dim in of_a], [dim_of(dim, b.ndim) for dim in of_b]
    if [a.shape[dim] for dim in inner_a] != [b.shape[dim] for dim in inner_b]:
        raise RuntimeError(
            f"the dims {inner_a} of {tuple(a.shape)} and {inner_b} of {tuple(b.shape)} must match"
        )
    outer_a = [dim for dim in range(a.ndim) if dim not in inner_a]
    outer_b = [dim for dim in range(b.ndim) if dim not in inner_b]
    down, across = [a.shape[dim] for dim in outer_a], [b.shape[dim] for dim in outer_b]
    length = math.prod(a.shape[dim] for dim in inner_a)
    rows = a.permute(outer_a + inner_a).reshape(math.prod(down), length)
    columns = b.permute(inner_b + outer_b).reshape(length, math.prod(across))
    return (rows @ columns).view(down + across)


@tensor_op
def cross(input: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
    """The cross product of 3-vectors that lie along `dim`: by default, the first of size 3."""
    check_tensor(other, "other")
    check_same_dtype("cross", input, other)
    if dim is None:
        dim = input.shape.index(3) if 3 in input.shape else 0
    dim = dim_of(dim, input.ndim)
    lengths = {input.shape[dim : dim + 1], other.shape[dim : dim + 1]}
    if input.ndim != other.ndim or lengths != {(3,)}:
        raise RuntimeError(
            f"cross needs as many dims in both, and size 3 in dim {dim}, but got the shapes "
            f"{tuple(input.shape)} and {tuple(other.shape)}"
        )
    turned = input * other.roll(-1, dim) - input.roll(-1, dim) * other
    return renamed(turned.roll(-1, dim), "LinalgCrossBackward0")


class MatrixProductMethods:
    addmm, bmm = addmm, bmm
    cross, dot = cross, dot
    matmul, mm = matmul, mm
    mv, outer = mv, outer
    __matmul__ = operator(matmul)
