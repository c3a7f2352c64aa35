"""What is public, and that every public module can be reached."""

import importlib
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import minigrad

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "public-api.md").read_text(encoding="utf-8")
LISTED = set(
    re.findall(r"`(minigrad[\w.]*)`", PAGE.partition("## Public modules")[2].split("##")[0])
)
PATHS = [module.name for module in pkgutil.walk_packages(minigrad.__path__, "minigrad.")]
MODULES = [minigrad, *[importlib.import_module(path) for path in PATHS]]
INDEXES = {"minigrad.ops", "minigrad.nn.modules"}  # their lists are part of their parents'


def test_just_the_listed_modules_have_an_all():
    assert {module.__name__ for module in MODULES if "__all__" in vars(module)} == LISTED | INDEXES


def test_every_public_module_is_an_attribute_after_a_bare_import():
    program = f"import minigrad; print(*[module.__name__ for module in ({', '.join(LISTED)})])"
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, cwd=ROOT)
    assert set(printed.split()) == LISTED


def test_no_module_is_hidden_by_a_function_of_its_name():
    for module in MODULES[1:]:
        package, _, name = module.__name__.rpartition(".")
        assert getattr(sys.modules[package], name) is module


def test_importing_loads_nothing_that_is_not_needed_yet():
    program = "import sys, minigrad; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "minigrad.core.backward" in loaded
    assert not loaded & {"cupy", "torch", "numpy.random", "minigrad.nn", "minigrad.viz"}
