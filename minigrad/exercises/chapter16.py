"""Checkers for chapter 16. They use the GPU if there is one, and work without."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any
from unittest import mock

import minigrad as torch
from minigrad import Tensor
from minigrad.debug import track_memory
from minigrad.exercises import (
    exercise,
    numbers,
    prediction,
    require,
    same,
    same_gradients,
    same_values,
)
from minigrad.exercises.judging import node_names, require_tensor

# The CPU never waits, so this cannot be found out by trying. A test holds it to the device code.
WAITS = {
    "x.sum()": False,
    "x.sum().item()": True,
    "len(x * 2)": False,
    "x[x > 0]": True,
    "x * (x > 0)": False,
    "max(x[0], x[1])": True,
}
# The methods that bring values to the host.
READERS = ("__bool__", "__float__", "__int__", "__array__", "item", "tolist", "numpy", "cpu")
# These give a Python value, or a shape that depends on values. Each is a function and a method.
DECIDERS = ("equal", "allclose", "nonzero", "masked_select")


def _device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


@prediction(
    "16-who-waits",
    hint="Can Python go on without knowing any of the values?",
    mistakes=[
        ({"x.sum()": True}, "You took a sum for a Python number, but it is a tensor."),
        ({"len(x * 2)": True}, "You assumed that the shape of x * 2 depends on its values."),
        (
            {"x[x > 0]": False},
            "You assumed that the shape of x[x > 0] is known without the values.",
        ),
        ({"max(x[0], x[1])": False}, "You took Python's max for a tensor op."),
    ],
)
def who_waits() -> object:
    return WAITS


@exercise("16-parameter", hint="Which tensor is the leaf when `to` has to copy?")
def parameter(answer: Callable[..., Tensor]) -> None:
    for dtype in (torch.float32, torch.float64):
        call = f"parameter([1.0, -2.0], {_device()!r}, {dtype})"
        w = answer([1.0, -2.0], _device(), dtype)
        require_tensor(call, w)
        same(f"The device of {call}", w.device.type, _device())
        same(call, w.detach().cpu(), torch.tensor([1.0, -2.0], dtype=dtype))
        same(f"{call}.requires_grad", w.requires_grad, True)
        same(f"{call}.is_leaf", w.is_leaf, True)
    if not torch.cuda.is_available():
        _try_without_a_gpu(answer)


def _try_without_a_gpu(answer: Callable[..., Tensor]) -> None:
    """Ask for "cuda" all the same, and let the first move there make a copy, as a real one does."""
    real_to, moved = Tensor.to, False

    def on_cpu(value: object) -> Any:
        return "cpu" if str(value) == "cuda" else value

    def to(tensor: Tensor, *args: Any, **options: Any) -> Tensor:
        nonlocal moved
        result = real_to(tensor, *map(on_cpu, args), **{k: on_cpu(v) for k, v in options.items()})
        if not moved and "cuda" in map(str, [*args, *options.values()]):
            moved = True
            return result.clone()
        return result

    try:
        with mock.patch.object(Tensor, "to", to):
            w = answer([1.0, -2.0], "cuda", torch.float32)
    except (AssertionError, RuntimeError):
        return  # it tried to make the tensor on the GPU in the first place
    call = "parameter([1.0, -2.0], 'cuda', torch.float32)"
    require(moved, f"The device of {call}", expected="cuda", got="cpu")
    same(f"With a GPU, {call}.is_leaf", w.is_leaf, True)


@exercise("16-clip-without-waiting", hint="Always multiply, by a factor that is at most 1.")
def clip_without_waiting(answer: Callable[[Tensor, float], Tensor]) -> None:
    def reference(grad: Tensor, limit: float) -> Tensor:
        return grad * (limit / grad.norm()).clamp(max=1)

    for values, limit in [
        ([3.0, -4.0], 2.5),
        ([3.0, -4.0], 6.0),
        ([0.3, -0.4], 0.25),
        ([0.03, -0.04], 0.25),
        ([[1.0, 2.0], [-2.0, 4.0]], 2.5),
        ([0.0], 1.0),
    ]:
        grad = torch.tensor(values, device=_device())
        same_values(answer, reference, grad, limit)
        used = _reads(partial(answer, grad, limit))
        require(
            not used,
            "What clip reads on the host (`if`, `min` and `max` call __bool__)",
            expected="nothing",
            got=", ".join(used),
        )


def _reads(action: Callable[[], object]) -> list[str]:
    """What `action` calls that would make the host wait for a GPU."""
    watched: list[tuple[object, str]] = [(Tensor, name) for name in (*READERS, *DECIDERS)]
    watched += [(torch, name) for name in DECIDERS]
    with ExitStack() as stack:

        def spy(owner: object, name: str) -> Any:
            real = getattr(owner, name)
            return stack.enter_context(
                mock.patch.object(owner, name, autospec=True, side_effect=real)
            )

        spies = [(name, spy(owner, name)) for owner, name in watched]
        indexing = spy(Tensor, "__getitem__")
        action()
    used = [name for name, watcher in spies if watcher.called]
    indices = [call.args[1] for call in indexing.call_args_list]
    if any(isinstance(index, Tensor) and index.dtype == torch.bool for index in indices):
        used.append("the number of true elements in a mask")
    return used


@exercise("16-fused-silu", hint="Save x alone, and compute its sigmoid again in backward.")
def fused_silu(answer: Callable[[Tensor], Tensor]) -> None:
    x = numbers(2, 3).to(_device()).requires_grad_()
    same_gradients(answer, lambda x: x * x.sigmoid(), x)
    saved: list[Tensor] = []

    def keep(tensor: Tensor) -> Tensor:
        saved.append(tensor.detach())
        return saved[-1]

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        answer(x)
    same("The number of tensors saved for backward", len(saved), 1)
    same("The tensor saved for backward", saved[0], x.detach())

    with track_memory() as memory:
        result = answer(x)
    same("The number of nodes, less that of the leaf x", len(node_names(result)) - 1, 1)
    extra = memory.live - result.untyped_storage().nbytes()
    require(extra <= 0, "What is kept beside x and the result", expected="nothing", got="a tensor")
