"""Apple's GPU: minigrad does not use it, so a script that asks goes on to the CPU."""

__all__ = ["is_available", "is_built"]


def is_available() -> bool:
    """Always False."""
    return False


def is_built() -> bool:
    """Always False."""
    return False
