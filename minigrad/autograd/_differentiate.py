"""Gradients: `backward` and `grad`, for any number of outputs."""

from collections.abc import Iterable, Sequence
from typing import Any

from minigrad.core import Edge, Tensor, edge_to, notify, see, warn
from minigrad.core.advanced import options
from minigrad.core.advanced.grad_pass import GradPass
from minigrad.core.backward import BackwardPass, start_of
from minigrad.ops.arguments import check_tensor
from minigrad.ops.spellings import public

Tensors = Tensor | Iterable[Tensor]


Seeds = Tensor | Sequence[Tensor | None] | None


@public
def backward(
    tensors: Tensors,
    grad_tensors: Seeds = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    inputs: Tensors | None = None,
) -> None:
    """Add the gradients of `tensors` to the `.grad` of their leaves, or only of `inputs`.

    `grad_tensors` weighs the elements of each tensor; a scalar needs none. What the graph saved
    is freed unless `retain_graph` is set. With `create_graph`, backward is itself recorded.
    """
    roots, seeds = roots_and_seeds(tensors, grad_tensors)
    targets = None if inputs is None else options.targets_for(inputs)
    if create_graph:
        options.warn_of_cycles()
    BackwardPass(retain_graph, create_graph, targets).run(roots, seeds)


@public
def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Seeds = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool | None = None,
    *,
    materialize_grads: bool = False,
) -> tuple[Any, ...]:
    """Return the gradient of `outputs` for each of `inputs`, leaving the leaves' `.grad` alone.

    An input that the outputs do not depend on is an error. With `allow_unused` it gets None,
    and with `materialize_grads` zeros.

    >>> x = torch.tensor(3.0, requires_grad=True)
    >>> torch.autograd.grad(x * x, x)
    (tensor(6.),)
    """
    if not only_inputs:
        warn("only_inputs is deprecated and does nothing; backward() fills .grad", FutureWarning)
    if materialize_grads and allow_unused is False:
        raise ValueError("materialize_grads=True allows unused inputs; drop allow_unused=False")
    roots, seeds = roots_and_seeds(outputs, grad_outputs)
    chosen = options.checked_inputs(inputs)
    edges = [edge_to(tensor) for tensor in chosen]
    engine = GradPass(retain_graph, create_graph, [edge for edge in edges if edge])
    engine.run(roots, seeds)
    grads = [edge and engine.found[edge.node][edge.output] for edge in edges]
    for number, tensor in enumerate(chosen):
        if grads[number] is None and materialize_grads:
            grads[number] = tensor.new_zeros(tensor.shape, requires_grad=create_graph)
        elif grads[number] is None and not allow_unused:
            raise RuntimeError(
                f"input {number} appears not to have been used in the graph of the outputs. Pass "
                "the very tensor that they were computed from, not a new view or copy of it. If "
                "it is that tensor, then either the graph was cut on the way, or the outputs do "
                f"not depend on it, and allow_unused=True gives None. {see(8)}"
            )
    notify("grads_returned", chosen, grads)
    return tuple(grads)


def roots_and_seeds(tensors: Tensors, given: Seeds) -> tuple[list[Edge], list[Tensor]]:
    """Where a backward pass starts, and the gradients that it starts with."""
    outputs = options.listed(tensors, "the outputs")
    seeds: Sequence[Tensor | None] = [None] * len(outputs)
    if given is not None:
        seeds = [given] if isinstance(given, Tensor | int | float) else list(given)
        for seed in seeds:
            if seed is not None:
                check_tensor(seed, "the gradient of an output")
    if len(seeds) != len(outputs):
        raise RuntimeError(f"there are {len(outputs)} outputs but {len(seeds)} gradients for them")
    starts = [start_of(output, seed) for output, seed in zip(outputs, seeds, strict=True)]
    return [root for root, _ in starts], [seed for _, seed in starts]
