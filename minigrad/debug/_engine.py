"""The calls that some code makes, for the guide to the engine."""

import sys
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import NamedTuple

PACKAGE = Path(__file__).parents[1]


class Call(NamedTuple):
    depth: int
    function: str
    file: str


class Trace(list[Call]):
    """Calls in the order in which they were made. It prints as a tree, without the repeats."""

    def __repr__(self) -> str:
        seen, lines, unshown = set(), [], list[Call]()
        for call in self:
            # A repeated call is shown only if something new happens inside it.
            unshown = [outer for outer in unshown if outer.depth < call.depth] + [call]
            if (call.function, call.file) not in seen:
                seen.add((call.function, call.file))
                lines += [f"{'  ' * depth + name:33} {file}" for depth, name, file in unshown]
                unshown = []
        return "\n".join(lines)


def trace(code: Callable[[], object]) -> Trace:
    """Run `code()`, and list the functions of minigrad that it enters, each beside its file.

    >>> x = torch.ones(2)
    >>> torch.debug.trace(lambda: x.detach())
    tensor_op                         ops/spellings.py
      detach                          core/copies.py
        alias                         core/copies.py
    ...
    """
    calls, running = Trace(), list[FrameType]()

    def note(frame: FrameType, event: str, argument: object) -> None:
        path = Path(frame.f_code.co_filename)
        if event == "call" and path.is_relative_to(PACKAGE):
            name = frame.f_code.co_qualname.partition(".<locals>")[0]  # a wrapper has its maker's
            calls.append(Call(len(running), name, path.relative_to(PACKAGE).as_posix()))
            running.append(frame)
        elif event == "return" and running and running[-1] is frame:
            running.pop()

    earlier = sys.getprofile()
    sys.setprofile(note)
    try:
        code()
    finally:
        sys.setprofile(earlier)
    return calls
