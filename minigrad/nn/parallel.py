"""Data parallelism: accepted, and run on the one device that minigrad uses."""

from typing import Any

from minigrad._left_out import missing
from minigrad._tensor import Tensor
from minigrad.nn.modules.module import Module

__path__: list[str] = []  # as a package, it also gets to explain a failed import


def __getattr__(name: str) -> object:
    raise missing("minigrad.nn.parallel", name)


class DataParallel(Module):
    """Call `module` on the whole batch. As in PyTorch, its `state_dict` keys start "module."."""

    def __init__(
        self, module: Module, device_ids: Any = None, output_device: Any = None, dim: int = 0
    ) -> None:
        super().__init__()
        self.module = module
        self.device_ids: list[int] = []

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        # A model on the GPU takes inputs from the CPU, which PyTorch would hand out to its GPUs.
        first = next(self.module.parameters(), None)

        def moved(value: Any) -> Any:
            on_gpu = first is not None and first.is_cuda
            return value.cuda() if on_gpu and isinstance(value, Tensor) else value

        return self.module(*map(moved, inputs), **{k: moved(v) for k, v in kwargs.items()})
