"""Activations."""

from __future__ import annotations

from minigrad._tensor import Tensor
from minigrad.nn import functional as F
from minigrad.nn._arguments import refuse_data
from minigrad.nn.modules.module import Module


class ReLU(Module):
    """Replace negative values with zero."""

    def __init__(self, inplace: bool = False) -> None:
        super().__init__()
        refuse_data(self, inplace)
        self.inplace = inplace

    def forward(self, input: Tensor) -> Tensor:
        return F.relu(input, self.inplace)

    def extra_repr(self) -> str:
        return "inplace=True" if self.inplace else ""


class GELU(Module):
    """A smooth ReLU. See `functional.gelu`."""

    def __init__(self, approximate: str = "none") -> None:
        super().__init__()
        refuse_data(self, approximate)
        self.approximate = approximate

    def forward(self, input: Tensor) -> Tensor:
        return F.gelu(input, self.approximate)

    def extra_repr(self) -> str:
        return f"approximate={self.approximate!r}"


class _NoOptions(Module):
    """A layer that is made with no arguments, and says what to do if it is given some."""

    def __init__(self, *mistaken: object) -> None:
        super().__init__()
        if mistaken:
            refuse_data(self, mistaken[0])
            raise TypeError(f"{type(self).__name__} takes no options, but got {mistaken}.")


class Tanh(_NoOptions):
    """Squash values into (-1, 1)."""

    def forward(self, input: Tensor) -> Tensor:
        return F.tanh(input)


class Sigmoid(_NoOptions):
    """Squash values into (0, 1)."""

    def forward(self, input: Tensor) -> Tensor:
        return F.sigmoid(input)
