"""The way in: docs/assets/run/worker.js calls `start` once, and its result for each request."""

import json
from collections.abc import Callable
from typing import Any

from minigrad import compat
from minigrad.exercises import checking

from . import browser, chapter, playground, standins


def start(post: Callable[[str], None]) -> Callable[[str], None]:
    """Requests and messages are JSON."""

    def send(message: dict[str, Any]) -> None:
        post(json.dumps(message))

    def answer(text: str) -> None:
        request = json.loads(text)
        if "cells" in request:
            cells.run([chapter.Cell(**cell) for cell in request["cells"]])
        else:
            playground.run(**request, send=send)

    browser.adapt()
    standins.install()
    compat.install()
    _note_verdicts()
    cells = chapter.Chapter(send)
    return answer


def _note_verdicts() -> None:
    judge = checking.judge

    def noting(name: str, answer: object) -> checking.Verdict:
        chapter.verdicts.append(judge(name, answer))
        return chapter.verdicts[-1]

    checking.judge = noting
