"""Attention."""

from __future__ import annotations

import math

from minigrad._tensor import Tensor
from minigrad.backend import dtypes
from minigrad.nn.functional.dropout_layers import dropout
from minigrad.ops.creation.constants import empty_like, ones
from minigrad.ops.spellings import public


@public
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
) -> Tensor:
    """Compute `softmax(query @ key.mT / sqrt(width)) @ value`.

    A boolean `attn_mask` is True where a query may look, and a float one is added to the scores.
    `is_causal` lets query i see keys 0 to i. A query that may see nothing gives zeros.
    """
    if is_causal and attn_mask is not None:
        raise RuntimeError("Pass attn_mask or is_causal=True, not both: put causality in the mask.")
    if attn_mask is not None and attn_mask.dtype not in (dtypes.bool_, dtypes.float32, query.dtype):
        raise RuntimeError(f"attn_mask must be bool or {query.dtype}, but got {attn_mask.dtype}.")
    if scale is None:
        scale = 1 / math.sqrt(query.shape[-1])
    if query.dtype == key.dtype == value.dtype == dtypes.float16:  # the scores would overflow
        wide = query.float(), key.float(), value.float()
        result = _attend(*wide, attn_mask, dropout_p, is_causal, scale).half()
    else:
        result = _attend(query, key, value, attn_mask, dropout_p, is_causal, scale)

    # In the usual case PyTorch has a fused kernel, whose result lies in memory as the query does.
    # So heads that were split off by view and transpose can be joined by transpose and view.
    usual = query.ndim == 4 and query.shape[:2] == key.shape[:2] and query.shape == result.shape
    if usual and not dropout_p and query.stride(-1) == 1 and not query.is_contiguous():
        return empty_like(query).copy_(result)
    return result


def _attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    dropout_p: float,
    is_causal: bool,
    scale: float,
) -> Tensor:
    scores = (query * scale) @ key.mT
    if is_causal:
        future = ones(scores.shape[-2:], dtype=dtypes.bool_, device=scores.device).triu(1)
        scores = scores + _minus_infinity_at(future, scores)
    if mask is None:
        return dropout(scores.softmax(-1), dropout_p) @ value

    if mask.dtype == dtypes.bool_:
        mask = _minus_infinity_at(~mask, scores)
    # The softmax of nothing but -inf is NaN. Let such a query see every key, then zero its result.
    blind = (mask == -math.inf).all(-1, keepdim=True)
    scores = scores + mask.masked_fill(blind, 0).to(scores.dtype).expand_as(scores)
    return (dropout(scores.softmax(-1), dropout_p) @ value).masked_fill(blind, 0)


def _minus_infinity_at(hidden: Tensor, like: Tensor) -> Tensor:
    return like.new_zeros(hidden.shape).masked_fill(hidden, -math.inf)
