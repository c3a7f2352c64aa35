"""Version: what `torch.__version__` is when `torch` is minigrad."""

import operator
import re
from collections.abc import Callable
from typing import Any

_VERSION = re.compile(r"v?(\d+(?:\.\d+)*)([-_.]?(?:a|b|rc|dev|post)[\w.]*)?(?:\+(.+))?")


def _rank(text: str) -> tuple[Any, ...] | None:
    """A key that sorts versions: 2.9 < 2.13rc1 < 2.13 == 2.13.0 < 2.13+cpu < 2.13.post1."""
    if not (match := _VERSION.fullmatch(text.strip())):
        return None
    release, stage, build = match.groups("")
    numbers = [int(number) for number in re.sub(r"(\.0+)+$", "", release).split(".")]
    return numbers, 0 if not stage else 1 if "post" in stage else -1, build


def _by_number(compare: Callable[[Any, Any], Any]) -> Any:
    def method(self: str, other: object) -> Any:
        text = ".".join(map(str, other)) if isinstance(other, tuple | list) else str(other)
        if theirs := _rank(text):
            return compare(_rank(self), theirs)
        return compare(str(self), other)

    return method


class TorchVersion(str):
    """A string that compares as a version: with strings, tuples and `packaging`'s versions."""

    __lt__, __le__ = _by_number(operator.lt), _by_number(operator.le)
    __gt__, __ge__ = _by_number(operator.gt), _by_number(operator.ge)
    __eq__, __ne__ = _by_number(operator.eq), _by_number(operator.ne)
    __hash__ = str.__hash__


# The PyTorch that minigrad follows. After the plus, PyTorch too names the build, as in "+cpu".
TORCH_VERSION = TorchVersion("2.13.0+minigrad")
