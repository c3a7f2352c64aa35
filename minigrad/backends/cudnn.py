"""cuDNN: NVIDIA's kernels for layers. minigrad does not use them, so the flags change nothing."""

from typing import TYPE_CHECKING

from minigrad._left_out import missing

__all__ = ["allow_tf32", "benchmark", "deterministic", "enabled", "is_available", "version"]

enabled = True
benchmark = False
deterministic = False
allow_tf32 = True


def is_available() -> bool:
    """Always False."""
    return False


def version() -> None:
    """Always None, as in a PyTorch without cuDNN."""


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise missing(__name__, name)
