"""Reshaping."""

from __future__ import annotations

from minigrad._tensor import Tensor
from minigrad.nn._arguments import refuse_data
from minigrad.nn.modules._common import show
from minigrad.nn.modules.module import Module


class Flatten(Module):
    """Merge dimensions: by default, all but the batch."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        refuse_data(self, start_dim)
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, input: Tensor) -> Tensor:
        return input.flatten(self.start_dim, self.end_dim)

    def extra_repr(self) -> str:
        return show(self, "start_dim", "end_dim")
