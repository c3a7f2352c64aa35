"""The playground's three ways to run a program. Each starts from no names at all."""

import sys
from typing import Any

from minigrad import debug
from minigrad.viz.programs import follow_text

from .displaying import display
from .findings import beside_lines
from .outputs import Outputs, Send
from .running import execute, new_names, parse, reported

FILE = "program.py"


def run(mode: str, source: str, chapters: list[str], send: Send) -> None:
    """`chapters` are the addresses of the site's chapters, for Diagnose to link to."""
    send({"type": "started"})
    sys.argv = [FILE]
    names = new_names()
    names["__file__"] = FILE
    shown = Outputs(send)
    with reported(shown) as errors:
        if mode == "lines":
            display(follow_text(source, parse(source, FILE), FILE, names))
        elif mode == "diagnose":
            _diagnose(source, names, chapters, send)
        else:
            execute(source, FILE, names)
    if errors:
        send({"type": "failed"})


def _diagnose(source: str, names: dict[str, Any], chapters: list[str], send: Send) -> None:
    code = compile(parse(source, FILE), FILE, "exec")
    try:
        with debug.diagnose(show=False) as diagnosis:
            exec(code, names)
    finally:
        blocks = [("note", words) for words in [diagnosis._summary, *diagnosis._faults]]
        if diagnosis.findings:
            blocks.append(("picture", beside_lines(source, FILE, diagnosis.findings, chapters)))
        send({"type": "findings", "from": 0, "blocks": blocks})
