"""Checkers for chapter 3."""

from collections.abc import Callable

import minigrad as torch
from minigrad import Tensor
from minigrad.exercises import exercise, numbers, prediction, same_values


@prediction(
    "03-predict-broadcast",
    hint="Line the shapes up from the right. Only a 1 stretches.",
    mistakes=[
        ({"(4, 1, 3) + (2, 1)": None}, "You assumed that the shapes need equally many dimensions."),
        ({"(4, 3) + (4,)": (4, 3)}, "You lined (4,) up from the left."),
        ({"(4,) + (4, 1)": (4, 1)}, "You took the vector (4,) for a column."),
        ({"(4,) + (4, 1)": (4,)}, "You took the column (4, 1) for a vector."),
        ({"(2, 4) + (2, 2)": (2, 4)}, "You stretched a 2 because it divides 4."),
    ],
)
def predict_broadcast() -> object:
    pairs = [((4, 1, 3), (2, 1)), ((4, 3), (4,)), ((4,), (4, 1)), ((2, 4), (2, 2))]
    return {f"{left} + {right}": _shape_of_sum(left, right) for left, right in pairs}


def _shape_of_sum(left: tuple[int, ...], right: tuple[int, ...]) -> tuple[int, ...] | None:
    try:
        return (torch.ones(left) + torch.ones(right)).shape
    except RuntimeError:
        return None


@prediction(
    "03-predict-shapes",
    hint="A reduction removes dim, stack adds it, chunk rounds up.",
    mistakes=[
        ({"t.sum(dim=1)": (5,)}, "You took dim for the dimension that a sum keeps."),
        ({"stack([t, t], dim=2)": (2, 5, 6)}, "That is the shape that cat gives, and not stack."),
        (
            {"t.chunk(4, dim=1)[-1]": (2, 2, 3)},
            "You gave the last chunk the full size, but it gets what is left.",
        ),
    ],
)
def predict_shapes() -> object:
    t = torch.ones(2, 5, 3)
    return {
        "t.sum(dim=1)": t.sum(dim=1).shape,
        "t.amax(dim=-1, keepdim=True)": t.amax(dim=-1, keepdim=True).shape,
        "stack([t, t], dim=2)": torch.stack([t, t], dim=2).shape,
        "t.chunk(4, dim=1)[-1]": t.chunk(4, dim=1)[-1].shape,
    }


@exercise("03-errors", hint="Follow the shapes step by step, for a batch of four and of one.")
def errors(answer: Callable[[Tensor, Tensor], Tensor]) -> None:
    def reference(predicted: Tensor, target: Tensor) -> Tensor:
        return (predicted[:, 0] - target).abs()

    for batch in 4, 1:
        same_values(answer, reference, numbers(batch, 1), 2 * numbers(batch, seed=1))


@exercise("03-centre-channels", hint="Which dimension are the means lined up with?")
def centre_channels(answer: Callable[[Tensor], Tensor]) -> None:
    def reference(images: Tensor) -> Tensor:
        return torch.stack([channel - channel.mean() for channel in images.unbind(1)], dim=1)

    # Small cases come first, so that a miss is shown in numbers that can be checked by hand.
    for shape in (1, 2, 1, 2), (2, 2, 1, 1), (2, 3, 4, 5):
        same_values(answer, reference, numbers(*shape))


@exercise("03-distances", hint="Broadcast to (N, M, D), then reduce the last dimension.")
def distances(answer: Callable[[Tensor, Tensor], Tensor]) -> None:
    def reference(a: Tensor, b: Tensor) -> Tensor:
        return torch.tensor([[((p - q) ** 2).sum().item() for q in b] for p in a])

    for n, m, d in (2, 3, 4), (3, 3, 2), (1, 2, 1):
        same_values(answer, reference, numbers(n, d), numbers(m, d, seed=1))
