"""Reshaping: the same elements, in the same order, under another shape."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from minigrad.backend import Array, Layout, Shape, dtypes, remembered
from minigrad.backend.layout import packed
from minigrad.core import Linear, Tensor, apply, attach, renamed, see
from minigrad.core.advanced import inference
from minigrad.core.writes import check_history, count_write
from minigrad.ops.arguments import Dims, check_tensor, dim_of, dims_of, sequence_of, tuple_of
from minigrad.ops.shape.transposing import Restride
from minigrad.ops.spellings import numpy_keywords, one_by_one, public, tensor_op


@remembered
def strides_for(input: Layout, shape: Shape) -> tuple[int, ...] | None:
    """Strides that show the input's elements in order under a new shape, if there are any."""
    if 0 in shape or not input.shape:
        return input.strides if shape == input.shape else packed(shape).strides
    # From the inside out, merge the old dims into runs of evenly spaced cells: [length, step].
    runs = [[1, input.strides[-1]]]
    for size, stride in zip(reversed(input.shape), reversed(input.strides), strict=True):
        length, step = runs[-1]
        if size == 1 or stride == length * step:
            runs[-1][0] *= size
        else:
            runs.append([size, stride])
    # A new dim has one stride, so it has to lie within one run.
    strides, sizes = [], list(shape)
    for length, step in runs:
        covered = 1
        while sizes and (covered < length or sizes[-1] == 1):
            strides.append(covered * step)
            covered *= sizes.pop()
        if covered != length:
            return None
    return tuple(reversed(strides))


@remembered
def _full_shape(shape_now: Shape, given: Shape) -> Shape:
    """The shape that was asked for, with its -1 worked out."""
    count, known = math.prod(shape_now), -math.prod(given)
    shape = tuple([count // known if size == -1 and known > 0 else size for size in given])
    if math.prod(shape) != count or given.count(-1) > 1 or min(shape, default=0) < 0:
        raise RuntimeError(
            f"shape {given} is invalid for the {count} elements of a tensor of shape "
            f"{shape_now}: the sizes must multiply to {count}, and one may be -1"
        )
    return shape


class View(Restride):
    def forward(self, input: Layout, shape: Shape) -> Layout:
        strides = strides_for(input, shape)
        if strides is None:
            raise RuntimeError(
                f"view size {shape} is not compatible with the tensor's shape {input.shape} and "
                f"strides {input.strides}: no strides show its memory that way. reshape() copies "
                f"when it has to. {see(2)}"
            )
        return Layout(shape, strides, input.offset)

    def d_input(self, grad: Tensor, input_shape: Shape) -> Tensor:
        return grad.reshape(input_shape)


class ReshapeAlias(View):
    """`View` under the name that PyTorch shows: ReshapeAliasBackward0."""


class UnsafeView(Linear):
    """Reshapes a tensor that nobody else holds, so the result need not count as a view of it."""

    def forward(self, input: Array, shape: Shape) -> Array:
        return input.reshape(shape)

    plain_rules, d_input = True, View.d_input


def reshape_temporary(temporary: Tensor, shape: Shape) -> Tensor:
    return apply(UnsafeView, temporary, shape)


@public
def view(input: Tensor, *shape: Any, size: Sequence[int] | None = None) -> Tensor:
    """The same memory under another shape. It never copies, and raises if it would have to.

    >>> x = torch.arange(4)
    >>> x.view(2, 2)[1, 0] = 9
    >>> x
    tensor([0, 1, 9, 3])
    """
    if shape and isinstance(shape[0], dtypes.dtype):
        raise NotImplementedError("minigrad leaves out view(dtype); to(dtype) converts the values")
    sizes = sequence_of(shape, size, "the new sizes")
    return apply(View, input, _full_shape(input._array.shape, sizes))


@public
def view_as(input: Tensor, other: Tensor) -> Tensor:
    """`view(other.shape)`."""
    check_tensor(other, "other")
    return apply(View, input, _full_shape(input._array.shape, other._array.shape))


@tensor_op
def reshape(input: Tensor, shape: Sequence[int]) -> Tensor:
    """The same elements under another shape: a view if strides can do it, otherwise a copy.

    >>> torch.arange(6).reshape(2, -1)
    tensor([[0, 1, 2],
            [3, 4, 5]])
    """
    wanted = _full_shape(input._array.shape, tuple_of(shape, "the new sizes"))
    if input._array.flags.c_contiguous:
        return apply(View, input, wanted)
    if strides_for(input._layout(), wanted) is not None:
        return apply(ReshapeAlias, input, wanted)
    return reshape_temporary(input.contiguous(), wanted)


@tensor_op
def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Merge the dims from `start_dim` to `end_dim` into one, as `reshape` would.

    >>> torch.zeros(2, 3, 4).flatten(1).shape
    torch.Size([2, 12])
    """
    shape = input._array.shape
    start, end = dim_of(start_dim, len(shape)), dim_of(end_dim, len(shape))
    if start > end:
        raise RuntimeError(f"start_dim {start_dim} cannot come after end_dim {end_dim}")
    if start == end and shape:
        return input
    return reshape(input, (*shape[:start], math.prod(shape[start : end + 1]), *shape[end + 1 :]))


class Squeeze(View):
    def forward(self, input: Layout, dims: tuple[int, ...]) -> Layout:
        shape, strides, offset = input
        kept = [dim for dim, size in enumerate(shape) if size != 1 or dim not in dims]
        return Layout(tuple(shape[d] for d in kept), tuple(strides[d] for d in kept), offset)


@tensor_op
def squeeze(input: Tensor, *dims: Any, dim: Dims = None) -> Tensor:
    """A view without the dims of size 1: all of them, or those among `dim`.

    >>> torch.zeros(1, 3, 1).squeeze(0).shape
    torch.Size([3, 1])
    """
    dim = (dims[0] if len(dims) == 1 else dims) if dims else dim
    form = 0 if dim is None else 2 if isinstance(dim, (tuple, list)) else 1
    chosen = () if form == 2 and not dim else dims_of(dim, input.ndim)
    return renamed(apply(Squeeze, input, chosen), f"SqueezeBackward{form}")


class Unsqueeze(Restride):
    def forward(self, input: Layout, dim: int) -> Layout:
        shape, strides, offset = input
        stride = shape[dim] * strides[dim] if dim < len(shape) else 1
        strides = (*strides[:dim], stride, *strides[dim:])
        return Layout((*shape[:dim], 1, *shape[dim:]), strides, offset)

    def d_input(self, grad: Tensor, dim: int) -> Tensor:
        return grad.squeeze(dim)


@tensor_op
def unsqueeze(input: Tensor, dim: int) -> Tensor:
    """A view with a new dimension of size 1 at `dim`.

    >>> torch.tensor([1, 2]).unsqueeze(1)
    tensor([[1],
            [2]])
    """
    return apply(Unsqueeze, input, dim_of(dim, input.ndim + 1))


def become(input: Tensor, make_view: Callable[[Tensor], Tensor], label: str) -> Tensor:
    """Give a tensor the layout and history of a view of itself. No value moves."""
    inference.check_write(input)
    check_history(input, [input])
    other = renamed(make_view(input), label)
    for level, tangent in list((input._tangents or {}).items()):
        input._tangents[level] = make_view(tangent)  # type: ignore[index]
    input._show(input.untyped_storage(), other._layout())
    count_write(input)
    if other._edge is not None:
        attach(input, other._edge.node)
        if input._view is not None:
            input._view.version = input._counter.version
    return input


@public
def t_(input: Tensor) -> Tensor:
    """`t()`, in place."""
    return become(input, lambda x: x.t(), "TBackward1")


@numpy_keywords
def squeeze_(input: Tensor, dim: Dims = None) -> Tensor:
    """`squeeze()`, in place."""
    form = 3 if dim is None else 5 if isinstance(dim, (tuple, list)) else 4
    return become(input, lambda x: squeeze(x, dim=dim), f"SqueezeBackward{form}")


@numpy_keywords
def unsqueeze_(input: Tensor, dim: int) -> Tensor:
    """`unsqueeze()`, in place."""
    return become(input, lambda x: unsqueeze(x, dim), "UnsqueezeBackward1")


@public
def reshape_as(input: Tensor, other: Tensor) -> Tensor:
    """`reshape(other.shape)`."""
    check_tensor(other, "other")
    return reshape(input, other._array.shape)


@tensor_op
def ravel(input: Tensor) -> Tensor:
    """All elements as one contiguous row: a view if they lie so already."""
    return apply(View, input.contiguous(), (input._array.size,))


@tensor_op
def unflatten(input: Tensor, dim: int, sizes: Sequence[int]) -> Tensor:
    """A view with one dim divided into several. One of their sizes may be -1."""
    dim, parts = dim_of(dim, input.ndim), tuple_of(sizes, "the sizes")
    return apply(View, input, _divided(input._array.shape, dim, parts))


@remembered
def _divided(shape: Shape, dim: int, sizes: Shape) -> Shape:
    known = -math.prod(sizes)
    parts = [shape[dim] // known if n == -1 and known > 0 else n for n in sizes] if shape else []
    if not parts or min(parts) < 0 or math.prod(parts) != shape[dim]:
        raise RuntimeError(f"the sizes {sizes} do not multiply to the size of dim {dim} in {shape}")
    return (*shape[:dim], *parts, *shape[dim + 1 :])


class ReshapingMethods:
    squeeze, squeeze_ = squeeze, squeeze_
    unsqueeze, unsqueeze_ = unsqueeze, unsqueeze_
    flatten, ravel, unflatten = flatten, ravel, unflatten
    t_, view, view_as = t_, view, view_as
    reshape, reshape_as = one_by_one(reshape), reshape_as
