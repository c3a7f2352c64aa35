"""The build runs the notebooks in its own Python, and outlasts a kernel that fails to start."""

import json
import sys

import pytest
from nbformat.v4 import new_code_cell

from tests.site.building import build, copy_project, only_notebook

# What happens by chance in a busy build: a port that was picked for a kernel goes to someone else.
TAKE_PORTS = """
import socket

_taken = []


class AsyncKernelManager(AsyncKernelManager):
    def write_connection_file(self, **kwargs):
        super().write_connection_file(**kwargs)
        if len(_taken) < {times}:
            _taken.append(socket.create_server((self.ip, self.shell_port)))
"""


@pytest.fixture
def copy(tmp_path):
    return copy_project(tmp_path)


@pytest.mark.parametrize("times", [2, 100])
def test_a_kernel_that_loses_its_port_is_started_again_but_not_for_ever(copy, times):
    with open(copy / "docs" / "hooks" / "execution.py", "a", encoding="utf-8") as file:
        file.write(TAKE_PORTS.format(times=times))
    only_notebook(copy, new_code_cell("1 + 1"))
    result = build(copy, only="trial")
    assert "Address already in use" in result.stdout
    assert "A kernel failed to start" in result.stdout
    assert "AssertionError" not in result.stdout  # nbclient's, if a failed start is not cleaned up
    assert (result.returncode == 0) == (times == 2), result.stdout


def test_another_kernel_called_python3_is_not_used(copy, monkeypatch):
    folder = copy / "jupyter" / "kernels" / "python3"
    folder.mkdir(parents=True)
    spec = {"argv": [sys.executable, "-c", "pass"], "display_name": "Other", "language": "python"}
    (folder / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(copy / "jupyter"))
    only_notebook(copy, new_code_cell(f"import sys; assert sys.prefix == {sys.prefix!r}"))
    result = build(copy, only="trial")
    assert result.returncode == 0, result.stdout
