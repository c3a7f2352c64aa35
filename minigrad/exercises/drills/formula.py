"""Say which function a call of `backward` differentiates, as a learner would write it on paper."""

import math
import re

from minigrad.autograd import grad
from minigrad.exercises.drills.running import believers_scope, run

_POWERS = "", "{}", "{}²", "{}³"
_NO_POLYNOMIAL = re.compile(r"\.data|relu|clamp|abs|maximum|where")


def formula(lines: list[str], number: int) -> str:
    """The polynomial that the graph holds, in the leaf whose gradient is printed, or nothing.

    Whatever is cut from the graph shows as its number: `x * x.detach()` at 3 is `3x`.
    """
    call = re.search(r"([^;]+)\.backward\(", lines[number])
    printed = re.search(r"(\w+)\.grad", lines[-1])
    if not (call and printed) or lines[number][0] == " " or _NO_POLYNOMIAL.search("".join(lines)):
        return ""
    scope = believers_scope()
    if run(
        "\n".join([*lines[:number], f"_leaf, _loss = {printed[1]}, {call[1]}"]), scope
    ).failed_at:
        return ""
    x, term = scope["_leaf"], scope["_loss"]
    if not (x.is_leaf and x.requires_grad and x.ndim == 0) or x._version:
        return ""
    coefficients = [0.0] * len(_POWERS)
    for order in range(len(_POWERS)):  # Taylor's series about x, multiplied out
        for power in range(order + 1):
            share = math.comb(order, power) * (-x.item()) ** (order - power)
            coefficients[power] += term.item() / math.factorial(order) * share
        try:
            (term,) = grad(term, x, create_graph=True)
        except RuntimeError:  # the term no longer depends on x
            return _written(coefficients, printed[1]) if order else ""
    return ""


def _written(coefficients: list[float], name: str) -> str:
    terms = [
        ("" if value == 1 and power else f"{value:g}") + power.format(name)
        for value, power in zip((round(value, 3) for value in coefficients), _POWERS, strict=True)
        if value
    ]
    return " + ".join(reversed(terms)).replace("+ -", "- ")
