"""Show an error or a warning that is the point of a cell. Nothing here knows about tensors."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def expect(kind: type[Exception], containing: str = "") -> Iterator[None]:
    """Show the error or warning that the block must give, and carry on.

    The message goes to standard error, with no traceback and no file name. If the block gives
    nothing of class `kind` whose message has `containing` in it, `expect` raises AssertionError.
    An error of another class passes through. It works the same around PyTorch code.

    Examples:
        >>> from minigrad.exercises import expect
        >>> with expect(RuntimeError):
        ...     torch.ones(2) + torch.ones(3)
    """
    seen: list[BaseException] = []
    if issubclass(kind, Warning):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")  # also when the cell is run a second time
            yield
        seen = [entry.message for entry in caught if isinstance(entry.message, Warning)]
    else:
        try:
            yield
        except kind as error:
            # With its traceback, the error would keep the block's tensors alive.
            seen = [error.with_traceback(None)]

    sys.stdout.flush()  # what the block printed comes first
    for problem in seen:
        print(f"{type(problem).__name__}: {problem}", file=sys.stderr, flush=True)
    if not any(isinstance(problem, kind) and containing in str(problem) for problem in seen):
        wanted = kind.__name__ + (f" containing {containing!r}" if containing else "")
        got = ", ".join(map(repr, seen)) or "none"
        raise AssertionError(f"expected {wanted}, but the block gave {got}")
