"""The reference has every public name, at an address that does not depend on the source's files."""

import importlib
import inspect

from bs4 import BeautifulSoup

import minigrad


def articles(site):
    paths = site.glob("reference/*/index.html")
    return [BeautifulSoup(path.read_bytes(), "html.parser").article for path in paths]


def test_every_name_is_anchored_or_linked_on_its_modules_page(site):
    pages = {article.h1["id"]: article for article in articles(site)}
    assert {"minigrad", "minigrad.Tensor", "minigrad.nn.functional"} <= set(pages)
    for path, article in pages.items():
        if path == "minigrad.Tensor":
            names = [n for n in dir(minigrad.Tensor()) if not n.startswith("_")]
        else:
            module = importlib.import_module(path)
            names = [n for n in module.__all__ if not inspect.ismodule(getattr(module, n))]
        listed = {tag["id"].removeprefix(f"{path}.") for tag in article.select("[id]")}
        listed |= {code.text for code in article.select("p > a > code")}
        assert set(names) - listed <= {"Tensor"}, path


def test_no_heading_or_anchor_names_a_source_file(site):
    pages = articles(site)
    modules = {article.h1["id"] for article in pages}
    for article in pages:
        assert not [h.text for h in article.select("h1, h2") if ".py" in h.text]
        for tag in article.select("[id^='minigrad.']:not(h1)"):
            owner = tag["id"].rpartition(".")[0]
            is_member = tag.find_parent(class_="doc-children") is not None
            assert (owner.rpartition(".")[0] if is_member else owner) in modules, tag["id"]
