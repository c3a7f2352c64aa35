"""The backward pass as a slide show. It runs the real engine, but keeps the results to itself."""

from collections import defaultdict
from typing import Literal, NamedTuple

from minigrad.autograd._differentiate import roots_and_seeds
from minigrad.core import Edge, Edges, Grads, Node, Tensor
from minigrad.core.advanced.hooks import run_node_hooks, run_tensor_hooks
from minigrad.core.backward import BackwardPass, fit
from minigrad.core.leaves import AccumulateGrad
from minigrad.viz.diagram import Box, Link, Row, draw, plan
from minigrad.viz.graphs import Survey
from minigrad.viz.picture import Picture
from minigrad.viz.reading import counted, short, values, with_names
from minigrad.viz.slides import Slide, slide_show

_MOST_TERMS = 3  # of a sum, or of the gradients that one node sends, to spell out


def backward(loss: Tensor, /, gradient: Tensor | None = None, **named: Tensor) -> Picture:
    """Step through what `loss.backward(gradient)` would do. Keywords give tensors their names.

    The engine really runs, hooks included, but it frees nothing and changes no `.grad`. If the
    pass would raise, the last step shows where and why. Saved as `.svg`, this is its last step.

    >>> x = torch.tensor(3.0, requires_grad=True)
    >>> torch.viz.backward(x * x, x=x)
    1. Backward starts at output, with the gradient 1.
    2. MulBackward0 takes 1. It sends 3 to x, and 3 to x. At x, the sum is now 6.
    3. AccumulateGrad takes 6. x.grad was None, and becomes 6.
    """
    tensors = with_names([loss], named)
    roots, (seed,) = roots_and_seeds(loss, [gradient])
    rehearsal = _Rehearsal(Survey(tensors))
    start = rehearsal.survey.name_of(loss)
    rehearsal.say(f"Backward starts at {start}, with the gradient {values(seed)}.")
    failure = ""
    try:
        rehearsal.run(roots, [seed.detach().clone()])  # a hook may write to it
    except Exception as error:  # whatever the real pass would raise is what there is to see
        failure = f"{type(error).__name__}: {error}"
        rehearsal.fail()
    rehearsal.end_step()
    return _Stepper(rehearsal.steps, failure)


class _Step(NamedTuple):
    caption: str
    boxes: list[Box]
    links: list[Link]


class _Rehearsal(BackwardPass):
    """A backward pass that notes what happens, and adds to stand-ins for `.grad`."""

    def __init__(self, survey: Survey) -> None:
        super().__init__(retain_graph=True, create_graph=False)
        self.survey = survey
        self.steps: list[_Step] = []
        self.sentences: list[str] = []  # of the step in progress
        self.running: Node | None = None
        self.sent: list[tuple[Edge, str]] = []  # by that node: where to, and what
        self.unseen = 0  # how many nodes that are left out have run in this step
        self.boxes = [box._replace(rows=list(box.rows)) for box in survey.boxes]
        self.used: dict[tuple[int, int], Literal["active", "travelled"]] = {}  # links, by when
        self.terms: dict[Node, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.sums: dict[tuple[Node, int], Tensor | None] = {}  # of those terms, by output
        self.grads: dict[int, Tensor] = {}  # what `.grad` would now be, by the tensor's id

    def run_node(self, node: Node, grads: list[Tensor | None], wanted: Edges) -> None:
        self.begin_step(node, grads)
        before = list(grads)
        run_tensor_hooks(node, grads, self.deposit)
        for old, new in zip(before, grads, strict=True):
            if new is not old and not self.unseen:  # before what `retain_grad` made of it
                self.sentences.insert(1, f"A hook turns {values(old)} into {values(new)}.")
        if isinstance(node, AccumulateGrad):  # its own hooks might take a step
            node.backward([None], wanted)  # raises if the leaf is one no more
            if grads[0] is not None and node.variable._requires_grad:
                self.deposit(node.variable, grads[0])
            return
        for edge, grad in zip(wanted, run_node_hooks(node, grads, wanted, fit), strict=True):
            if edge is not None:
                self.send(edge, grad)
        if told := self.sent[:_MOST_TERMS]:
            clauses = [clause for _, clause in told] + _more(len(self.sent))
            self.say(f"It sends {', and '.join(clauses)}.")
        for target, output in dict.fromkeys((edge.node, edge.output) for edge, _ in told):
            name = self.survey.label_of(target, output)
            if len(self.terms.get(target, {}).get(output, [])) > 1:
                self.say(f"At {name}, the sum is now {values(self.sums[target, output])}.")
            if self.waiting[target]:
                waiter = name if target.n_outputs == 1 else short(target.label)
                self.say(f"{waiter} waits for {counted(self.waiting[target], 'more gradient')}.")

    def send(self, edge: Edge, grad: Tensor | None) -> None:
        node, output = edge.node, edge.output
        term = None if grad is None else fit(grad, edge)
        super().send(edge, term)
        if node in self.survey.index:
            terms = self.terms[node][output]
            terms.append(values(term) if len(terms) < _MOST_TERMS else "")
            self.sums[node, output] = self.arrived[node][output]
        if self.running is not None:
            self.used[self.survey.box_of(self.running), self.survey.box_of(node)] = "active"
        if not self.unseen:
            clause = f"{values(term)} to {self.addressee(edge)}"
            if grad is not None and grad.shape != edge.shape:
                clause += f" ({values(grad)} summed over the broadcast)"
            self.sent.append((edge, clause))

    def addressee(self, edge: Edge) -> str:
        """Where `edge` leads, told apart from a namesake that this step has already mentioned."""
        name = self.survey.label_of(edge.node, edge.output)
        others = [other for other, _ in self.sent[:_MOST_TERMS] if other.node is not edge.node]
        if any(self.survey.label_of(other.node, other.output) == name for other in others):
            return f"another {name.removeprefix('a ')}"
        return name

    def deposit(self, tensor: Tensor, grad: Tensor) -> None:
        old = self.grads.get(id(tensor), tensor._grad)
        new = self.grads[id(tensor)] = grad if old is None else old + grad
        name = self.survey.names.get(id(tensor))
        what = f"{name}.grad" if name else "Its tensor's .grad"
        self.say(f"{what} was {values(old)}, and becomes {values(new)}.")
        if id(tensor) in self.survey.grad_rows:
            box, row = self.survey.grad_rows[id(tensor)]
            rows = self.boxes[box].rows
            rows[row] = rows[row]._replace(words=f".grad = {values(new)}", bold=True)

    def say(self, sentence: str) -> None:
        if not self.unseen:
            self.sentences.append(sentence)

    def begin_step(self, node: Node, grads: Grads) -> None:
        """Each node that is shown gets a step. A run of those that are left out shares one."""
        if node is self.running:
            return
        shown = node in self.survey.index
        if shown or not self.unseen:
            self.end_step()
        self.running, self.sent = node, []
        self.unseen += not shown
        if shown:
            taken = [*map(values, grads[:_MOST_TERMS]), *_more(len(grads))]
            self.say(f"{short(node.label)} takes {' and '.join(taken)}.")

    def fail(self) -> None:
        if self.running is not None:
            box = self.survey.box_of(self.running)
            self.boxes[box].rows.append(Row("backward raises here", "alarm"))
        self.sentences.append("It cannot go on: backward raises here.")

    def end_step(self) -> None:
        if self.unseen:
            nodes = counted(self.unseen, "node")
            self.sentences.insert(0, f"Backward runs {nodes} not drawn here.")
        boxes = [Box(list(box.rows), box.in_graph) for box in self.boxes]
        for node in self.terms:
            n = self.survey.index[node]
            boxes[n] = Box(self.arrivals(node) + boxes[n].rows)
        if self.running is not None:
            n = self.survey.box_of(self.running)
            boxes[n] = boxes[n]._replace(active=True)
        links = [x._replace(kind=self.used.get(x[:2], x.kind)) for x in self.survey.links]
        self.steps.append(_Step(" ".join(self.sentences), boxes, links))
        self.used = dict.fromkeys(self.used, "travelled")
        self.sentences, self.unseen = [], 0

    def arrivals(self, node: Node) -> list[Row]:
        """The gradients that have reached a node, set out as a sum."""
        lines = []
        for output, terms in sorted(self.terms[node].items())[:_MOST_TERMS]:
            label = "grad" if node.n_outputs == 1 else f"grad {output}:"
            if len(terms) > _MOST_TERMS:
                lines.append(f"{label} ({len(terms):,} terms)")
            else:
                lines += [f"{label} {terms[0]}", *(f"{'+':>{len(label)}} {t}" for t in terms[1:])]
            if len(terms) > 1:
                lines.append(f"{'=':>{len(label)}} {values(self.sums[node, output])}")
        return [Row(line, "gradient") for line in lines + _more(len(self.terms[node]))]


def _more(count: int) -> list[str]:
    return [f"{count - _MOST_TERMS:,} more"] if count > _MOST_TERMS else []


class _Stepper(Picture):
    def __init__(self, steps: list[_Step], failure: str) -> None:
        sizes, places = plan([step.boxes for step in steps], steps[0].links)
        drawings = [draw(step.boxes, step.links, sizes, places) for step in steps]
        text = "\n".join(f"{n}. {step.caption}" for n, step in enumerate(steps, start=1))
        super().__init__("The backward pass", f"{text}\n{failure}".strip(), drawings[-1])
        self._failure = failure
        self._slides = []
        for step, drawing in zip(steps, drawings, strict=True):
            active = next((n for n, box in enumerate(step.boxes) if box.active), 0)
            (x, y), (width, height) = places.corners[active], sizes[active]
            self._slides.append(Slide(step.caption, drawing, (x + width / 2, y + height / 2)))

    def _drawn(self) -> str:
        return slide_show(self._title, self._slides, self._failure)
