"""Matrix products: `einsum`, composed from diagonals, sums and `@`."""

import re
from typing import Any

from minigrad.backend import Shape, remembered
from minigrad.core import Tensor, apply
from minigrad.ops.arguments import check_tensor
from minigrad.ops.reduction.common import count_of
from minigrad.ops.shape.reshaping import Unsqueeze, View, reshape
from minigrad.ops.shape.transposing import Permute
from minigrad.ops.spellings import public

Labels = list[str]  # one for each dim; those under "..." are called ".1", ".2", from the right


@public
def einsum(equation: str, *operands: Any) -> Tensor:
    """Multiply tensors whose dims are named by letters, and sum over the letters that go missing.

    >>> torch.einsum("ij,j->i", torch.tensor([[1, 2, 3], [4, 5, 6]]), torch.tensor([1, 0, 1]))
    tensor([ 4, 10])
    """
    if not isinstance(equation, str):
        raise TypeError("minigrad's einsum takes its equation as a string, such as 'ij,jk->ik'")
    if len(operands) == 1 and isinstance(operands[0], list | tuple):
        operands = tuple(operands[0])
    if not operands:
        raise ValueError("einsum needs at least one tensor after the equation")
    for operand in operands:
        check_tensor(operand, "an operand of einsum")
    inputs, output, order = _parse(equation, *[operand._array.shape for operand in operands])
    result = _aligned(operands[0], inputs[0], order)
    for number in range(1, len(operands)):
        # A label can be summed as soon as neither the output nor a later operand has it.
        needed = set(output).union(*inputs[number + 1 :])
        done = tuple([dim for dim, label in enumerate(order) if label not in needed])
        result = _multiply_and_sum(result, _aligned(operands[number], inputs[number], order), done)
    summed = tuple(range(len(output), len(order)))
    return result.sum(summed) if len(operands) == 1 and summed else result.squeeze(summed)


@remembered
def _parse(equation: str, *shapes: Shape) -> tuple[list[Labels], Labels, Labels]:
    """The labels of each operand, those of the output, and all of them with the output's first."""
    left, arrow, right = equation.replace(" ", "").partition("->")
    terms = left.split(",")
    if len(terms) != len(shapes):
        raise RuntimeError(f"{equation!r} has {len(terms)} terms for {len(shapes)} tensors")
    inputs = []
    for term, shape in zip(terms, shapes, strict=True):
        inputs.append(_labels(term, len(shape) - len(term.replace("...", ""))))
        if len(inputs[-1]) != len(shape):
            raise RuntimeError(f"{term!r} does not name the dims of shape {shape}")
    every = [label for labels in inputs for label in labels]
    if not arrow:  # the dims under "...", then the letters that appear once
        right = "..." + "".join(sorted(x for x in every if x.isalpha() and every.count(x) == 1))
    output = _labels(right, len({label for label in every if not label.isalpha()}))
    if len(set(output)) < len(output) or not set(output) <= set(every):
        raise RuntimeError(f"in {equation!r}, each output letter must be an input's, and used once")
    order = output + sorted(set(every) - set(output))
    named = [dict(zip(*pair, strict=True)) for pair in zip(inputs, shapes, strict=True)]
    for label in order:
        if len(sizes := {own.get(label, 1) for own in named} - {1}) > 1:
            raise RuntimeError(
                f"in {equation!r}, {label if label.isalpha() else '...'!r} stands for dims of the "
                f"sizes {sorted(sizes)}, which do not broadcast. The tensors' shapes are "
                f"{list(shapes)}."
            )
    return inputs, output, order


def _labels(term: str, unnamed: int) -> Labels:
    if not re.fullmatch(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*", term):
        raise RuntimeError(f"an einsum term has letters and at most one '...', unlike {term!r}")
    before, dots, after = term.partition("...")
    return [*before, *[f".{n}" for n in range(unnamed if dots else 0, 0, -1)], *after]


def _aligned(tensor: Tensor, labels: Labels, order: Labels) -> Tensor:
    """A view with one dim for each label in `order`, of size 1 where the tensor has none."""
    for label in order:
        while labels.count(label) > 1:  # a repeated letter takes the diagonal
            a, b = [dim for dim, other in enumerate(labels) if other == label][:2]
            if tensor.shape[a] != tensor.shape[b]:
                raise RuntimeError(f"{label!r} names dims of unequal size in {tuple(tensor.shape)}")
            tensor = tensor.diagonal(0, a, b)
            labels = [other for dim, other in enumerate(labels) if dim not in (a, b)] + [label]
        if label not in labels:
            tensor, labels = apply(Unsqueeze, tensor, len(labels)), [*labels, label]
    return apply(Permute, tensor, tuple(map(labels.index, order)))


def _multiply_and_sum(a: Tensor, b: Tensor, dims: tuple[int, ...]) -> Tensor:
    """`(a * b).sum(dims, keepdim=True)` as a matrix product, so that `a * b` is never made."""
    for dim in dims:  # where only one of the two varies, it can be summed alone
        if (a._array.shape[dim] == 1) != (b._array.shape[dim] == 1):
            a, b = (x if x.shape[dim] == 1 else x.sum(dim, keepdim=True) for x in (a, b))
    inner = tuple([dim for dim in dims if a._array.shape[dim] != 1])
    if not inner:
        return a * b
    orders, shapes = _as_matrices(a._array.shape, b._array.shape, inner)
    a, b = apply(Permute, a, orders[0]), apply(Permute, b, orders[1])
    product = reshape(a, shapes[0]) @ reshape(b, shapes[1])
    return apply(Permute, apply(View, product, shapes[2]), orders[2])


@remembered
def _as_matrices(a: Shape, b: Shape, inner: tuple[int, ...]) -> tuple[list[Any], list[Any]]:
    """The orders and shapes that make stacks of matrices of the two, and undo that afterwards."""
    rest = [dim for dim in range(len(a)) if dim not in inner]
    rows = [dim for dim in rest if b[dim] == 1]
    columns = [dim for dim in rest if a[dim] == 1 and dim not in rows]
    batch = [dim for dim in rest if dim not in rows + columns]
    left = [count_of(a, tuple(group)) for group in (batch, rows, inner)]
    right = [count_of(b, tuple(group)) for group in (batch, inner, columns)]
    shape = [a[dim] for dim in batch + rows] + [b[dim] for dim in columns] + [1] * len(inner)
    arranged = [*batch, *rows, *columns, *inner]
    back = [arranged.index(dim) for dim in range(len(a))]
    orders = [[*batch, *rows, *inner, *columns], [*batch, *inner, *columns, *rows], back]
    return list(map(tuple, orders)), list(map(tuple, [left, right, shape]))
