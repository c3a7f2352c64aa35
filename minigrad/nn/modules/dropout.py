"""Dropout."""

from __future__ import annotations

from minigrad._tensor import Tensor
from minigrad.nn import functional as F
from minigrad.nn._arguments import check_probability, refuse_data
from minigrad.nn.modules._common import show
from minigrad.nn.modules.module import Module


class Dropout(Module):
    """In training mode, zero each element with probability `p`. In eval mode, do nothing."""

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        refuse_data(self, p, RuntimeError)
        check_probability(p)
        self.p, self.inplace = p, inplace

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout(input, self.p, self.training, self.inplace)

    def extra_repr(self) -> str:
        return show(self, "p", "inplace")
