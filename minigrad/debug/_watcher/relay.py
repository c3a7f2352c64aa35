"""The one observer that the engine sees. It passes each event to just those that want it."""

from collections.abc import Callable
from typing import Any

from minigrad.core import Observer
from minigrad.core.advanced.quoting import file_name
from minigrad.core.modes import modes
from minigrad.debug._findings import Finding
from minigrad.debug._watcher.run import Check, Run

_EVENTS = [name for name in dir(Observer) if not name.startswith("_")]
_OF_OPS = ("data_imported", "indices_made", "op_ran", "graph_cut", "values_read")


class Relay(Observer):
    def __init__(self, run: Run, checks: list[Check]) -> None:
        self.run, self.checks = run, list(checks)
        self.faults: list[str] = []
        self.connect()

    def connect(self) -> None:
        listeners = [self.run, *self.checks] if self.checks else []
        for event in _EVENTS:
            methods = [getattr(listener, event) for listener in listeners]
            if handlers := [x for x in methods if x.__func__ is not getattr(Observer, event)]:
                setattr(self, event, self.sender(handlers, can_hush=event in _OF_OPS))
            else:
                vars(self).pop(event, None)

    def sender(self, handlers: list[Any], can_hush: bool) -> Callable[..., None]:
        run = self.run

        def send(*details: Any) -> None:
            if can_hush and run.is_hushed and not modes.grad_enabled:
                return
            for handler in handlers:
                try:
                    handler(*details)
                except (RecursionError, MemoryError):
                    raise  # the program's own, which we merely met first
                except Exception as error:
                    self.give_up(handler.__self__, error)
                    return

        return send

    def give_up(self, listener: object, error: Exception) -> None:
        """A fault of ours must not end the reader's program, and must not pass for a clean bill."""
        what = listener.subject if isinstance(listener, Check) else "all mistakes"
        self.faults.append(f"The search for {what} broke off, by a fault in minigrad: {error!r}")
        self.checks = [check for check in self.checks if listener not in (check, self.run)]
        self.connect()

    def findings(self) -> list[Finding]:
        found: dict[tuple[str, int, str], Finding] = {}
        for check in self.checks:
            try:
                for finding in check.findings():
                    found.setdefault((finding.file, finding.line, finding.kind), finding)
            except Exception as error:
                self.give_up(check, error)
        # An exercise's checker makes mistakes on purpose.
        lines = {line for _, line, _ in found}
        sites = [site for site in self.run.sites.known.values() if site.line[1] in lines]
        graded = {(file_name(x.line[0]), x.line[1]) for x in sites if x.spelling == "check"}
        return [finding for key, finding in found.items() if key[:2] not in graded]
