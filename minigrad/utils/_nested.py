"""The one walker over nested lists, tuples, named tuples and mappings."""

import copy
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from minigrad._tensor.size import Size

Path = tuple[Any, ...]  # The keys and positions that lead to a leaf.


def walk(
    visit: Callable[[Any, Path], Any], obj: Any, path: Path = (), parents: tuple[int, ...] = ()
) -> Any:
    """Rebuild `obj` in containers of the same types, with `visit(leaf, path)` for each leaf."""
    if not isinstance(obj, list | tuple | Mapping):
        return visit(obj, path)
    if id(obj) in parents:
        raise ValueError(f"{describe('obj', path)} is a container that holds itself.")
    parents = (*parents, id(obj))
    pairs = obj.items() if isinstance(obj, Mapping) else enumerate(obj)
    return _rebuild(obj, {key: walk(visit, item, (*path, key), parents) for key, item in pairs})


def flatten(obj: Any) -> dict[Path, Any]:
    """Return the leaves of `obj` in order, by path."""
    leaves: dict[Path, Any] = {}
    walk(lambda leaf, path: leaves.setdefault(path, leaf), obj)
    return leaves


def unflatten(obj: Any, leaves: Iterable[Any]) -> Any:
    """Return containers like those of `obj`, holding `leaves`."""
    remaining = iter(leaves)
    return walk(lambda leaf, path: next(remaining), obj)


def describe(name: str, path: Path) -> str:
    """Spell a path as Python would, such as `obj['x'][0]`."""
    return name + "".join(f"[{key!r}]" for key in path)


def _rebuild(container: Any, items: dict[Any, Any]) -> Any:
    if isinstance(container, dict):
        result = copy.copy(container)  # Keeps extras, such as a defaultdict's factory.
        for key, value in items.items():
            result[key] = value
        return result
    if isinstance(container, Mapping):
        return type(container)(items)  # type: ignore[call-arg]
    if isinstance(container, Size) and not all(type(item) is int for item in items.values()):
        return tuple(items.values())  # A Size can hold only ints.
    if hasattr(container, "_make"):  # A named tuple.
        return container._make(items.values())
    return type(container)(items.values())
