"""The pass behind `autograd.grad`."""

from __future__ import annotations

from collections.abc import Sequence

from minigrad.core.backward import BackwardPass
from minigrad.core.graph import Edge, Edges, Grads, Node


class GradPass(BackwardPass):
    """The targets' gradients are handed back in `found`, not added to `.grad`."""

    def __init__(
        self, retain_graph: bool | None, create_graph: bool, targets: Sequence[Edge]
    ) -> None:
        super().__init__(retain_graph, create_graph, targets)
        self.found: dict[Node, Grads] = {
            edge.node: [None] * edge.node.n_outputs for edge in targets
        }

    def run_node(self, node: Node, grads: Grads, wanted: Edges) -> None:
        if node in self.found:
            self.found[node] = grads
        if any(edge is not None for edge in wanted):
            super().run_node(node, grads, wanted)
