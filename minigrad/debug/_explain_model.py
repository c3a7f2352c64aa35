"""A row for each parameter of a model: its gradient, whether a step updates it, and why not."""

import html
from typing import Any

import numpy as np

from minigrad._tensor import Tensor
from minigrad.core.advanced.quoting import DIAGNOSE
from minigrad.debug._explanation import FLAT, SPOILED, UNUSED, Explanation, all_zeros, cut_seen
from minigrad.nn import Module, Parameter
from minigrad.optim.optimizer import Group, Optimizer
from minigrad.viz.arrays import is_finite
from minigrad.viz.reading import counted
from minigrad.viz.variables import Home, held_by

_HEADINGS = ("parameter", "gradient", "updated", "why not")
_REASONS = {
    "spoiled": f"the parameter itself holds NaN or an infinity. {SPOILED}",
    "frozen": "`requires_grad` is False. `requires_grad_()` thaws it.",
    "not a leaf": "this attribute was computed, so it gets no `.grad`. If it is meant as a "
    "parameter, convert first and wrap last: `nn.Parameter(values.to(...))`.",
    "in a plain list": "`parameters()` skips it. Use `nn.ModuleList` or `nn.ParameterList`.",
    "in a plain dict": "`parameters()` skips it. Use `nn.ModuleDict` or `nn.ParameterDict`.",
    "not registered": "`parameters()` lists only what is an `nn.Parameter`.",
    "not in the optimizer": "it updates only the very tensors that it was given. Make it after "
    "the last change to the model.",
    "never recorded": f"it is not frozen, and no graph has ever led to it. {UNUSED} {DIAGNOSE}",
    "no gradient now": "no parameter has one, as before `backward()` and after `zero_grad()`. If "
    f"you are asking between those two, backward never reached this model. {DIAGNOSE}",
    "backward missed it": "it has been used with recording on, and other parameters have a "
    f"gradient. Either this loss does not use it, or the graph is cut on the way. {DIAGNOSE}",
    "zero derivative": f"the graph is not cut, but only zeros arrived: {FLAT} {DIAGNOSE}",
    "zero gradient": "it was zeroed, or adds up to zero. Only momentum or decay can move it.",
    "not finite": f"a step would spoil the parameter for good. {DIAGNOSE}",
    "lr is 0": "the learning rate of its group is zero at present.",
}


class _Table(Explanation):
    """Rows in columns, and then a paragraph for each reason that they give."""

    rows: list[tuple[str, ...]]
    notes: Explanation

    def __repr__(self) -> str:
        columns = self.split("\n")[: len(self.rows) + 1]
        return "\n".join([*columns, "", repr(self.notes)] if self.notes else columns)

    __str__ = __repr__

    def _repr_html_(self) -> str:
        def row(cells: tuple[str, ...], tag: str) -> str:
            inside = [f'<{tag} style="text-align:left">{html.escape(x)}</{tag}>' for x in cells]
            return f"<tr>{''.join(inside)}</tr>"

        body = "".join(row(cells, "td") for cells in self.rows)
        table = f"<table><thead>{row(_HEADINGS, 'th')}</thead><tbody>{body}</tbody></table>"
        return table + (self.notes._repr_html_() if self.notes else "")


def explain_model(model: Module, optimizer: Optimizer | None = None) -> Explanation:
    found: dict[int, tuple[Tensor, Home]]
    found = {id(x): (x, Home(name, registered=True)) for name, x in model.named_parameters()}
    for tensor, home in held_by(model, Home("", registered=True), set()):
        if _may_be_meant_to_learn(tensor, found):
            found.setdefault(id(tensor), (tensor, home._replace(name=home.name.lstrip("."))))
    if not found:
        return Explanation(f"This {type(model).__name__} has no parameters.")
    param_groups = [] if optimizer is None else optimizer.param_groups
    groups = {id(param): group for group in param_groups for param in group["params"]}
    any_grad = any(tensor._grad is not None for tensor, _ in found.values())

    rows: list[tuple[str, ...]] = []
    notes: dict[str, None] = {}
    for tensor, home in found.values():
        group = groups.get(id(tensor))
        reason = _why_not(tensor, home, group, optimizer is not None, any_grad)
        moves = group is not None and group.get("lr") != 0 and tensor._grad is not None
        updated = "no"
        if reason is None or (reason == "not finite" and (moves or optimizer is None)):
            updated = "can be" if optimizer is None else "yes"
        elif moves and reason != "spoiled" and group and _moves_anyway(tensor, group, optimizer):
            updated = "yes"
        rows.append((home.name, _size(tensor._grad), updated, reason or ""))
        if reason in ("never recorded", "backward missed it") and (cut := cut_seen(tensor)):
            notes[f"A graph was cut by {cut}."] = None
        elif reason:
            notes[f"{reason.capitalize()}: {_REASONS[reason]}"] = None
    if strangers := len(groups.keys() - found.keys()):
        notes[f"The optimizer also has {counted(strangers, 'tensor')} from elsewhere."] = None
    if optimizer is None:
        notes["Whether an optimizer has them shows in `explain(model, optimizer)`."] = None
    return _table(rows, list(notes))


def _may_be_meant_to_learn(tensor: Tensor, known: dict[int, Any]) -> bool:
    """A module may also keep a result, such as a hidden state. That leads to its parameters."""
    if tensor._edge is None:
        return tensor._requires_grad
    node = tensor._edge.node
    while len(inputs := [edge.node for edge in node.edges if edge]) == 1:
        node = inputs[0]
    source = None if inputs else getattr(node, "variable", None)
    return isinstance(source, Parameter) and id(source) not in known


def _why_not(
    tensor: Tensor, home: Home, group: Group | None, has_optimizer: bool, any_grad: bool
) -> str | None:
    if tensor.is_floating_point() and not is_finite(tensor._array):
        return "spoiled"
    if not tensor._requires_grad:
        return "frozen"
    if tensor._edge is not None:
        return "not a leaf"
    if group is None and not home.registered:
        return f"in a plain {home.container}" if home.container else "not registered"
    if group is None and has_optimizer:
        return "not in the optimizer"
    if tensor._grad is None:
        if tensor._accumulator is None:
            return "never recorded"
        return "backward missed it" if any_grad else "no gradient now"
    if not is_finite(tensor._grad._array):
        return "not finite"
    return all_zeros(tensor._grad) or ("lr is 0" if group and group.get("lr") == 0 else None)


def _moves_anyway(tensor: Tensor, group: Group, optimizer: Optimizer | None) -> bool:
    """A step goes by `.grad` alone, even if it is left over, and adds momentum and decay to it."""
    state = optimizer.state.get(tensor, {}) if optimizer else {}
    pushes = [tensor._grad, state.get("momentum_buffer"), state.get("exp_avg")]
    pushes.append(tensor if group.get("weight_decay") else None)
    return any(push is not None and push._host().any() for push in pushes)


def _size(grad: Tensor | None) -> str:
    if grad is None:
        return "None"
    values = grad._host().astype(np.float64)
    if not np.isfinite(values).all():
        return "NaN" if np.isnan(values).any() else "infinite"
    return f"norm {np.linalg.norm(values.ravel()):.3g}" if values.any() else "all zeros"


def _table(rows: list[tuple[str, ...]], notes: list[str]) -> _Table:
    widths = [max(map(len, column)) for column in zip(_HEADINGS, *rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in [_HEADINGS, *rows]]
    table = _Table("\n".join([*lines, *notes]))
    table.rows, table.notes = rows, Explanation("\n".join(notes))
    return table
