"""The picture of a graph: which boxes there are, and what each one says."""

from collections import Counter

from minigrad.core import Node, Storage, Tensor, is_tracked
from minigrad.core.leaves import AccumulateGrad
from minigrad.viz.diagram import Box, Link, Row, as_text, draw, plan
from minigrad.viz.notes import notes_on
from minigrad.viz.picture import Picture
from minigrad.viz.reading import counted, edge_of, reachable, short, unwrapped, values, with_names

_MOST_OPS, _MOST_TENSORS, _MOST_ROWS = 20, 12, 4


def graph(*tensors: Tensor, **named: Tensor) -> Picture:
    """Draw the graph behind some tensors. Keywords give tensors their names.

    Outputs are at the top, and arrows lead the way that gradients go, down to the leaves. Each
    node lists what it saved, with the version (`v0`), and says if that was since freed or
    overwritten. A named tensor without a history is dashed. If it shows the memory of a tensor
    in the graph, as the result of `detach()` does, the line between the two is marked "cut".

    >>> x = torch.tensor([1.0, 2.0], requires_grad=True)
    >>> torch.viz.graph(y=x.sin().sum(), x=x)
    #1 SumBackward0 -> #2
         y = 1.751
    #2 SinBackward0 -> #3
         saved input=x (v0)
    #3 AccumulateGrad
         x = [1, 2]
         .grad = None
    """
    survey = Survey(with_names(tensors, named))
    boxes, links = survey.boxes, survey.links
    drawing = draw(boxes, links, *plan([boxes], links))
    return Picture("The autograd graph", as_text(boxes, links), drawing)


class Survey:
    """The boxes and links for a graph. Of a large one it takes the newest ops and some leaves."""

    def __init__(self, tensors: list[tuple[str, Tensor]]) -> None:
        self.names: dict[int, str] = {}
        for name, tensor in tensors:
            known = self.names.get(id(tensor))
            self.names[id(tensor)] = name if known is None else short(f"{known} = {name}")
        self.tensors = list({id(tensor): tensor for _, tensor in tensors}.values())
        self.edges = {id(tensor): edge_of(tensor) for tensor in self.tensors}
        self.results: dict[Node, list[Tensor]] = {}  # the named tensors that each node made
        for tensor in self.tensors:
            if edge := self.edges[id(tensor)]:
                self.results.setdefault(edge.node, []).append(tensor)

        self.boxes: list[Box] = []
        self.links: list[Link] = []
        self.index: dict[Node, int] = {}  # of the box of each node that is shown
        self.homes: dict[int, int] = {}  # of the box in which a tensor is shown, by its id
        self.grad_rows: dict[int, tuple[int, int]] = {}  # the box and row of a tensor's `.grad`

        nodes = reachable(self.edges.values())
        for node in self._choose(nodes):
            self._add_node(node)
        outside = [tensor for tensor in self.tensors if self.edges[id(tensor)] is None]
        for tensor in outside[:_MOST_TENSORS]:
            self._add_constant(tensor)
        self.rest = len(self.boxes)  # the box that stands for everything else, if there is any
        self._add_rest(len(nodes) - len(self.index))
        self._add_edges(nodes)
        self._add_cuts()

    def name_of(self, tensor: Tensor) -> str:
        return self.names.get(id(tensor), "leaf")

    def label_of(self, node: Node, output: int) -> str:
        """What to call a node's output in a sentence: by its tensor's name, if it has one."""
        if isinstance(node, AccumulateGrad):
            return self.names.get(id(node.variable), "a leaf")
        for tensor in self.results.get(node, []):
            if (edge := self.edges[id(tensor)]) and edge.output == output:
                return self.name_of(tensor)
        label = short(node.label)
        return label if node.n_outputs == 1 else f"output {output} of {label}"

    def box_of(self, node: Node) -> int:
        return self.index.get(node, self.rest)

    def _choose(self, nodes: list[Node]) -> list[Node]:
        # Whatever uses a node is newer than it. So no path leaves the newest ops and comes back.
        ops = [node for node in nodes if not isinstance(node, AccumulateGrad)]
        ops = sorted(ops, key=lambda node: -node.priority)[:_MOST_OPS]
        edges = [*self.edges.values(), *(edge for node in ops for edge in node.edges)]
        leaves = [edge.node for edge in edges if edge and isinstance(edge.node, AccumulateGrad)]
        return [*ops, *list(dict.fromkeys(leaves))[:_MOST_TENSORS]]

    def _add_node(self, node: Node) -> None:
        self.index[node] = len(self.boxes)
        title = Row(short(node.label, 48), "title")
        rows: list[Row] = []
        if isinstance(node, AccumulateGrad):
            rows.append(title)
            self._add_tensor(rows, node.variable, leaf=True)
        else:
            for tensor in self.results.get(node, [])[:_MOST_TENSORS]:
                self._add_tensor(rows, tensor, leaf=False)
            rows += [title, *notes_on(node, self.names)]
        self.boxes.append(Box(rows))

    def _add_tensor(self, rows: list[Row], tensor: Tensor, leaf: bool) -> None:
        self.homes[id(tensor)] = len(self.boxes)
        rows.append(Row(f"{self.name_of(tensor)} = {values(tensor)}", "leaf" if leaf else "result"))
        if tensor.is_cuda:
            rows.append(Row(f"on {tensor.device}", rows[-1].kind))
        if leaf or tensor._retains_grad:
            self.grad_rows[id(tensor)] = len(self.boxes), len(rows)
            rows.append(Row(f".grad = {values(tensor._grad)}", rows[-1].kind))

    def _add_constant(self, tensor: Tensor) -> None:
        self.homes[id(tensor)] = len(self.boxes)
        why = "a view with no history" if is_tracked(tensor) else "requires_grad=False"
        rows = [Row(f"{self.name_of(tensor)} = {values(tensor)}", "constant", bold=True), Row(why)]
        self.boxes.append(Box(rows, in_graph=False))

    def _add_rest(self, count: int) -> None:
        missing = [self.name_of(t) for t in self.tensors if id(t) not in self.homes]
        rows = [Row(counted(count, "more node"))] if count else []
        if missing:
            more = f" and {len(missing) - 3:,} more" if len(missing) > 3 else ""
            rows.append(Row(f"the named {', '.join(missing[:3])}{more}"))
        if rows:
            self.boxes.append(Box([Row("Left out", "title"), *rows], in_graph=False))

    def _add_edges(self, nodes: list[Node]) -> None:
        steps = [(node, edge.node) for node in nodes for edge in node.edges if edge]
        pairs = Counter((self.box_of(start), self.box_of(end)) for start, end in steps)
        for (start, end), count in pairs.items():
            if self.rest in (start, end):
                count = 0 if start == end else 1
            elif count > _MOST_ROWS:
                self.boxes[start].rows.append(Row(f"{count:,} edges drawn as one"))
                count = 1
            self.links += [Link(start, end)] * count

    def _add_cuts(self) -> None:
        """Show the inputs that have no edge, and the memory that is shared with no edge."""
        shown = [t for t in self.tensors if id(t) in self.homes]
        leaves = [node.variable for node in self.index if isinstance(node, AccumulateGrad)]
        tracked = [t for t in shown if self.edges[id(t)]] + leaves
        tracked.sort(key=lambda t: (t._view is not None, t._edge is None))  # likeliest source first

        def source_of(storage: Storage | None) -> Tensor | None:
            return next((t for t in tracked if storage is not None and t._storage is storage), None)

        cuts = [(self.homes[id(t)], source_of(t._storage)) for t in shown if t._edge is None]
        for node, box in self.index.items():
            inner = unwrapped(node)
            for tensor, storage in inner.constants[:_MOST_ROWS]:
                source = source_of(storage() if storage else None)
                if id(tensor()) in self.homes:
                    self._connect(Link(box, self.homes[id(tensor())], "constant"))
                elif source is not None:  # as in `x + y.detach()`
                    self.boxes.append(Box([Row("a constant", "constant", True)], in_graph=False))
                    self._connect(Link(box, len(self.boxes) - 1, "constant"))
                    cuts.append((len(self.boxes) - 1, source))
        for box, source in cuts:
            if source is not None and not self._leads(self.homes[id(source)], box, ("edge",)):
                self.boxes[box].rows.append(Row(f"shares {self.name_of(source)}'s memory"))
                self._connect(Link(box, self.homes[id(source)], "cut"))

    def _connect(self, link: Link) -> None:
        # After `y += y.detach()` a line would have to run upward. The words are left to say it.
        if not self._leads(link.end, link.start, ("edge", "constant", "cut")):
            self.links.append(link)

    def _leads(self, start: int, end: int, kinds: tuple[str, ...]) -> bool:
        reached = [start]
        for box in reached:
            ends = {link.end for link in self.links if link.start == box and link.kind in kinds}
            reached += ends.difference(reached)
        return end in reached
