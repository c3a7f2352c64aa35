"""Dropout."""

from __future__ import annotations

from minigrad._tensor import Tensor
from minigrad.nn._arguments import check_probability
from minigrad.ops.arguments import check_tensor
from minigrad.ops.creation.constants import empty_like
from minigrad.ops.spellings import public


@public
def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zero each element with probability `p`, and scale up the rest to keep the expected value."""
    check_probability(p)
    check_tensor(input, "the input of dropout")
    if not training or p == 0 or input.numel() == 0:
        return input
    scale = 0 if p == 1 else empty_like(input).bernoulli_(1 - p).div_(1 - p)
    return input.mul_(scale) if inplace else input * scale
