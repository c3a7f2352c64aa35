"""Similarity: how alike two vectors are."""

from minigrad._tensor import Tensor
from minigrad.backend.layout import broadcast
from minigrad.nn.functional.normalization import normalize
from minigrad.ops.arguments import check_tensor
from minigrad.ops.spellings import public


@public
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between vectors along `dim`. The two inputs broadcast."""
    check_tensor(x1, "x1")
    check_tensor(x2, "x2")
    shape = broadcast(x1.shape, x2.shape)
    first, second = (normalize(x.expand(shape), dim=dim, eps=eps) for x in (x1, x2))
    return (first * second).sum(dim)
