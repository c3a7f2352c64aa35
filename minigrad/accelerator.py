"""The accelerator: PyTorch's way to ask for whichever GPU there is. Here that can only be CUDA."""

from typing import TYPE_CHECKING

from minigrad import cuda, device
from minigrad._left_out import missing

__all__ = ["current_accelerator", "device_count", "is_available", "synchronize"]


def is_available() -> bool:
    """`cuda.is_available()`."""
    return cuda.is_available()


def device_count() -> int:
    """`cuda.device_count()`."""
    return cuda.device_count()


def current_accelerator(check_available: bool = False) -> device | None:
    """`device("cuda")` if there is a GPU, and otherwise None.

    >>> device = torch.accelerator.current_accelerator() or "cpu"
    >>> torch.ones(2, device=device).sum().item()
    2.0
    """
    return device("cuda") if is_available() else None


def synchronize(device: device | str | int | None = None, /) -> None:
    """`cuda.synchronize(device)`."""
    cuda.synchronize(device)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise missing(__name__, name)
