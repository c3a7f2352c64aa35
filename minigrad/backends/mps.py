"""Apple's GPU: minigrad does not use it, so a script that asks goes on to the CPU."""

from typing import TYPE_CHECKING

from minigrad._left_out import missing

__all__ = ["is_available", "is_built"]


def is_available() -> bool:
    """Always False."""
    return False


def is_built() -> bool:
    """Always False."""
    return False


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise missing(__name__, name)
