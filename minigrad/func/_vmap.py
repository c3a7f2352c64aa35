"""`vmap` as a loop, which refuses what would make it differ from a batched call."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import minigrad.ops as ops
from minigrad._tensor import Tensor
from minigrad.core import Observer, watching
from minigrad.func._arguments import Func, outline
from minigrad.func._side_effects import Reach, same
from minigrad.utils._nested import Path, describe, flatten, walk


def vmap(
    func: Func,
    in_dims: Any = 0,
    out_dims: Any = 0,
    randomness: str = "error",
    *,
    chunk_size: int | None = None,
) -> Func:
    """Return a function that applies `func` to each slice of its arguments and stacks the results.

    `in_dims` names the dim to slice, for all arguments or for each; None passes one whole, as
    keyword arguments are. `out_dims` says where the new dim goes. Drawing random numbers raises,
    unless `randomness` is "same" or "different" for the slices.

    This is a Python loop, where PyTorch runs `func` once on the whole batch. So it is no faster
    than a loop, and keeps within any `chunk_size`. A function with a side effect, such as counting
    or a write to a tensor from outside, is refused: that would happen once for each slice.

    >>> rows, w = torch.tensor([[1.0, 2.0], [3.0, 4.0]]), torch.tensor([10.0, 1.0])
    >>> torch.func.vmap(torch.dot, in_dims=(0, None))(rows, w)
    tensor([12., 34.])
    """
    if randomness not in ("error", "same", "different"):
        raise RuntimeError(f"randomness is 'error', 'same' or 'different', not {randomness!r}.")
    if chunk_size is not None and chunk_size < 1:
        raise ValueError(f"chunk_size must be None or at least 1, not {chunk_size}.")

    @functools.wraps(func)
    def mapped(*args: Any, **kwargs: Any) -> Any:
        leaves, dims = flatten(args), _spread(in_dims, args, "in_dims")
        size = _batch_size(leaves, dims)
        whole = [x for path, x in leaves.items() if dims[path] is None]

        def call(i: int) -> Any:
            def take(x: Any, path: Path) -> Any:
                if dims[path] is None:
                    return x
                # An empty batch still needs one call, to learn the shapes. Its sum is zeros.
                return x.select(dims[path], i) if size else x.sum(dims[path]).to(x.dtype)

            return func(*walk(take, args), **kwargs)

        results = _loop(call, max(size, 1), randomness, Reach(func, whole, kwargs))
        return _stack(results, out_dims, size)

    return mapped


def _spread(dims: Any, tree: Any, name: str) -> dict[Path, Any]:
    """Return a dim for each leaf of `tree`. A dim that stands for a container covers all in it."""
    spread: dict[Path, Any] = {}
    try:
        for path, dim in flatten(dims).items():
            part = functools.reduce(operator.getitem, path, tree)
            spread |= {path + rest: dim for rest in flatten(part)}
        fits = spread.keys() == flatten(tree).keys()
    except (LookupError, TypeError):
        fits = False
    if not fits or not all(isinstance(dim, int | None) for dim in spread.values()):
        advice = "Give one int, or an int or None for each item."
        raise ValueError(f"{name}={dims!r} does not fit {outline(tree)}. {advice}")
    return spread


def _batch_size(leaves: dict[Path, Any], dims: dict[Path, Any]) -> int:
    sizes: dict[str, int] = {}
    for path, x in leaves.items():
        if (dim := dims[path]) is None:
            continue
        if not isinstance(x, Tensor) or not -x.ndim <= dim < x.ndim:
            what = f"{describe('args', path)}, a {outline(x)}, along dim {dim}"
            raise ValueError(f"vmap cannot slice {what}. Give it None in in_dims to pass it whole.")
        sizes[describe("args", path)] = x.shape[dim]
    if len(set(sizes.values())) != 1:
        raise ValueError(f"vmap needs tensors to slice, all of one size, but got sizes {sizes}.")
    return next(iter(sizes.values()))


class _OwnRules(Observer):
    def function_called(self, function: type) -> None:
        if hasattr(function, "vmap"):
            raise NotImplementedError(
                f"{function.__name__} has a vmap rule, which minigrad leaves out: its vmap is a "
                "loop. Remove the rule, and the loop calls forward for each slice."
            )


def _loop(call: Callable[[int], Any], count: int, randomness: str, reach: Reach) -> list[Any]:
    """Make the calls, refusing what would let one of them affect the next."""
    with watching(_OwnRules()):
        results = [call(0)]
    _refuse_writes(reach)
    drawn = reach.drawn()
    if drawn and randomness == "error":
        raise RuntimeError(
            "The function drew random numbers under vmap or jacfwd. Say whether its calls should "
            "share them, with randomness='same' or randomness='different'."
        )
    values = reach.plain_values()  # only now, because a first call may fill a cache
    for i in range(1, count):
        for generator, state in drawn if randomness == "same" else ():
            generator.set_state(state)
        results.append(call(i))
        if i == 1 and reach.plain_values() != values:
            raise RuntimeError(
                "The function changes something outside itself, such as a counter, a list or a "
                "generator of Python's or NumPy's. minigrad's vmap and jacfwd are loops, so that "
                "would happen for each slice, not once. Return the value, or pass it in."
            )
    _refuse_writes(reach)
    return results


def _refuse_writes(reach: Reach) -> None:
    if reach.undo_writes():
        raise RuntimeError(
            "The function wrote to an argument or another tensor that its calls share. minigrad's "
            "vmap and jacfwd are loops, so each call would see the last one's write. Clone it "
            "first. If it is a batch norm's running mean, call eval() on the model."
        )


def _stack(results: list[Any], out_dims: Any, size: int) -> Any:
    if isinstance(results[0], Tensor) and isinstance(out_dims, tuple) and len(out_dims) == 1:
        out_dims = out_dims[0]
    dims = _spread(out_dims, results[0], "out_dims")
    flat = [flatten(result) for result in results]

    def stack(first: Any, path: Path) -> Any:
        slices, dim = [leaves[path] for leaves in flat], dims[path]
        if dim is not None and isinstance(first, Tensor):
            return ops.stack(slices, dim) if size else first.unsqueeze(dim).narrow(dim, 0, 0)
        if dim is None and all(same(first, other) for other in slices):
            return first
        raise ValueError(
            f"vmap cannot give {describe('output', path)}, a {outline(first)}, the out_dim {dim}. "
            "Only tensors can be stacked, and None is for a result that is the same in every call."
        )

    return walk(stack, results[0])
