"""With `strict=False`, a checkpoint none of whose names fit loads nothing, and says nothing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from minigrad.debug._findings import Finding, finding
from minigrad.debug._watcher.run import Check, Run


class NothingLoaded(Check):
    subject = "a load that loads nothing"

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.found: dict[int, Finding] = {}  # by the module's id

    def state_loaded(self, module: Any, keys: Any, loaded: int) -> None:
        if loaded or not keys.missing_keys:
            self.found.pop(id(module), None)  # the program has tried again, and done better
            return
        wanted, given = keys.missing_keys[0], [str(key) for key in keys.unexpected_keys]
        observed = f"The model has names such as `{wanted}`, and the checkpoint "
        observed += f"such as `{given[0]}`." if given else "is empty."
        fix = "Rename the keys to match. If the checkpoint is a dict of several things, pass only "
        fix += "the model's part."
        for key in given:
            if key.endswith(f".{wanted}"):
                fix = f"Take the prefix `{key.removesuffix(wanted)}` off the checkpoint's keys."
            elif wanted.endswith(f".{key}"):
                fix = f"Load it into the model's part `{wanted.removesuffix('.' + key)}`."
        self.found[id(module)] = finding(
            self.run.here().line,
            "nothing-loaded",
            f"This line loaded nothing. {observed}",
            "`strict=False` skips each name that does not match, so the model keeps the values "
            "that it had.",
            f"{fix} Without `strict=False`, such a mismatch raises.",
            14,
        )

    def findings(self) -> Iterator[Finding]:
        yield from self.found.values()
