"""Every released name still imports from where it was, and takes the arguments that it took."""

import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import minigrad as torch
from minigrad import _moved
from tests.released.make_fixtures import parameters

NAMES = json.loads(Path(__file__).with_name("names.json").read_text(encoding="utf-8"))
ROOT = Path(__file__).parents[2]


def broken_calls(old, new):
    """How a call that fitted the old parameters could fail to fit the new ones."""
    now = {name: (place, rest) for place, (name, *rest) in enumerate(map(str.split, new))}
    open_ended = any("VAR_" in parameter for parameter in new)
    for place, (name, kind, *default) in enumerate(map(str.split, old)):
        if name not in now:
            if not open_ended:
                yield f"{name} is gone"
        elif "POSITIONAL" in kind and (now[name][0] != place or "KEYWORD_ONLY" in now[name][1]):
            yield f"{name} has moved"
        elif default and "=" not in now[name][1]:
            yield f"{name} has lost its default"
    before = {parameter.split()[0] for parameter in old}
    for name, (_, rest) in now.items():
        if name not in before and "=" not in rest and not rest[0].startswith("VAR_"):
            yield f"{name} is new and has no default"


@pytest.mark.parametrize("path", NAMES)
def test_a_released_module_has_its_names_and_their_arguments(path):
    module, star = importlib.import_module(path), {}
    exec(f"from {path} import *", star)
    assert set(NAMES[path]) <= set(star)
    for name, old in NAMES[path].items():
        new = parameters(getattr(module, name))
        if old is not None:
            assert list(broken_calls(old, new)) == [], name


def test_the_comparison_of_arguments_notices_a_break():
    old = parameters(lambda a, b=1: None)
    assert not list(broken_calls(old, parameters(lambda a, b=1, *, c=2: None)))
    for changed in lambda a: 0, lambda a, b: 0, lambda a, c=1, b=1: 0, lambda a, b=1, *, c: 0:
        assert list(broken_calls(old, parameters(changed)))


def test_old_paths_are_attributes_in_a_new_process():
    program = (
        "import minigrad as m; "
        "print(m.core.layout.broadcast((2, 1), (3,)), m.ops.calculus.exp is m.exp, "
        "m.nn.layers.Linear is m.nn.Linear, m.creation.ones is m.ones)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, cwd=ROOT)
    assert printed.split() == ["(2,", "3)", "True", "True", "True"]


def test_an_op_written_by_the_released_recipe_works():
    from minigrad.core.elementwise import Elementwise

    from minigrad.core.apply import apply
    from minigrad.core.backward import BackwardPass
    from minigrad.core.views import edge_to

    class Expm1(Elementwise):
        gives_float, plain_rules = True, True

        def forward(self, input):
            return self.xp.expm1(input)

        def d_input(self, grad, result):
            return grad * (result + 1)

    x, other = torch.zeros(2, requires_grad=True), torch.zeros(2, requires_grad=True)
    y = (apply(Expm1, x) + other).sum()
    BackwardPass(False, False, targets=[edge_to(x)]).run([edge_to(y)], [torch.tensor(2.0)])
    assert (x.grad.tolist(), other.grad) == ([2, 2], None)
    assert apply(Expm1, torch.tensor([0])).dtype is torch.float32


def test_functions_whose_arguments_changed_meaning_keep_the_old_one():
    from minigrad.core.shortcuts import backward_on_arrays

    from minigrad.ops import copying, layers, windows

    grid, one = torch.arange(4.0).view(2, 2), (1, 1)
    assert (copying.order_of(grid), copying.order_of(grid.T)) == (None, [1, 0])
    assert layers.embedding(grid, torch.tensor([1])).tolist() == [[2, 3]]
    assert layers.normalize(grid, 1, 0.0).tolist() == [[-1, 1], [-1, 1]]
    assert windows.conv2d(grid[None, None], grid[None, None], None, one, (0, 0)).item() == 14
    assert windows.max_pool2d(grid[None, None], (2, 2), one, (0, 0)).item() == 3
    node = (grid.requires_grad_() * 3).grad_fn
    assert backward_on_arrays(node, torch.ones(2, 2), node.edges)[0].tolist() == [[3, 3], [3, 3]]


def test_the_project_itself_uses_no_old_path():
    gone = [old for old in [*_moved.RENAMED, *_moved.SCATTERED] if not _exists(old)]
    pattern = re.compile(rf"minigrad[./]({'|'.join(map(re.escape, gone))})\b(?!\()")
    folders = "minigrad", "tutorials", "docs", "benchmarks"
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*")):
        if path.suffix in (".py", ".md", ".ipynb") and path.stem not in ("public-api", "_moved"):
            assert not pattern.search(path.read_text(encoding="utf-8")), path


def _exists(old):
    path = ROOT / "minigrad" / old.replace(".", "/")
    return path.with_suffix(".py").exists() or (path / "__init__.py").exists()
