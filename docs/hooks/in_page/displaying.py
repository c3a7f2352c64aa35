"""Showing a value as Jupyter would: as a picture, as a listing, or as text."""

import types
from typing import Any

from minigrad.exercises.source import Listing

from . import outputs

_WIDTH = 79
_BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", dict: "{}"}


def display(*values: Any, raw: bool = False) -> None:
    """`IPython.display.display`."""
    for value in values:
        if raw:
            html, text = value.get("text/html"), value.get("text/plain", "")
        elif _call(value, "_ipython_display_") is not NotImplemented:
            continue
        elif isinstance(value, Listing):
            outputs.current.show("source", repr(value))
            continue
        else:
            html = _call(value, "_repr_html_")
            text = "" if isinstance(html, str) else pretty(value)
        if isinstance(html, str):
            outputs.current.show("picture", html)
        else:
            outputs.current.write("text", f"{text}\n")


def _call(value: object, name: str) -> object:
    method = getattr(type(value), name, None)  # a class is not drawn as its instances are
    return method(value) if method else NotImplemented


def pretty(value: Any, column: int = 0, inside: tuple[int, ...] = ()) -> str:
    """`repr`, except that a collection too long for one line gets a line for each item."""
    if isinstance(value, type):
        return f"{value.__module__}.{value.__qualname__}".removeprefix("builtins.")
    if isinstance(value, types.FunctionType):
        return f"<function {value.__module__}.{value.__qualname__}>"
    if type(value) not in _BRACKETS or not value or len(value) > 1000 or id(value) in inside:
        return repr(value).replace("\n", "\n" + " " * column)
    items = [pretty(item, column + 1, (*inside, id(value))) for item in value]
    if type(value) is set:
        items.sort()
    if type(value) is dict:
        parts = [pretty(part, column + 1, (*inside, id(value))) for part in value.values()]
        items = [f"{key}: {part}" for key, part in zip(items, parts)]
    line = ", ".join(items) + "," * (type(value) is tuple and len(value) == 1)
    if len(items) > 1 and ("\n" in line or column + len(line) + 2 > _WIDTH):
        line = (",\n" + " " * (column + 1)).join(items)
    opening, closing = _BRACKETS[type(value)][0], _BRACKETS[type(value)][1]
    return opening + line + closing
