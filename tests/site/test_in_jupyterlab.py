"""The notebooks as a learner meets them: in the JupyterLab that `make lab` starts."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from tests.notebooks import ROOT

CURRENT = ".jp-NotebookPanel:not(.lm-mod-hidden)"


@pytest.fixture(scope="module")
def lab_url(tmp_path_factory):
    """The address that the Makefile's command prints, run in a copy with settings of its own."""
    folder = tmp_path_factory.mktemp("lab")
    for name in ("docs", "tutorials"):
        shutil.copytree(ROOT / name, folder / name)
    arguments = re.search(r"python (-m jupyterlab .*)", (ROOT / "Makefile").read_text())[1]
    homes = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    log = folder / "log.txt"
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, *shlex.split(arguments), *options],
            cwd=folder,
            env=os.environ | {name: str(folder / ".home") for name in homes},
            stderr=output,
        )
    try:
        while not (url := re.search(r"http://127\.0\.0\.1:\S+token=\w+\s", log.read_text())):
            assert server.poll() is None, log.read_text()
            time.sleep(0.1)
        yield url[0].strip()
    finally:
        server.terminate()
        server.wait()


@pytest.fixture
def lab(browser, lab_url):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(60_000)
    page.goto(lab_url + "&reset")
    expect(page.locator(f"{CURRENT} h1")).to_contain_text("Start here")
    yield page
    page.close()


def follow(lab, href):
    lab.locator(f'{CURRENT} a[href*="{href}"]').first.click()


def heading(lab, text):
    return lab.locator(CURRENT).get_by_role("heading", name=text)


def test_links_to_sections_arrive(lab):
    follow(lab, "error-clinic.ipynb")
    follow(lab, "#3.-The-gradient-is-None")
    expect(heading(lab, "3. The gradient is None")).to_be_in_viewport()
    follow(lab, "#Why-is-my-gradient-None")
    expect(heading(lab, "Why is my gradient None?")).to_be_in_viewport()


def test_an_answer_that_raises_is_shown_its_cell_and_line(lab):
    lab.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")
    lab.locator(f"{CURRENT} .jp-CodeCell .cm-content").click()
    lab.keyboard.press("ControlOrMeta+a")
    lab.keyboard.insert_text(
        "from minigrad.exercises import check\n"
        "def answer(x):\n"
        "    return x.exponent()\n"
        "check('06-silent-write', answer)"
    )
    lab.keyboard.press("Shift+Enter")
    output = lab.locator(f"{CURRENT} .jp-OutputArea")
    expect(output).to_contain_text("Cell In[1], line 3:  return x.exponent()")


def test_run_all_shows_no_solution_and_a_click_does(lab):
    follow(lab, "06-clone-detach-data.ipynb")
    expect(heading(lab, "6. Clone, detach")).to_be_visible()
    printed = lab.evaluate("""async () => {
        const panel = jupyterapp.shell.currentWidget;
        await panel.sessionContext.ready;
        await jupyterapp.commands.execute("notebook:run-all-cells");
        return JSON.stringify(panel.model.toJSON().cells.map(cell => cell.outputs));
    }""")
    assert "06-scale-gradient: not solved yet." in printed
    assert ": correct." not in printed
    solution = lab.locator(f"{CURRENT} .jp-MarkdownCell details", has_text="06-scale-gradient")
    expect(solution.locator("summary")).to_be_visible()
    expect(solution.locator("pre")).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("pre")).to_be_visible()
