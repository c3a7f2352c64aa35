"""Which positions of a result depend on which of the input: a picture of the Jacobian's zeros."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from minigrad.autograd import grad
from minigrad.backend.arrays import Array
from minigrad.core import Args, Observer, Tensor, enable_grad, unobserved, watching
from minigrad.ops.arguments import check_tensor, dim_of
from minigrad.ops.spellings import public
from minigrad.random import get_rng_state, set_rng_state
from minigrad.viz.picture import Picture
from minigrad.viz.reading import counted
from minigrad.viz.svg import BLUE, INK, Drawing, rect, text

_MOST_POSITIONS = 128


@public
def dependencies(
    function: Callable[[Tensor], Any], input: Tensor, dim: int = 0, result_dim: int | None = None
) -> Picture:
    """Draw which positions of `function(input)` depend on which positions of `input`.

    Positions count along `dim`, and in the result along `result_dim` if that differs. A sound batch
    is a diagonal, a causal model a triangle, and a convolution a band. Each row takes one backward
    pass, so it shows what holds at this input: a ReLU that is off leaves a gap. Integers have no
    gradient, so tokens are changed one position at a time instead. Gradients, buffers and the
    random state stay as they were. Of several results, it takes the first.

    >>> torch.viz.dependencies(lambda x: x.cumsum(0), torch.ones(3))
    Each result depends only on inputs up to its own.
    input     0 1 2
    result 0  # . .
           1  # # .
           2  # # #
    """
    check_tensor(input, "the input of dependencies")
    result_dim = dim if result_dim is None else result_dim

    def run(x: Tensor) -> Tensor:
        """The result, with its positions in front."""
        with _leaving_no_trace(), enable_grad():
            result = function(x)
            result = result[0] if isinstance(result, tuple | list) else result
            check_tensor(result, "the result of the function")
            return _in_front(result, result_dim, "result")

    with unobserved(), enable_grad():
        _in_front(input, dim, "input")
        find = _by_gradients if input.is_floating_point() else _by_changes
        return _picture(np.array(find(run, input.detach(), dim)))


def _in_front(tensor: Tensor, dim: int, name: str) -> Tensor:
    if not tensor.ndim or not 0 < tensor.shape[dim_of(dim, tensor.ndim)] <= _MOST_POSITIONS:
        raise ValueError(
            f"dependencies draws 1 to {_MOST_POSITIONS} positions along dimension {dim}, but the "
            f"{name} has shape {tuple(tensor.shape)}."
        )
    return tensor.movedim(dim, 0)


def _by_gradients(run: Callable[[Tensor], Tensor], input: Tensor, dim: int) -> list[Array]:
    input = input.clone().requires_grad_()
    result, rows = run(input.clone()), []  # the function may write to that clone
    if not result.requires_grad:
        raise ValueError("The result has no graph, so autograd cannot tell what it depends on.")
    for part in result:
        # Under equal weights, the slopes of a softmax would cancel.
        weights = np.random.default_rng(0).uniform(1, 2, part.shape)
        seed = part.new_tensor(weights.tolist())
        (slope,) = grad(part, input, seed, retain_graph=True, materialize_grads=True)
        rows.append(_any_at(slope.movedim(dim, 0) != 0))
    return rows


def _by_changes(run: Callable[[Tensor], Tensor], input: Tensor, dim: int) -> Array:
    before, columns = run(input.clone()), []
    other = input.max().where(input != input.max(), input.min())  # tokens that surely exist
    for position in range(input.shape[dim]):
        changed = input.clone()
        changed.select(dim, position).copy_(other.select(dim, position))
        columns.append(_any_at(~run(changed).isclose(before, 1e-5, 1e-7, equal_nan=True)))
    return np.transpose(columns)


def _any_at(mask: Tensor) -> Array:
    return mask.reshape(len(mask), -1).any(1)._host()


class _Buffers(Observer):
    """Notes the state of each module that runs: batch norm's running statistics, say."""

    def __init__(self) -> None:
        self.before: dict[int, tuple[Tensor, Array]] = {}

    def module_called(self, module: Any, args: Args) -> None:
        for buffer in module.buffers(recurse=False):
            self.before.setdefault(id(buffer), (buffer, buffer._array.copy()))


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    state, buffers = get_rng_state(), _Buffers()
    try:
        with watching(buffers):
            yield
    finally:
        set_rng_state(state)
        for buffer, values in buffers.before.values():
            if (buffer._array != values).any():  # one that has not changed may be read-only
                buffer._array[...] = values


def _verdict(table: Array) -> str:
    results, inputs = np.nonzero(table)
    if table.all() or not table.any():
        return "Every result depends on every input." if table.all() else "No result depends on it."
    if table.shape[0] != table.shape[1]:
        return f"Each result depends on up to {table.sum(1).max()} of {table.shape[1]} inputs."
    if (inputs == results).all():
        return "Each result depends only on its own input."
    if (inputs <= results).all():
        return "Each result depends only on inputs up to its own."
    return f"Results depend on inputs up to {counted((inputs - results).max(), 'position')} later."


def _picture(table: Array) -> Picture:
    verdict, (height, width) = _verdict(table), table.shape
    lines = [verdict, "input     " + " ".join(str(n % 10) for n in range(width))]
    for n, row in enumerate(table):
        marks = " ".join("#" if depends else "." for depends in row)
        lines.append(f"{'' if n else 'result':6}{n:2}  {marks}")

    left, top, cell = 52, 44, min(24, 280 / max(table.shape))
    parts = [text(left, 10, "input →"), text(0, top - 12, "result")]
    step = int(np.ceil(24 / cell))  # between the numbered positions
    for n in range(0, width, step):
        parts.append(text(left + (n + 0.5) * cell, top - 12, str(n), 11, text_anchor="middle"))
    for n in range(0, height, step):
        parts.append(text(left - 6, top + (n + 0.5) * cell, str(n), 11, text_anchor="end"))
    for down, across in np.argwhere(table).tolist():
        x, y = left + (across + 0.05) * cell, top + (down + 0.05) * cell
        parts.append(rect(x, y, 0.9 * cell, 0.9 * cell, BLUE))
    parts.append(rect(left, top, width * cell, height * cell, stroke=INK, stroke_opacity=0.5))
    bottom = top + height * cell + 18
    parts.append(text(0, bottom, verdict, 10))
    return Picture("What depends on what", "\n".join(lines), Drawing(344, bottom + 10, parts))
