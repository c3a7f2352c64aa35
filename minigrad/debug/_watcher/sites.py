"""Sites: the spots in the reader's program from which minigrad is called."""

import dis
import functools
import sys
from collections.abc import Iterator
from types import FrameType

from minigrad.core.advanced.quoting import Place, is_library, line_of
from minigrad.debug._findings import Line
from minigrad.nn.modules.module import Module


class Site:
    """One spot, reached from one line outside the model."""

    def __init__(self, place: Place, call: Place) -> None:
        self.place = place  # which may be in a `forward`
        self.call = call  # the call of the outermost model, or else the same place
        self.was_differentiated = False  # whether backward has run a node that was made here

    @functools.cached_property
    def line(self) -> Line:
        return line_of(self.place)

    @functools.cached_property
    def calling_line(self) -> Line:
        return line_of(self.call)

    @functools.cached_property
    def spelling(self) -> str:
        """What the reader wrote here: "detach" for `x.detach()`, or "data" for `x.data`.

        It comes from the compiled code, because a prompt keeps no source.
        """
        code, offset = self.place
        *before, step = [each for each in dis.get_instructions(code) if each.offset <= offset]
        if "CALL" in step.opname:  # of the last name that begins where the call does
            names = [x for x in before if "LOAD" in x.opname and isinstance(x.argval, str)]
            step = next((x for x in reversed(names) if _start(x) == _start(step)), step)
        return step.argval if isinstance(step.argval, str) else ""


class Sites:
    def __init__(self) -> None:
        self.known: dict[tuple[int, int, int, int], Site] = {}  # by id: hashing code is slow
        self.models: list[Module] = []  # that are running, outermost first
        self.call: Place | None = None  # of the first of those

    def here(self) -> Site:
        frame = sys._getframe(2)
        while is_library(frame.f_code.co_filename) and (caller := frame.f_back):
            frame = caller
        place = frame.f_code, frame.f_lasti
        call = self.call or place
        key = id(place[0]), place[1], id(call[0]), call[1]
        return self.known.get(key) or self.known.setdefault(key, Site(place, call))


def readers_frames() -> Iterator[FrameType]:
    """The reader's running functions, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if not is_library(frame.f_code.co_filename):
            yield frame
            if frame.f_code.co_name == "<module>":  # beyond it is whatever runs the program
                return
        frame = frame.f_back


def _start(step: dis.Instruction) -> object:
    return step.positions and (step.positions.lineno, step.positions.col_offset)
