"""Checkers for chapter 9."""

from collections.abc import Callable

import minigrad as torch
from minigrad import Tensor
from minigrad.exercises import exercise, numbers, prediction, same_values
from minigrad.exercises.judging import node_names, require, same_in_a_program


@prediction(
    "09-predict-errors",
    hint="What did the op save, and whose counter sees the write?",
    mistakes=[
        (
            {"y = a.exp(); a += 1": False},
            "You assumed that every op saves its input. What does the derivative of exp use?",
        ),
        ({"y = a.log(); a = a + 1": False}, "You took `a = a + 1` for a write."),
        (
            {"y = a.tanh(); y.detach().zero_()": True},
            "You gave detach() a version counter of its own.",
        ),
        ({"y = a[:2] ** 2; a[2] = 0": True}, "You gave each element a version of its own."),
    ],
)
def predict_errors() -> object:
    def works(line: str) -> bool:
        names = {"a": torch.ones(3, requires_grad=True) + 1}
        exec(line, names)
        try:
            names["y"].sum().backward()
        except RuntimeError:
            return False
        return True

    lines = [
        "y = a.exp(); a += 1",
        "y = a.log(); a += 1",
        "y = a.log(); a = a + 1",
        "y = a.tanh(); y.detach().zero_()",
        "y = a[:2] ** 2; a[2] = 0",
        "y = a.relu_(); y *= 2",
    ]
    return {line: works(line) for line in lines}


@prediction(
    "09-predict-view",
    hint="Write each element of the final y in terms of x.",
    mistakes=[
        ([2, 10, 10], "You left the assignment to y[2] out of the graph."),
        ([3, 10, 0], "You let `tail` miss the assignment to y[2], but it is a view of y."),
        ([3, 2, 0], "You took `tail` for a copy, so its write never reached y."),
    ],
)
def predict_view() -> object:
    x = torch.tensor([1.0, 2.0, 3.0], requires_grad=True)
    y = x * 2
    tail = y[1:]
    y[2] = x[0]
    tail *= 5
    y.sum().backward()
    return x.grad


@exercise("09-softmax", hint="Keep all three steps. Which of them write, and to whose memory?")
def softmax(answer: Callable[[Tensor], Tensor]) -> None:
    # exp(200) is too large for float32, so only a shift by the largest score suits them all.
    spread = torch.tensor([-400.0, 199.0, 200.0, 0.0])
    for scores in numbers(3), numbers(5, seed=1) + 200, numbers(3) - 200, spread:
        same_values(answer, lambda scores: scores.softmax(0), scores)
        same_in_a_program(answer, lambda scores: scores.softmax(0), scores.requires_grad_())
    _does_without(answer, "softmax")


@exercise("09-running-product", hint="Collect the products in a list, and stack them.")
def running_product(answer: Callable[[Tensor], Tensor]) -> None:
    def reference(x: Tensor) -> Tensor:
        return torch.stack([x[: i + 1].prod() for i in range(len(x))])

    for x in numbers(4), torch.tensor([2.0, 0.0, 3.0]), numbers(1):
        same_values(answer, reference, x)
        same_in_a_program(answer, reference, x.requires_grad_())
    _does_without(answer, "cumprod")


def _does_without(answer: Callable[[Tensor], Tensor], op: str) -> None:
    used = any(op in name.lower() for name in node_names(answer(numbers(3, requires_grad=True))))
    require(not used, "The method", expected="steps of your own", got=f"a call of {op}")
