"""Checkers for chapter 1."""

from collections.abc import Callable
from typing import Any

import numpy as np

import minigrad as torch
from minigrad import Tensor
from minigrad.exercises import exercise, numbers, prediction, same, same_gradients


@prediction(
    "01-predict-sharing",
    hint="The array is float64. Which lines have anything to convert?",
    mistakes=[
        ({"a": [1, 2]}, "For 'a' you assumed that double() always copies."),
        ({"b": [11, 12]}, "For 'b' you assumed that a float32 tensor can share float64 memory."),
        ({"c": [11, 12]}, "For 'c' you assumed that tensor() shares, as from_numpy() does."),
    ],
)
def predict_sharing() -> object:
    array = np.array([1.0, 2.0])
    a = torch.from_numpy(array).double()
    b = torch.from_numpy(array).float()
    c = torch.tensor(array)
    array += 10
    return {"a": a, "b": b, "c": c}


@prediction(
    "01-predict-dtypes",
    hint="A Python number or a tensor with no dimensions does not widen a tensor of its own kind.",
    mistakes=[
        ({"pixels + 1": torch.int64}, "You let a Python integer count as an int64 tensor."),
        (
            {"pixels / 255": torch.float64},
            "float64 is what NumPy gives for a division of integers.",
        ),
        ({"pixels / 255": torch.uint8}, "You took / for an integer division, which is //."),
        (
            {"pixels + tensor(1)": torch.int64},
            "You let tensor(1) count in full, but it has no dimensions.",
        ),
        (
            {"pixels + tensor([1])": torch.uint8},
            "You took tensor([1]) for a single number, but it has a dimension.",
        ),
    ],
)
def predict_dtypes() -> object:
    pixels = torch.tensor([0, 255], dtype=torch.uint8)
    return {
        "pixels + 1": (pixels + 1).dtype,
        "pixels / 255": (pixels / 255).dtype,
        "pixels + tensor(1)": (pixels + torch.tensor(1)).dtype,
        "pixels + tensor([1])": (pixels + torch.tensor([1])).dtype,
    }


@exercise("01-centred", hint="Convert to float32, and write only to memory that you know is yours.")
def centred(answer: Callable[[Any], Tensor]) -> None:
    cases = [([1, 2, 6], "float64"), ([4, 0, 5], "float32"), ([[3, 8], [1, 2]], "int64")]
    for values, dtype in cases:
        array = np.array(values, dtype)
        expected = torch.tensor(array - array.mean(), dtype=torch.float32)
        same(f"The result for the {dtype} array {values}", answer(array), expected)
        same(f"The caller's {dtype} array after the call", array.tolist(), values)


@exercise("01-extremes", hint="`tensor` drops the history of the tensors in a list. What keeps it?")
def extremes(answer: Callable[[Tensor], Tensor]) -> None:
    for x in (numbers(4), numbers(2, 3, seed=1).double()):
        same_gradients(answer, lambda x: torch.stack([x.min(), x.max()]), x.requires_grad_())
