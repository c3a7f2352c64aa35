"""Choosing how the graph keeps the tensors that it saves for backward."""

from collections.abc import Callable
from typing import Any

from minigrad._public import publish
from minigrad._tensor import Tensor
from minigrad.core import Saved
from minigrad.core.advanced.packing import packed
from minigrad.core.modes import modes, rare


class saved_tensors_hooks:
    """Inside this block, an op keeps `pack_hook(tensor)`, and backward calls `unpack_hook` on that.

    >>> x = torch.tensor([1.0, 2.0], requires_grad=True)
    >>> with torch.autograd.graph.saved_tensors_hooks(torch.Tensor.tolist, torch.tensor):
    ...     y = x.pow(2).sum()
    >>> torch.autograd.grad(y, x)
    (tensor([2., 4.]),)
    """

    def __init__(
        self, pack_hook: Callable[[Tensor], Any], unpack_hook: Callable[[Any], Tensor]
    ) -> None:
        self.pack_hook, self.unpack_hook = pack_hook, unpack_hook
        self._earlier: list[Any] = []

    def __enter__(self) -> None:
        self._earlier.append(modes.pack)
        modes.pack = self._save
        rare.append(None)

    def __exit__(self, *exception: object) -> None:
        modes.pack = self._earlier.pop()
        rare.pop()

    def _save(self, saved: Saved, tensor: Tensor) -> Saved:
        return packed(saved, tensor, self.pack_hook, self.unpack_hook)


class save_on_cpu(saved_tensors_hooks):
    """Keep saved tensors in the CPU's memory, and bring each back when backward needs it.

    `pin_memory` would change only the speed, and has no effect.
    """

    def __init__(self, pin_memory: bool = False) -> None:
        super().__init__(lambda t: (t.device, t.detach().cpu()), lambda kept: kept[1].to(kept[0]))


publish(__name__)
