"""The node of a custom Function: it calls the reader's `backward`, and checks the answer."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from minigrad._tensor import Tensor
from minigrad.backend.layout import Shape
from minigrad.core import Edges, Grads, Op, Saved, readers_place, save, see
from minigrad.core.advanced.hooks import as_reader
from minigrad.core.advanced.signatures import Rule
from minigrad.ops.creation.constants import zeros

if TYPE_CHECKING:
    from minigrad.autograd.function import Function, FunctionCtx


def method_of(function: type[Function], name: str) -> Any:
    if not hasattr(function, name):
        raise NotImplementedError(f"{function.__name__} needs a static {name} method. {see(10)}")
    return getattr(function, name)


class FunctionNode(Op):
    """The `grad_fn` of a custom Function. It has an edge for each argument that is a tensor."""

    def __init__(self, function: type[Function], ctx: FunctionCtx, args: Sequence[Any]) -> None:
        self.function, self.ctx, self.label = function, ctx, f"{function.__name__}Backward"
        self.is_tensor = [isinstance(arg, Tensor) for arg in args]
        places = [at for at, is_tensor in enumerate(self.is_tensor) if is_tensor]
        self.rules = [Rule(number, at, None, {}) for number, at in enumerate(places)]
        self.devices = [arg.device for arg in args if isinstance(arg, Tensor)]
        self.kept: list[Saved | None] = []
        self.place = readers_place()

    def note_outputs(self, outputs: Sequence[Any]) -> None:
        self.n_outputs = len(outputs)
        self.output_kinds = [
            (x.shape, x.dtype, x.device) if isinstance(x, Tensor) else None for x in outputs
        ]

    def keep_saved(self, results: dict[int, Tensor]) -> None:
        """Take over what `save_for_backward` was given. `results` are ours, by output number."""
        numbers = {id(result): number for number, result in results.items()}
        for place, tensor in enumerate(self.ctx._for_backward_):
            if not isinstance(tensor, Tensor | None):
                raise TypeError(
                    f"save_for_backward keeps tensors, not {type(tensor).__name__}. "
                    "Set other values as attributes: ctx.name = value."
                )
            name, output = f"saved_tensors[{place}]", numbers.get(id(tensor))
            self.kept.append(None if tensor is None else save(self, tensor, name, output))
        self.ctx._node_ = weakref.ref(self)

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        arriving = list(grads)
        for number, kind in enumerate(self.output_kinds):
            if arriving[number] is None and kind is not None and self.ctx._materialize_:
                shape, dtype, device = kind
                arriving[number] = zeros(shape, dtype=dtype, device=device)
        if hasattr(self.function, "backward") and hasattr(self.function, "vjp"):
            raise RuntimeError(f"{self.function.__name__} has both backward and vjp: keep one")
        rule = getattr(self.function, "vjp", None) or method_of(self.function, "backward")
        answer = as_reader(rule, self.ctx, *arriving)
        answers = answer if isinstance(answer, tuple) else (answer,)
        name, count = f"{self.function.__name__}.backward", len(self.is_tensor)
        if len(answers) < count or any(extra is not None for extra in answers[count:]):
            raise RuntimeError(
                f"{name} returned an incorrect number of gradients: {len(answers)}, for {count} "
                f"arguments of forward. Return None for one that needs no gradient. {see(10)}"
            )
        inputs: list[Tensor | None] = []
        for number, (grad, is_tensor) in enumerate(
            zip(answers[:count], self.is_tensor, strict=True)
        ):
            if is_tensor:
                self._check(grad, len(inputs), f"gradient {number} from {name}")
                inputs.append(grad)
            elif grad is not None:
                raise RuntimeError(f"{name} must return None for argument {number}, a non-tensor")
        return inputs

    def _check(self, grad: Any, position: int, what: str) -> None:
        edge, device = self.edges[position], self.devices[position]
        if not isinstance(grad, Tensor | None):
            raise RuntimeError(f"{what} must be a tensor or None, not {type(grad).__name__}")
        if grad is None or edge is None:
            return
        if not _stretches(edge.shape, grad.shape) or (grad.ndim and grad.device != device):
            raise RuntimeError(
                f"{what} is an invalid gradient: its shape is {tuple(grad.shape)} on {grad.device}"
                f", and its input has shape {edge.shape} on {device}. {see(10)}"
            )

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            return getattr(vars(self).get("ctx"), name)  # in PyTorch, the node is the ctx


def _stretches(shape: Shape, to: Shape) -> bool:
    """Whether `shape` broadcasts to `to`, in which case backward sums the gradient to fit."""
    pairs = zip(reversed(shape), reversed(to), strict=False)
    return len(shape) <= len(to) and all(size in (1, wanted) for size, wanted in pairs)
