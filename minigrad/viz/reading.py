"""Reading tensors and graphs without disturbing them, and saying briefly what is there."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from minigrad.backend.arrays import Array, to_device
from minigrad.core import Edge, Node, Saved, Tensor, VersionCounter, edge_to
from minigrad.core.views import CopySlices

_MOST_VALUES, _MOST_LETTERS = 12, 64


def with_names(
    unnamed: Iterable[object], named: Mapping[str, object], default: str = "output"
) -> list[tuple[str, Tensor]]:
    """A picture's arguments, checked. Those without a keyword are called `default`."""
    others = [item for item in unnamed if not any(item is tensor for tensor in named.values())]
    names = [default] if len(others) == 1 else [f"{default} {n + 1}" for n in range(len(others))]
    tensors = []
    for name, item in [*zip(names, others, strict=True), *named.items()]:
        if not isinstance(item, Tensor):
            problem = f"a picture shows tensors, but {name} is of type {type(item).__name__}"
            if isinstance(item, np.ndarray):
                problem += ". torch.from_numpy(array) is one on the same memory"
            elif hasattr(item, "named_parameters"):
                problem += ". To name a model's tensors, pass **dict(model.named_parameters())"
            raise TypeError(problem)
        tensors.append((short(name), item))
    if not tensors:
        raise TypeError("a picture needs at least one tensor, named by its keyword: x=x")
    return tensors


def short(name: str, limit: int = 32) -> str:
    """A name on one line, and not too long."""
    name = "".join(letter if letter.isprintable() else "?" for letter in name)
    return name if len(name) <= limit else name[: limit - 3] + "..."


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}" + ("" if count == 1 else "s")


def number(value: Any) -> str:
    """Whole numbers in full, others to four digits; a nested list of them in brackets."""
    if isinstance(value, list):
        return f"[{', '.join(map(number, value))}]"
    if isinstance(value, float):
        whole = math.isfinite(value) and abs(value) < 1e7 and (value % 1 == 0 or abs(value) > 9999)
        return str(round(value)) if whole else f"{value:.4g}"
    return str(value)


def brief(array: Array, letters: int = _MOST_LETTERS) -> str:
    """The values if they are few, or else the shape and a summary. Only a few leave the GPU."""
    if 0 < array.size <= _MOST_VALUES:
        written = number(to_device(array, np).tolist())
        if len(written) <= letters:
            return written
    shape = f"shape {'x'.join(map(str, array.shape))}"
    if not array.size:
        return f"<{shape}>"
    cells = array[tuple(slice(None if stride else 1) for stride in array.strides)]  # not expanded
    largest = float(abs(cells).max())  # which is NaN if any is
    if largest == 0:
        return f"<{shape}: all zero>"
    mark = "has NaN" if math.isnan(largest) else "has infinity"
    if math.isfinite(largest):
        mark = f"max abs {number(largest)}"
    if letters > _MOST_LETTERS:  # a table has more room than a box in a graph
        mark = f"{number(to_device(array.flat[:3], np).tolist())[1:-1]}, ...; {mark}"
    return f"<{shape}: {mark}>"


def values(tensor: Tensor | None) -> str:
    return "None" if tensor is None else brief(tensor._array)


def edge_of(tensor: Tensor) -> Edge | None:
    """Where the tensor's gradient goes. A view that autograd now refuses shows its old history."""
    try:
        return edge_to(tensor)
    except RuntimeError:
        return tensor._edge


def reachable(edges: Iterable[Edge | None]) -> list[Node]:
    """Every node that these edges lead to, nearest first."""
    nodes = list(dict.fromkeys(edge.node for edge in edges if edge))
    seen = set(nodes)
    for node in nodes:  # which grows as we go
        for edge in node.edges:
            if edge and edge.node not in seen:
                seen.add(edge.node)
                nodes.append(edge.node)
    return nodes


def unwrapped(node: Node) -> Node:
    """The op's own node. A write through a view wraps it in `CopySlices`."""
    return node.inner if isinstance(node, CopySlices) else node


def is_spent(node: Node) -> bool:
    """Whether backward has freed something that the node needs. If not, it can run again."""
    return node.freed_at is not None


def overwriting(saved: Saved) -> VersionCounter | None:
    """The counter of a saved tensor, if that has been written to since."""
    is_held = saved.array is not None  # and not freed, or packed by a hook
    return saved.counter if is_held and saved.counter.version > saved.version else None
