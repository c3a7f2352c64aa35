"""The page "Why doesn't it learn?" shows real output. Run this module to renew it."""

import doctest
import re

from tests.debug.programs import run
from tests.notebooks import ROOT

PAGE = ROOT / "docs" / "why-doesnt-it-learn.md"
EXAMPLE = re.compile(r'(^```python linenums="10"\n(.*?)^```\n\n```text\n).*?^```$', re.M | re.S)


def with_real_output(page):
    start = re.search(r'^```python title="train.py"\n(.*?)^```$', page, re.M | re.S)[1]
    assert start.count("\n") == 9

    def renewed(example):
        (finding,) = run(start + example[2]).diagnosis.findings
        return f"{example[1]}{finding}\n```"

    return EXAMPLE.sub(renewed, page)


def test_each_example_prints_what_the_page_shows():
    page = PAGE.read_text(encoding="utf-8")
    assert len(EXAMPLE.findall(page)) == page.count("```text") > 0
    assert page == with_real_output(page)


def test_the_sessions_print_what_the_page_shows():
    result = doctest.testfile(str(PAGE), False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert result.attempted and not result.failed


if __name__ == "__main__":
    PAGE.write_text(with_real_output(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
