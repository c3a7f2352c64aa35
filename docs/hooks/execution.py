"""Have mkdocs-jupyter execute several notebooks at once, with a time limit on each cell."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mkdocs.exceptions import PluginError
from mkdocs.plugins import event_priority
from mkdocs_jupyter.convert import nb2html
from nbclient.exceptions import CellExecutionError, CellTimeoutError

_runs = {}  # a notebook's URI: the future of its HTML


def on_config(config):
    # jupyter_nbconvert_config.json has the time limit, for which the plugin has no option.
    os.environ["JUPYTER_CONFIG_PATH"] = str(Path(__file__).resolve().parent)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # a core for each notebook
    os.environ["PYTHONWARNINGS"] = "error:show_source found no line"  # the kernels inherit it


def on_nav(nav, config, files):
    settings = config.plugins["mkdocs-jupyter"].config
    options = {name: settings[name] for name in ("execute", "allow_errors", "kernel_name")}
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
    for file in files.documentation_pages():
        if file.src_uri.endswith(".ipynb"):
            _runs[file.src_uri] = pool.submit(nb2html, file.abs_src_path, **options)
    pool.shutdown(wait=False)


@event_priority(-100)  # after the plugin, whose own `render` would run the notebook again
def on_pre_page(page, config, files):
    def render(config, files):
        try:
            page.content = _runs.pop(page.file.src_uri).result()
        except (CellExecutionError, CellTimeoutError) as error:
            uncoloured = re.sub(r"\x1b\[[\d;]*m", "", str(error))
            raise PluginError(f"{page.file.src_uri}: {uncoloured}") from None

    if page.file.src_uri in _runs:
        page.render = render


def on_shutdown():
    while _runs:
        _runs.popitem()[1].cancel()


def on_build_error(error):
    on_shutdown()
