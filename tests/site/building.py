"""Build the site, or a part of it, in a copy of the project."""

import os
import shutil
import subprocess
import sys

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from tests.notebooks import ROOT


def copy_project(folder):
    for name in ("docs", "minigrad", "tutorials"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("mkdocs.yml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


def build(folder, only=""):
    return subprocess.run(
        [sys.executable, "-m", "mkdocs", "build"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder), "MINIGRAD_ONLY": only},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def only_notebook(folder, *cells):
    for path in (folder / "tutorials").glob("*.ipynb"):
        path.unlink()
    notebook = new_notebook(cells=[new_markdown_cell("# Trial"), *cells])
    nbformat.write(notebook, folder / "tutorials" / "trial.ipynb")
