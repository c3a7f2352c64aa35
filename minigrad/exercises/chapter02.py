"""Checkers for chapter 2."""

from collections.abc import Callable

import minigrad as torch
from minigrad import Tensor
from minigrad.exercises import exercise, prediction, same, shares


@prediction(
    "02-predict-layout",
    hint="Start from the strides (12, 4, 1), and apply the permutation and each index in turn.",
    mistakes=[
        (
            {"strides": (3, 1)},
            "Those are the strides of a contiguous copy, but nothing here copies.",
        ),
        ({"strides": (1, 4)}, "You left the step of the slice out of its stride."),
        (
            {"offset": 1},
            "You counted the start of the slice in the offset, but not the integer index.",
        ),
        (
            {"offset": 12},
            "You counted the integer index in the offset, but not the start of the slice.",
        ),
    ],
)
def predict_layout() -> object:
    y = torch.arange(24).view(2, 3, 4).permute(2, 0, 1)[1::2, 1]
    return {"shape": y.shape, "strides": y.stride(), "offset": y.storage_offset()}


@prediction(
    "02-predict-views",
    hint="A split always works. A merge needs outer stride = inner size * inner stride.",
    mistakes=[
        (
            {"m[:, :3].reshape(-1)": True},
            "You assumed that reshape never copies. Can one stride step over those gaps?",
        ),
        (
            {"m[:, ::3].reshape(-1)": False},
            "You assumed that any gap forces a copy. Are these gaps all alike?",
        ),
        (
            {"m.t().reshape(2, 3, 4)": False},
            "You assumed that reshape copies whatever is not contiguous.",
        ),
    ],
)
def predict_views() -> object:
    m = torch.arange(24).view(4, 6)
    results = {
        "m[1:3].reshape(-1)": m[1:3].reshape(-1),
        "m[:, :3].reshape(-1)": m[:, :3].reshape(-1),
        "m[:, ::3].reshape(-1)": m[:, ::3].reshape(-1),
        "m.t().reshape(2, 3, 4)": m.t().reshape(2, 3, 4),
    }
    address = m.untyped_storage().data_ptr()
    return {code: t.untyped_storage().data_ptr() == address for code, t in results.items()}


@exercise("02-split-heads", hint="First split the last dimension in two, then move one of them.")
def split_heads(answer: Callable[[Tensor, int], Tensor]) -> None:
    for time, features, heads in [(3, 4, 2), (2, 12, 3)]:
        x = torch.arange(time * features).view(time, features)
        what = f"split_heads({x.tolist()}, {heads})"
        expected = torch.stack(x.chunk(heads, dim=1))
        result = answer(x, heads)
        same(what, result, expected)
        shares(what, result, x, memory=True)


@exercise(
    "02-antidiagonal",
    hint="Use m.stride() and m.storage_offset(). Which cell is m[0, -1], and how far is m[1, -2]?",
)
def antidiagonal(answer: Callable[[Tensor], Tensor]) -> None:
    grid = torch.arange(42).view(6, 7)
    for m in (torch.arange(9).view(3, 3), grid[1:5, 2:6], grid[::2, 1::2]):
        what = (
            f"antidiagonal(m) for {m.tolist()}, strides {m.stride()}, offset {m.storage_offset()}"
        )
        expected = m.flip(1).diagonal()
        result = answer(m)
        same(what, result, expected)
        shares(what, result, m, memory=True)
