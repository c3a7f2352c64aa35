"""Catch the writes that no version counter sees, by a checksum of all that is saved."""

from collections.abc import Iterator
from contextlib import contextmanager

from minigrad.core import Node, Observer, Saved, quote, see, watching
from minigrad.debug._watching import on_silent_write


@contextmanager
def catch_silent_writes() -> Iterator[None]:
    """Make backward raise RuntimeError if a saved tensor was changed through `.data` or NumPy.

    Such a write gets past the version counter, so PyTorch, and minigrad outside this block, give
    a wrong gradient and no error. The forward pass must be inside the block; backward may come
    later. It reads each saved tensor twice. What `saved_tensors_hooks` pack is not watched.

    >>> from minigrad.debug import catch_silent_writes
    >>> x = torch.tensor([1.0, 2.0], requires_grad=True)
    >>> with catch_silent_writes():
    ...     y = x.sin().sum()
    ...     x.data[1] = 5.0
    ...     y.backward()
    Traceback (most recent call last):
    RuntimeError: a tensor that backward needs was changed through .data or NumPy...
    """
    with watching(_Auditor()):
        yield


class _Auditor(Observer):
    def tensor_saved(self, node: Node, saved: Saved) -> None:
        on_silent_write(saved, _refuse)


def _refuse(node: Node, saved: Saved) -> None:
    raise RuntimeError(
        "a tensor that backward needs was changed through .data or NumPy, which its version "
        f"counter cannot see.\n{node.label} saved it as `{saved.name}`:\n{quote(node.place)}\n"
        "Without catch_silent_writes, backward would use the new values and raise no error. "
        f"Write to a clone(), or move the write after backward. {see(6)}"
    )
