"""Checkers for chapter 4."""

from collections.abc import Callable

import minigrad as torch
from minigrad import Tensor
from minigrad.exercises import exercise, numbers, prediction, same, same_values


@prediction(
    "04-predict-shapes",
    hint="A slice keeps its dimension. Index tensors broadcast.",
    mistakes=[
        ({"t[1, 2:3]": (6,)}, "You dropped the dimension of a slice, as if it were an integer."),
        (
            {"t[i, i]": (3, 3, 6)},
            "You combined every row with every column, but index tensors pair up.",
        ),
    ],
)
def predict_shapes() -> object:
    t, i = torch.ones(4, 5, 6), torch.tensor([0, 2, 2])
    return {
        "t[1, 2:3]": t[1, 2:3].shape,
        "t[..., i]": t[..., i].shape,
        "t[i, i]": t[i, i].shape,
        "t[i[:, None], i]": t[i[:, None], i].shape,
    }


@prediction(
    "04-predict-writes",
    hint="Do the last brackets write into a view or a copy? What does += do with a repeat?",
    mistakes=[
        ([11, 7, 3, 0, 15], "You let the write to v[v > 3][0] reach v, as if a mask gave a view."),
        ([11, 2, 3, 4, 15], "You lost the write to v[:2][[1]], as if a slice gave a copy."),
        ([21, 7, 3, 4, 15], "You added 10 once for each time that a position is named."),
    ],
)
def predict_writes() -> object:
    v = torch.tensor([1, 2, 3, 4, 5])
    v[v > 3][0] = 0
    v[:2][[1]] = 7
    v[[0, 0, 4]] += 10
    return v


@exercise("04-first-negative", hint="v[v < 0] is a copy. What gives positions in v?")
def first_negative(answer: Callable[[Tensor], object]) -> None:
    for before, after in [
        ([3, -1, 4, -5], [3, 0, 4, -5]),
        ([-2, -2, 1], [0, -2, 1]),
        ([0, 7, -6], [0, 7, 0]),
    ]:
        v = torch.tensor(before)
        answer(v)
        same(f"The vector {before} after the call", v, torch.tensor(after))


@exercise("04-last-words", hint="Pair each sentence's number with the position of its last word.")
def last_words(answer: Callable[[Tensor, Tensor], Tensor]) -> None:
    def reference(x: Tensor, lengths: Tensor) -> Tensor:
        return torch.stack([sentence[int(n) - 1] for sentence, n in zip(x, lengths, strict=True)])

    same_values(answer, reference, numbers(2, 3, 2), torch.tensor([2, 1]))
    same_values(answer, reference, numbers(3, 4, 5), torch.tensor([4, 1, 3]))
    same_values(answer, reference, numbers(1, 3, 2), torch.tensor([2]))


@exercise(
    "04-group-means",
    hint="scatter_add gives totals, and sizes too. What is an empty group divided by?",
)
def group_means(answer: Callable[[Tensor, Tensor, int], Tensor]) -> None:
    def reference(values: Tensor, groups: Tensor, count: int) -> Tensor:
        members = [values[groups == group] for group in range(count)]
        return torch.tensor([each.mean().item() if len(each) else 0.0 for each in members])

    same_values(answer, reference, numbers(5), torch.tensor([1, 0, 1, 1, 0]), 2)
    same_values(answer, reference, numbers(4), torch.tensor([2, 0, 2, 2]), 4)
