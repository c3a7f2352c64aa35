"""Every name that the chapters use has an example in the reference, which pytest runs."""

import ast
import inspect

import minigrad as torch
from tests.notebooks import NOTEBOOKS, read

ROOTS = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional, "optim": torch.optim}
ROOTS |= {"viz": torch.viz, "debug": torch.debug, "func": torch.func}


def meaning(node):
    """What a dotted name stands for, or else the tensor's attribute of that name."""
    if isinstance(node, ast.Name):
        return ROOTS.get(node.id)
    if isinstance(node, ast.Attribute):
        owner = meaning(node.value)
        if inspect.ismodule(owner):
            return getattr(owner, node.attr, None)
        if getattr(node.value, "id", None) not in ("np", "math", "plt") and node.attr[0] != "_":
            return getattr(torch.Tensor, node.attr, None)


def used():
    for path in NOTEBOOKS:
        for cell in read(path):
            for node in ast.walk(ast.parse(cell.source)):
                found = meaning(node) if isinstance(node, ast.Attribute) else None
                if inspect.isfunction(found) or isinstance(found, type | property):
                    if node.attr != "jacobian_by_rows":  # only its source is shown
                        yield node.attr, found


def test_each_has_an_example():
    found = list(used())
    assert len({name for name, _ in found}) > 150
    assert sorted({name for name, obj in found if ">>>" not in (obj.__doc__ or "")}) == []
