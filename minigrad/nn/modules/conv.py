"""Convolution."""

from __future__ import annotations

from minigrad._tensor import Tensor
from minigrad.nn import functional as F
from minigrad.nn._arguments import Pair, check_padding_name, pair, refuse_unless
from minigrad.nn.modules._common import Device, DType, WeightedSum, show


class Conv2d(WeightedSum):
    """Slide learned filters over (batch, channels, height, width) images.

    `dilation`, `groups` and `padding_mode` must keep their defaults.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Pair,
        stride: Pair = 1,
        padding: Pair | str = 0,
        dilation: Pair = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Device = None,
        dtype: DType = None,
    ) -> None:
        refuse_unless("dilation", pair("dilation", dilation), (1, 1))
        refuse_unless("groups", groups, 1)
        refuse_unless("padding_mode", padding_mode, "zeros")
        kernel_size, stride = pair("kernel_size", kernel_size), pair("stride", stride)
        if isinstance(padding, str):
            check_padding_name(padding, stride, ValueError)
        super().__init__((out_channels, in_channels, *kernel_size), bias, device, dtype)
        self.in_channels, self.out_channels = in_channels, out_channels
        self.kernel_size, self.stride = kernel_size, stride
        self.padding = padding if isinstance(padding, str) else pair("padding", padding)
        self.dilation, self.groups = (1, 1), groups
        self.reset_parameters()

    def forward(self, input: Tensor) -> Tensor:
        return F.conv2d(
            input, self.weight, self.bias, self.stride, self.padding, self.dilation, self.groups
        )

    def extra_repr(self) -> str:
        text = f"{self.in_channels}, {self.out_channels}, {show(self, 'kernel_size', 'stride')}"
        if self.padding != (0, 0):
            text += f", padding={self.padding}"
        return text + (", bias=False" if self.bias is None else "")
