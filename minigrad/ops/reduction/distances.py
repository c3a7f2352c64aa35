"""Distances: `cdist`, between all pairs of rows."""

import math
from typing import Any

from minigrad.backend import Array, Shape, broadcast
from minigrad.core import Args, Op, Tensor, apply, renamed
from minigrad.ops.arguments import check_floating, check_same_dtype, check_tensor, number
from minigrad.ops.pointwise.masking import where
from minigrad.ops.reduction.sum_mean_prod import SumAlong
from minigrad.ops.reduction.variances_norms import Norm
from minigrad.ops.shape.cat_stack import cat
from minigrad.ops.spellings import public


class Cdist(Op):
    """A few rows at a time, so that the differences of all the pairs never exist at once."""

    plain_rules = True

    def forward(self, x1: Array, x2: Array, p: float) -> Array:
        norm, last = Norm(), (max(x1.ndim, x2.ndim),)
        norm.xp = self.xp
        blocks = _few_rows(x1.shape, x2.shape)
        gaps = (x1[..., rows, None, :] - x2[..., None, :, :] for rows in blocks)
        return self.xp.concatenate([norm.forward(gap, last, False, p) for gap in gaps], axis=-2)

    def d_x1(self, grad: Any, x1: Any, x2: Any, result: Any, p: float) -> Any:
        parts = []
        for rows in _few_rows(x1.shape, x2.shape):
            gap, part = x1[..., rows, None, :] - x2[..., None, :, :], (..., rows, slice(None))
            slopes = _slopes(grad[part], gap, result[part], p)
            parts.append(self.use(SumAlong, slopes, (gap.ndim - 2,), False))
        return cat(parts, -2) if isinstance(grad, Tensor) else self.xp.concatenate(parts, -2)

    def d_x2(self, grad: Any, x1: Any, x2: Any, result: Any, p: float) -> Any:
        return self.d_x1(grad.mT, x2, x1, result.mT, p)

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Tensor:
        (x1, x2, p), ones = args, result.new_ones(result.shape)
        pairs = zip((x1, x2), tangents, strict=True)
        t1, t2 = (x.new_zeros(x.shape) if t is None else t for x, t in pairs)
        gap, moved = x1.unsqueeze(-2) - x2.unsqueeze(-3), t1.unsqueeze(-2) - t2.unsqueeze(-3)
        return (_slopes(ones, gap, result, p) * moved).sum(-1)  # type: ignore[no-any-return]


def _slopes(grad: Tensor, gap: Tensor, result: Tensor, p: float) -> Any:
    return Norm().d_input(grad, gap, result, (gap.ndim - 1,), False, p) if p else gap * 0


def _few_rows(a: Shape, b: Shape) -> list[slice]:
    per_row = math.prod(broadcast(a[:-2], b[:-2])) * b[-2] * b[-1]
    count = max(2**17 // max(per_row, 1), 1)
    return [slice(start, start + count) for start in range(0, a[-2] or 1, count)]


@public
def cdist(
    x1: Tensor,
    x2: Tensor,
    p: float = 2.0,
    compute_mode: str = "use_mm_for_euclid_dist_if_necessary",
) -> Tensor:
    """The distance from each row of `x1` to each row of `x2`.

    >>> torch.cdist(torch.zeros(1, 2), torch.tensor([[3.0, 4.0], [1.0, 0.0]]))
    tensor([[5., 1.]])
    """
    for rows in x1, x2:
        check_tensor(rows, "each input of cdist")
        check_floating(rows, "cdist")
    check_same_dtype("cdist", x1, x2)
    if min(x1.ndim, x2.ndim) < 2 or x1.shape[-1] != x2.shape[-1] or p < 0:
        raise RuntimeError(
            "cdist needs matrices whose rows are equally long, and a p of 0 or more, but got the "
            f"shapes {tuple(x1.shape)} and {tuple(x2.shape)} and p={p}"
        )
    by_product = {
        "use_mm_for_euclid_dist_if_necessary": max(x1.shape[-2], x2.shape[-2]) > 25,
        "use_mm_for_euclid_dist": True,
        "donot_use_mm_for_euclid_dist": False,
    }
    if compute_mode not in by_product:
        raise ValueError(f"compute_mode is one of {list(by_product)}, not {compute_mode!r}")
    if p != 2 or not by_product[compute_mode]:
        return apply(Cdist, x1, x2, number(p))
    # |a - b|² = |a|² - 2 a·b + |b|² loses a few digits, but never holds all the differences.
    squares = (-2 * x1) @ x2.mT + (x1 * x1).sum(-1, True) + (x2 * x2).sum(-1, True).mT
    touching = squares <= 0  # where the root has no slope
    return renamed(where(touching, 0, where(touching, 1, squares).sqrt()), "ViewBackward0")
