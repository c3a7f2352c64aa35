"""Fused kernels: a layer's formula, and beside it a quicker way to the same numbers.

A formula made of tensor ops can do everything, but each op makes a new array and most save one. A
kernel is NumPy code for the usual case: first derivatives, on the CPU, in float32 or float64. All
else (a GPU, float16, forward mode, a gradient of a gradient) is left to the formula.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from minigrad import autograd
from minigrad._tensor import Tensor
from minigrad.backend.arrays import QUIET, Array
from minigrad.extend import (
    Edges,
    Grads,
    Node,
    attach,
    edge_to,
    enable_grad,
    modes,
    readers_place,
    save,
    wrap,
)


class Kernel:
    """One call of a layer. A subclass takes the options in `__init__`, and writes three methods.

    `formula(*tensors)` returns a list of the results.
    `forward(*arrays)` returns a list of the results, and by name whatever else backward needs.
    `backward(*grads, *arrays, **kept)` returns a gradient for each of the arrays.
    """

    label: str  # the name of the kernel's node
    formula: Any
    forward: Any
    backward: Any

    def __call__(self, **inputs: Tensor | None) -> list[Tensor]:
        """The results, for inputs given in the formula's order. An input may be None."""
        arrays = [None if tensor is None else tensor._array for tensor in inputs.values()]
        if modes.levels or not _are_usual([array for array in arrays if array is not None]):
            return list(self.formula(*inputs.values()))
        outputs, kept = QUIET.copy().run(self.forward, *arrays)
        results = [wrap(output) for output in outputs]
        if modes.grad_enabled and any(t is not None and t.requires_grad for t in inputs.values()):
            node = KernelNode(self, inputs, kept, outputs)
            for number, result in enumerate(results):
                attach(result, node, number)
        return results


def _are_usual(arrays: list[Array]) -> bool:
    dtype = arrays[0].dtype
    alike = all(type(a) is np.ndarray and a.dtype == dtype and a.size and a.ndim for a in arrays)
    return alike and dtype in (np.float32, np.float64)


class KernelNode(Node):
    """One node for the whole layer."""

    def __init__(
        self,
        kernel: Kernel,
        inputs: dict[str, Tensor | None],
        kept: dict[str, Array],
        outputs: list[Array],
    ) -> None:
        edges = [None if tensor is None else edge_to(tensor) for tensor in inputs.values()]
        super().__init__(kernel.label, edges, len(outputs))
        self.kernel, self.shapes = kernel, [output.shape for output in outputs]
        self.inputs = [None if t is None else save(self, t, name) for name, t in inputs.items()]
        self.kept = {name: save(self, wrap(array), name) for name, array in kept.items()}
        self.place = readers_place()

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        inputs = [None if saved is None else saved.unpack(self) for saved in self.inputs]
        like = next((grad for grad in grads if grad is not None), None)
        if like is None:
            return [None] * len(wanted)
        given = [like.new_zeros(shape) if g is None else g for g, shape in zip(grads, self.shapes)]
        if modes.grad_enabled or modes.levels:
            return self.by_formula(given, inputs, wanted)
        arrays = [None if tensor is None else tensor._array for tensor in (*given, *inputs)]
        kept = {name: saved.unpack(self)._array for name, saved in self.kept.items()}
        answers = QUIET.copy().run(self.kernel.backward, *arrays, **kept)
        return [None if edge is None else wrap(answer) for edge, answer in zip(wanted, answers)]

    def by_formula(self, grads: Sequence[Tensor], inputs: list[Any], wanted: Edges) -> Grads:
        """Compute the layer again, this time op by op, and differentiate that."""
        recording = modes.grad_enabled
        with enable_grad():
            # A view of each, so that a tensor that was passed twice gets each share only once.
            inputs = [None if tensor is None else tensor.view_as(tensor) for tensor in inputs]
            results = self.kernel.formula(*inputs)
        targets = [tensor for tensor, edge in zip(inputs, wanted) if edge]
        found = iter(targets and autograd.grad(results, targets, grads, create_graph=recording))
        return [next(found) if edge else None for edge in wanted]
