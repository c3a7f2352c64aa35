"""Execute the notebooks, solutions and all, several at once and with a time limit on each cell."""

import json
import os
import re
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import event_priority, get_plugin_logger
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs_jupyter.convert import nb2html
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError
from solutions import solved

SECONDS_PER_CELL = 120
STARTS = 5  # how often a kernel is started before the build gives up
ARGUMENTS = [
    "--HistoryManager.enabled=False",
    "--InlineBackend.figure_formats=retina",
    "--IPKernelApp.log_level=ERROR",
]
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",  # a core for each notebook
    "PYTHONWARNINGS": "error:show_source found no line",
}

log = get_plugin_logger("notebooks")
_runs: dict[str, Future[str]] = {}  # a notebook's URI: its HTML
_parse: Callable[..., nbformat.NotebookNode] = nbformat.reads  # which has no annotations


def on_nav(nav: Navigation, config: MkDocsConfig, files: Files) -> None:
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
    for file in files.documentation_pages():
        if file.src_uri.endswith(".ipynb") and file.abs_src_path:
            _runs[file.src_uri] = pool.submit(_html, Path(file.abs_src_path))
    pool.shutdown(wait=False)


def _html(path: Path) -> str:
    notebook = _parse(json.dumps(solved(json.loads(path.read_bytes()))), as_version=4)
    with tempfile.TemporaryDirectory() as scratch:
        # An empty IPYTHONDIR keeps the builder's own startup files and settings out of the pages.
        _execute(notebook, cwd=path.parent, env=os.environ | ENVIRONMENT | {"IPYTHONDIR": scratch})
        executed = Path(scratch, path.name)
        executed.write_text(json.dumps(notebook), encoding="utf-8")
        return str(nb2html(str(executed)))


def _execute(notebook: nbformat.NotebookNode, **process: Any) -> None:
    """Run the cells in a new kernel, which is started again if it dies before the first of them.

    Jupyter picks five free ports, lets go of them, and only then starts the kernel that is to
    listen there. Whatever opens a socket in between, such as another kernel, may be given one.
    """
    for starts_left in reversed(range(STARTS)):
        # With no folder of kernels to look in, "python3" is the Python that runs this build.
        manager = AsyncKernelManager(
            kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
        )
        client = NotebookClient(
            notebook, km=manager, timeout=SECONDS_PER_CELL, extra_arguments=ARGUMENTS
        )
        with ExitStack() as stack:
            try:
                stack.enter_context(client.setup_kernel(cleanup_kc=True, **process))
            except RuntimeError:
                if not starts_left:
                    raise
                log.info("A kernel failed to start. Starting another.")
            else:
                client.execute()
                return


@event_priority(-100)  # after the plugin, whose own `render` would run the notebook again
def on_pre_page(page: Page, config: MkDocsConfig, files: Files) -> None:
    def render(config: MkDocsConfig, files: Files) -> None:
        try:
            page.content = _runs.pop(page.file.src_uri).result()
        except (CellExecutionError, CellTimeoutError, RuntimeError, ValueError) as error:
            uncoloured = re.sub(r"\x1b\[[\d;]*m", "", str(error))
            raise PluginError(f"{page.file.src_uri}: {uncoloured}") from None

    if page.file.src_uri in _runs:
        page.render = render  # type: ignore[method-assign]


def on_shutdown() -> None:
    while _runs:
        _runs.popitem()[1].cancel()


def on_build_error(error: Exception) -> None:
    on_shutdown()
