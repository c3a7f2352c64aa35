"""Making tensors: evenly spaced numbers, grids of them, and the identity matrix."""

import math
from typing import Any, Unpack

from minigrad.backend import QUIET, dtypes, library_of
from minigrad.core import Tensor, warn
from minigrad.core.advanced.promotion import library_of_all
from minigrad.ops.arguments import Number, check_same_dtype, check_tensor, integer, number
from minigrad.ops.creation.constants import Options, empty, factory
from minigrad.ops.spellings import public


@factory
def arange(
    start: Number | None = None,
    end: Number | None = None,
    step: Number = 1,
    **options: Unpack[Options],
) -> Tensor:
    """The numbers from `start` up to but not including `end`. `arange(n)` counts from 0.

    >>> torch.arange(1, 7, 2)
    tensor([1, 3, 5])
    """
    if end is None:
        start, end = 0, start
    start, end, step = number(0 if start is None else start), number(end), number(step)
    if not step or not math.isfinite(end - start) or (end - start) * step < 0:
        raise RuntimeError(
            f"cannot count from {start} to {end} in steps of {step}: the ends must be finite, and "
            "the step must lead from the first towards the second"
        )
    whole = not any(isinstance(x, float) for x in (start, end, step))
    whole = whole or options.get("dtype") is dtypes.int64  # which drops fractions before counting
    if whole and not int(step):
        raise ValueError(f"a step of {step} is 0 as an int64; count in floats, then use .long()")
    options["dtype"] = options.get("dtype") or (dtypes.int64 if whole else None)
    if options["dtype"] is dtypes.bool_:
        raise NotImplementedError("arange cannot count in bools")
    count = len(range(*map(int, (start, end, step)))) if whole else math.ceil((end - start) / step)
    result = empty(count, **options)
    if not result.is_floating_point():
        start, step = int(start), int(step)
    return _holding(start + step * library_of(result._array).arange(count, dtype="int64"), result)


@factory
def linspace(start: Number, end: Number, steps: int, **options: Unpack[Options]) -> Tensor:
    """`steps` evenly spaced numbers from `start` to `end`, both included.

    >>> torch.linspace(0, 1, 5)
    tensor([0.0000, 0.2500, 0.5000, 0.7500, 1.0000])
    """
    result = empty(integer(steps, "steps"), **options)
    if result.dtype is dtypes.bool_ and steps > 1:
        raise NotImplementedError("linspace cannot space out bools")
    xp, dtype = library_of(result._array), result._array.dtype
    rounded = dtype.type if dtype.kind == "f" else float
    ends = [x.detach() if isinstance(x, Tensor) else x for x in (start, end)]
    first, last = (rounded(dtype.type(number(x))) for x in ends)
    step = float((last - first) / max(steps - 1, 1))
    # Each half counts from its own end, so that both ends are exact.
    half = min(max(steps // 2, 1), steps)
    rising = (first + step * xp.arange(half, dtype="float64")).astype(dtype)
    falling = (last - step * xp.arange(steps - half - 1, -1, -1, dtype="float64")).astype(dtype)
    result._array = xp.concatenate([rising, falling])
    return result


@factory
def eye(n: int, m: int | None = None, **options: Unpack[Options]) -> Tensor:
    """A matrix with ones on its diagonal and zeros elsewhere.

    >>> torch.eye(2)
    tensor([[1., 0.],
            [0., 1.]])
    """
    result = empty(n, n if m is None else m, **options)
    return _holding(library_of(result._array).eye(*result.shape, dtype="bool"), result)


def _holding(values: Any, result: Tensor) -> Tensor:
    """Put values into a new tensor, without counting it as a write."""
    result._array = QUIET.copy().run(values.astype, result._array.dtype)
    return result


@factory
def logspace(
    start: Number, end: Number, steps: int, base: float = 10.0, **options: Unpack[Options]
) -> Tensor:
    """`base` to the power of `linspace(start, end, steps)`."""
    result = empty(integer(steps, "steps"), **options)
    powers = linspace(start, end, steps, dtype=dtypes.float64, device=result.device)
    return _holding((float(base) ** powers)._array, result)


@public
def inclusive_range(
    start: Number, end: Number, step: Number = 1, **options: Unpack[Options]
) -> Tensor:
    """`torch.range`: like `arange`, but of floats, and with `end` included."""
    warn("range is deprecated, because unlike Python's it includes its end; use arange")
    options["dtype"] = options.get("dtype") or dtypes.get_default_dtype()
    if not step or (end - start) * step < 0:
        raise RuntimeError(f"cannot count from {start} to {end} in steps of {step}")
    result = empty(int((end - start) / step) + 1, **options)
    counted = library_of(result._array).arange(len(result), dtype="int64")
    return _holding(start + step * counted, result)


@public
def meshgrid(*tensors: Any, indexing: str | None = None) -> tuple[Tensor, ...]:
    """Expand each vector along all the others. With "xy", the first two dims change places.

    >>> torch.meshgrid(torch.arange(2), torch.arange(3), indexing="ij")[0]
    tensor([[0, 0, 0],
            [1, 1, 1]])
    """
    in_a_list = len(tensors) == 1 and isinstance(tensors[0], list | tuple)
    vectors = tuple(tensors[0]) if in_a_list else tensors
    for vector in vectors:
        check_tensor(vector, "each input of meshgrid")
        check_same_dtype("meshgrid", vectors[0], vector)
    library_of_all(vectors)
    if not vectors or any(v.ndim > 1 for v in vectors) or indexing not in (None, "ij", "xy"):
        raise RuntimeError("meshgrid takes one or more vectors, and indexing='ij' or 'xy'")
    if indexing is None:
        warn("meshgrid assumes indexing='ij', unlike NumPy's. Say which you mean.")
    dims = list(range(len(vectors)))
    if indexing == "xy":
        dims[:2] = dims[1::-1]
    shape = [vectors[number].numel() for number in dims]
    lines = [v.view([-1 if dim == own else 1 for dim in dims]) for own, v in enumerate(vectors)]
    return tuple(line.expand(shape) for line in lines)
