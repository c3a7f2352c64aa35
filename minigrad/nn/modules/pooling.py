"""Pooling."""

from __future__ import annotations

from minigrad._tensor import Tensor
from minigrad.nn import functional as F
from minigrad.nn._arguments import Pair, pair, refuse_unless
from minigrad.nn.modules._common import show
from minigrad.nn.modules.module import Module


class MaxPool2d(Module):
    """Take the largest value in each window of an image.

    `dilation`, `return_indices` and `ceil_mode` must keep their defaults.
    """

    def __init__(
        self,
        kernel_size: Pair,
        stride: Pair | None = None,
        padding: Pair = 0,
        dilation: Pair = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        refuse_unless("dilation", pair("dilation", dilation), (1, 1))
        refuse_unless("return_indices", return_indices, False)
        refuse_unless("ceil_mode", ceil_mode, False)
        self.kernel_size, self.padding = kernel_size, padding
        self.stride = kernel_size if stride is None else stride
        self.dilation, self.ceil_mode = dilation, ceil_mode

    def forward(self, input: Tensor) -> Tensor:
        return F.max_pool2d(
            input, self.kernel_size, self.stride, self.padding, self.dilation, self.ceil_mode
        )

    def extra_repr(self) -> str:
        return show(self, "kernel_size", "stride", "padding", "dilation", "ceil_mode")
