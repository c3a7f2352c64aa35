"""What a build that knows its own address puts into the notebooks that it offers."""

from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell

from tests.notebooks import Cell, code_cells, load, run
from tests.site.building import build, copy_project, only_notebook

WHEEL = "https://example.org/course/downloads/minigrad_course-"
AS_IN_COLAB = """
import sys
sys.modules["google.colab"] = sys
get_ipython().register_magic_function(lambda line: print("pip", line), magic_name="pip")
"""


def test_links_lead_to_the_site_and_one_cell_installs_in_colab(tmp_path, monkeypatch):
    monkeypatch.setenv("SITE_URL", "https://example.org/course/")
    copy_project(tmp_path)
    only_notebook(tmp_path, new_markdown_cell("[GPU](../docs/gpu.md)"), new_code_cell("1"))
    result = build(tmp_path, only="trial,getting-started")
    assert result.returncode == 0, result.stdout

    site = tmp_path / "site"
    page = BeautifulSoup((site / "getting-started" / "index.html").read_bytes(), "html.parser")
    assert page.find(id="in-colab").find_next("pre").get_text().startswith(f"%pip install {WHEEL}")
    notebook = load(site / "tutorials" / "trial" / "trial.ipynb")
    assert notebook["cells"][2]["source"] == ["[GPU](https://example.org/course/gpu/)"]
    install = code_cells(notebook)[0]
    elsewhere, _, in_colab = run([install, Cell(AS_IN_COLAB), install])
    assert elsewhere == ""
    assert in_colab.startswith(f"pip install {WHEEL}")
