"""Transposing: views that put the dimensions in another order."""

from collections.abc import Sequence
from typing import Any

from minigrad.backend.layout import Layout, remembered
from minigrad.core import Args, Tensor, ViewOp, apply, make_view, warn
from minigrad.ops.arguments import dim_of, integers, tuple_of
from minigrad.ops.spellings import one_by_one, public, tensor_op


class Restride(ViewOp):
    """A view whose options a program repeats, so that each layout is worked out only once."""

    plain_rules = True

    def run(self, args: Args) -> Tensor:
        return make_view(args[0], layout_after(type(self), args[0]._layout(), *args[1:]))


@remembered
def layout_after(kind: Any, input: Layout, *options: Any) -> Any:
    return kind().forward(input, *options)


def keeping(input: Layout, dims: tuple[int, ...]) -> Layout:
    """The layout with only these dimensions, in this order."""
    shape, strides, offset = input
    return Layout(tuple([shape[d] for d in dims]), tuple([strides[d] for d in dims]), offset)


class Alias(Restride):
    def forward(self, input: Layout) -> Layout:
        return input

    def d_input(self, grad: Tensor) -> Tensor:
        return grad


class Permute(Restride):
    def forward(self, input: Layout, dims: tuple[int, ...]) -> Layout:
        return keeping(input, dims)

    def d_input(self, grad: Tensor, dims: tuple[int, ...]) -> Tensor:
        back = tuple(map(dims.index, range(len(dims))))
        return apply(Permute, grad, back) if isinstance(grad, Tensor) else grad.transpose(back)


@tensor_op
def permute(input: Tensor, dims: Sequence[int]) -> Tensor:
    """A view whose dimensions are the input's, in the given order.

    >>> torch.permute(torch.zeros(2, 3, 4), (2, 0, 1)).shape
    torch.Size([4, 2, 3])
    """
    given, ndim = tuple_of(dims, "the dims"), input.ndim
    ordered = tuple([dim_of(dim, ndim) for dim in given]) if len(given) == ndim else ()
    if len(given) != ndim or len(set(ordered)) != ndim:
        raise RuntimeError(f"permute must name each of the {ndim} dims once, not {given}")
    return apply(Permute, input, ordered)


@tensor_op
def movedim(input: Tensor, source: int | Sequence[int], destination: int | Sequence[int]) -> Tensor:
    """A view with the dims `source` moved to `destination`, and the rest in their old order."""
    sources = [dim_of(dim, input.ndim) for dim in integers((source,), "a dim")]
    places = [dim_of(dim, input.ndim) for dim in integers((destination,), "a dim")]
    if not len(sources) == len(places) == len(set(sources)) == len(set(places)):
        raise RuntimeError(f"cannot move the dims {source} to {destination}: pair them one to one")
    if not input.ndim:
        return apply(Alias, input)
    order = [dim for dim in range(input.ndim) if dim not in sources]
    for place, dim in sorted(zip(places, sources, strict=True)):
        order.insert(place, dim)
    return apply(Permute, input, tuple(order))


class Transpose(Restride):
    def forward(self, input: Layout, dim0: int, dim1: int) -> Layout:
        dims = list(range(len(input.shape)))
        if dims:
            dims[dim0], dims[dim1] = dim1, dim0
        return keeping(input, tuple(dims))

    def d_input(self, grad: Tensor, dim0: int, dim1: int) -> Tensor:
        return grad.swapaxes(dim0, dim1) if grad.ndim else grad


class T(Transpose):
    """`Transpose` under the name that PyTorch shows: TBackward0."""


@tensor_op
def transpose(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """A view with two dimensions swapped.

    >>> torch.zeros(2, 3).transpose(0, 1).stride()
    (1, 3)
    """
    return apply(Transpose, input, dim_of(dim0, input.ndim), dim_of(dim1, input.ndim))


@tensor_op
def t(input: Tensor) -> Tensor:
    """The transpose of a matrix, as a view. A vector stays as it is.

    >>> torch.arange(6).view(2, 3).t()
    tensor([[0, 3],
            [1, 4],
            [2, 5]])
    """
    if input.ndim > 2:
        raise RuntimeError(f"t() is for up to 2 dims, not {input.ndim}; use transpose(dim0, dim1)")
    return apply(T, input, 0, 1 if input.ndim == 2 else 0)


@public
def swapaxes(input: Tensor, axis0: int, axis1: int) -> Tensor:
    """`transpose`, by NumPy's name."""
    return transpose(input, axis0, axis1)


class TransposingMethods:
    movedim, swapaxes, transpose = movedim, swapaxes, transpose
    permute, t = one_by_one(permute), t

    @property
    def T(self: Any) -> Tensor:
        """A view with the dimensions in reverse order: the transpose of a matrix.

        >>> torch.arange(6).view(2, 3).T
        tensor([[0, 3],
                [1, 4],
                [2, 5]])
        """
        if self.ndim != 2:
            warn(
                f"x.T is meant for matrices, and deprecated for shape {tuple(self.shape)}. Make a "
                "vector a column with unsqueeze(1), or transpose a stack of matrices with mT."
            )
        return apply(Permute, self, tuple(reversed(range(self.ndim))))

    @property
    def mT(self: Any) -> Tensor:
        """A view with the last two dimensions swapped: each matrix of a stack is transposed."""
        if self.ndim == 1:
            raise RuntimeError("mT needs a matrix or a stack of them, but this is a vector")
        return transpose(self, -2, -1) if self.ndim else self
