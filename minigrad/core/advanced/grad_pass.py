"""The pass behind `autograd.grad`."""

from collections.abc import Sequence

from minigrad.core.advanced.hooks import run_tensor_hooks
from minigrad.core.backward import BackwardPass
from minigrad.core.graph import Edge, Edges, Grads, Node
from minigrad.core.leaves import accumulate
from minigrad.core.state import Tensor, as_tensor


class GradPass(BackwardPass):
    """The targets' gradients are handed back in `found`, not added to `.grad`."""

    def __init__(
        self, retain_graph: bool | None, create_graph: bool, targets: Sequence[Edge]
    ) -> None:
        super().__init__(retain_graph, create_graph, targets)
        self.found: dict[Node, Grads] = {x.node: [None] * x.node.n_outputs for x in targets}

    def run_node(self, node: Node, grads: list[Tensor | None], wanted: Edges) -> None:
        if node in self.found:
            grads[:] = map(as_tensor, grads)
            self.found[node] = grads  # the hooks of its tensors are about to change this list
        if any(wanted):
            super().run_node(node, grads, wanted)
        elif node.hooks is not None:
            run_tensor_hooks(node, grads, accumulate)
