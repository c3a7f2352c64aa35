"""What several layers share."""

from __future__ import annotations

import math
from collections.abc import Sequence

from minigrad.backend import devices, dtypes
from minigrad.nn import init
from minigrad.nn.modules.module import Module
from minigrad.nn.parameter import Parameter
from minigrad.ops.creation.constants import empty

Device = devices.device | str | None


DType = dtypes.dtype | None


def new_parameter(shape: Sequence[int], device: Device, dtype: DType) -> Parameter:
    return Parameter(empty(shape, device=device, dtype=dtype))


def show(module: Module, *names: str) -> str:
    return ", ".join(f"{name}={getattr(module, name)}" for name in names)


class WeightedSum(Module):
    """A layer in which each output is a weighted sum of some inputs, plus a bias."""

    def __init__(self, shape: Sequence[int], bias: bool, device: Device, dtype: DType) -> None:
        super().__init__()
        self.weight = new_parameter(shape, device, dtype)
        self.register_parameter("bias", new_parameter(shape[:1], device, dtype) if bias else None)

    def reset_parameters(self) -> None:
        """Draw the weight, then the bias, uniformly within ±1/√(inputs to each output)."""
        fan_in = math.prod(self.weight.shape[1:])
        bound = 1 / math.sqrt(fan_in) if fan_in else 0.0
        init.uniform_(self.weight, -bound, bound)
        if self.bias is not None:
            init.uniform_(self.bias, -bound, bound)
