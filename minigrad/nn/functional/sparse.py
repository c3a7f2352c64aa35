"""Embeddings: looking rows up by their numbers."""

import minigrad.ops as ops
from minigrad._tensor import Tensor
from minigrad.backend import Array, dtypes
from minigrad.core import Op, apply, renamed
from minigrad.core.advanced.promotion import library_of_all
from minigrad.nn._arguments import padding_row
from minigrad.ops.arguments import check_tensor, integer
from minigrad.ops.indexing.keys import Index, all_in_range
from minigrad.ops.spellings import public


@public
def embedding(input: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """Look up rows of `weight`. Row `padding_idx` gets no gradient."""
    rows = look_up(weight, input)
    if padding_idx is None:
        return rows
    is_padding = input.contiguous() == padding_row(padding_idx, len(weight))
    return renamed(ops.where(is_padding.unsqueeze(-1), rows.detach(), rows), "EmbeddingBackward0")


@public
def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """Add a last dimension that is 1 at each label and 0 elsewhere.

    >>> torch.nn.functional.one_hot(torch.tensor([2, 0]))
    tensor([[0, 0, 1],
            [1, 0, 0]])
    """
    check_tensor(tensor, "the input of one_hot")
    if tensor.dtype != dtypes.int64:
        raise RuntimeError(f"one_hot needs int64 labels, but got {tensor.dtype}. Use .long().")
    if not tensor.numel() and num_classes < 1:
        raise RuntimeError("one_hot has no labels to count the classes from. Pass num_classes.")
    count = int(tensor.max()) + 1 if num_classes == -1 else integer(num_classes, "num_classes")
    if not all_in_range(tensor, count):
        raise RuntimeError(
            f"one_hot got labels from {int(tensor.min())} to {int(tensor.max())}, but with {count} "
            f"classes they must be from 0 to {count - 1}."
        )
    return apply(OneHot, tensor, count)


class OneHot(Op):
    def forward(self, input: Array, count: int) -> Array:
        rows = self.xp.zeros((input.size, count), dtype="int64")
        rows[self.xp.arange(input.size, dtype="int64"), input.ravel()] = 1
        return rows.reshape(*input.shape, count)


def look_up(weight: Tensor, indices: Tensor) -> Tensor:
    """The rows of `weight` that `indices` lists."""
    check_tensor(indices, "the input of an embedding")
    library_of_all([weight, indices])
    if indices._array.dtype not in ("int64", "int32") or weight.ndim != 2:
        raise RuntimeError(
            f"an embedding needs integer indices and a 2-D weight, but got {indices.dtype} and "
            f"shape {tuple(weight.shape)}. Pass the numbers of the rows, as .long()."
        )
    if not all_in_range(indices, len(weight)):
        raise IndexError(
            f"index out of range: an embedding has rows 0 to {len(weight) - 1}, but got indices "
            f"from {int(indices.min())} to {int(indices.max())}. num_embeddings must be above "
            "the largest index."
        )
    return renamed(apply(Index, weight, [indices]), "EmbeddingBackward0")
