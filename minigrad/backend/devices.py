"""Devices: names for the places where a tensor can live."""

from __future__ import annotations

from typing import TypeAlias


class device:
    """Where a tensor's memory is: `device("cpu")`, or `device("cuda")` for the GPU."""

    type: str
    index: int | None

    def __init__(self, type: DeviceLike, index: int | None = None) -> None:
        if isinstance(type, bool) or not isinstance(type, str | int | device):
            raise TypeError(f"a device is named by a string such as 'cpu', not by {type!r}")
        name = f"cuda:{type}" if isinstance(type, int) else str(type)
        if index is not None:
            name += f":{index}"
        self.type, colon, number = name.partition(":")
        if self.type not in ("cpu", "cuda") or (colon and not number.isdecimal()):
            advice = ". That one only saves memory: stay on the CPU" if name == "meta" else ""
            raise RuntimeError(f"minigrad has the devices 'cpu' and 'cuda', not {name!r}{advice}")
        self.index = int(number) if colon else None

    def __str__(self) -> str:
        return self.type if self.index is None else f"{self.type}:{self.index}"

    def __repr__(self) -> str:
        index = "" if self.index is None else f", index={self.index}"
        return f"device(type={self.type!r}{index})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, device) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


DeviceLike: TypeAlias = device | str | int

CPU, CUDA = device("cpu"), device("cuda:0")


_default = CPU


def get_default_device() -> device:
    """Where factories put a tensor when they are given no `device`."""
    return _default


def set_default_device(device: DeviceLike | None) -> None:
    """Choose where factories put a tensor when they are given no `device`. None is the CPU."""
    global _default
    place = CPU if device is None else type(CPU)(device)  # the parameter hides the class
    _default = CUDA if str(place) == "cuda" else place
