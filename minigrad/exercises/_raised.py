"""Tell the reader about an exception from an answer, by the reader's own lines."""

from types import CodeType

from minigrad.core.advanced.quoting import Place, is_library, quote

MOST_LINES = 3


def describe(error: BaseException, checker: CodeType | None) -> str:
    """A checker's own message as it is. Any other error with the lines that led to it."""
    places = _places(error)
    innermost = places[-1][0].co_filename
    judged = is_library(innermost) or (checker and innermost == checker.co_filename)
    if isinstance(error, AssertionError) and error.args and judged:
        return str(error)

    what = type(error).__name__ + (f": {error}" if str(error) else "")
    own = [at for at in places if at[0] is not checker and not is_library(at[0].co_filename)]
    if not own:
        return f"Trying it raised {what}"
    lines = list(dict.fromkeys(map(quote, own)))  # a recursion has the same lines many times
    return "\n".join(["Your code stopped here:", *lines[-MOST_LINES:], f"It raised {what}"])


def _places(error: BaseException) -> list[Place]:
    places, entry = [], error.__traceback__
    while entry is not None:
        places.append((entry.tb_frame.f_code, entry.tb_lasti))
        entry = entry.tb_next
    return places
