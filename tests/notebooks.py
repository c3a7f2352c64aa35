"""Run a notebook's cells in a new Python process, in an empty folder, with no kernel to start."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from docs.hooks.solutions import solved

ROOT = Path(__file__).resolve().parents[1]
START = ROOT / "tutorials" / "00-start-here.ipynb"  # the one notebook with no page on the site
NOTEBOOKS = sorted(set(ROOT.glob("tutorials/*.ipynb")) - {START})


class Cell(NamedTuple):
    source: str
    tags: frozenset = frozenset()


def load(path):
    return json.loads(path.read_bytes())


def code_cells(notebook):
    """The cells that Run All runs."""
    return [
        Cell("".join(cell["source"]), frozenset(cell["metadata"].get("tags", [])))
        for cell in notebook["cells"]
        if cell["cell_type"] == "code"
    ]


def read(path):
    """The code cells of a notebook, and the code of its solutions."""
    return code_cells(solved(load(path)))


def run(cells):
    """What each cell printed, its result included. Fails if a cell raises or leaves a file."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, report = Path(scratch, "folder"), Path(scratch, "printed.json")
        folder.mkdir()
        settings = {"PYTHONPATH": str(ROOT), "MPLBACKEND": "agg", "IPYTHONDIR": scratch}
        settings["PYTHONWARNINGS"] = "error:show_source found no line"
        process = subprocess.run(
            [sys.executable, "-X", "utf8", "-m", "tests.notebooks", str(report)],
            input=json.dumps([cell.source for cell in cells]),
            cwd=folder,
            env=os.environ | settings,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert process.returncode == 0, process.stderr
        assert not list(folder.iterdir()), "the notebook left files behind: use tempfile"
        return json.loads(report.read_text(encoding="utf-8"))


def _main(report):
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output
    from traitlets.config import Config

    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, colors="nocolor")
    shell.displayhook.write_output_prompt = lambda: None  # no "Out[3]:"
    printed = []
    for source in json.load(sys.stdin):
        with capture_output() as captured:
            result = shell.run_cell(source, store_history=True)
        if not result.success:
            sys.exit(f"This cell failed:\n\n{source}\n\n{captured.stderr}{captured.stdout}")
        shown = [output.data.get("text/plain", "") for output in captured.outputs]
        printed.append("\n".join([captured.stdout, *shown]).strip())
    Path(report).write_text(json.dumps(printed), encoding="utf-8")


if __name__ == "__main__":
    _main(sys.argv[1])
