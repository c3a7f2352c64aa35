"""Fetching the page's Python, and the site that is built when that fails."""

import hashlib
import sys

import pytest
from nbformat.v4 import new_code_cell

from docs.hooks import fetching
from tests.site.building import build, copy_project, only_notebook


def test_only_a_file_with_the_pinned_hash_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(fetching, "FOLDER", tmp_path)
    client = [sys.executable, "-c", "open('package.tgz', 'w').write('contents')"]
    with pytest.raises(SystemExit, match="package.tgz does not have the pinned hash"):
        fetching.fetch(fetching.Pin(client, hashlib.sha256(b"others").hexdigest()))
    with pytest.raises(SystemExit, match="no-such-client is not installed"):
        fetching.fetch(fetching.Pin(["no-such-client", "package"], ""))
    assert list(tmp_path.iterdir()) == []
    pin = fetching.Pin(client, hashlib.sha256(b"contents").hexdigest())
    fetching.fetch(pin)
    assert pin.path.read_text() == "contents"


def test_without_it_the_site_is_readable_and_says_why(tmp_path):
    only_notebook(copy_project(tmp_path), new_code_cell("6 * 7"))
    result = build(tmp_path, only="trial")
    assert result.returncode == 0, result.stdout
    page = (tmp_path / "site" / "tutorials" / "trial" / "index.html").read_text(encoding="utf-8")
    assert ">42</pre>" in page and "built without Python" in page
    assert not (tmp_path / "site" / "runtime").exists()
