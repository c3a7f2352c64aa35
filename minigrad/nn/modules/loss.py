"""Losses: each remembers its options and calls `nn.functional`."""

from minigrad._tensor import Tensor
from minigrad.nn import functional as F
from minigrad.nn._arguments import refuse_data
from minigrad.nn.modules.module import Module


class _Loss(Module):
    """`size_average` and `reduce` are PyTorch's old spellings of `reduction`, and are refused."""

    def __init__(self, size_average: None, reduce: None, reduction: str) -> None:
        super().__init__()
        refuse_data(self, size_average, RuntimeError)
        if size_average is not None or reduce is not None:
            raise NotImplementedError(
                'minigrad leaves out size_average and reduce. Pass reduction="sum" for '
                'size_average=False, and reduction="none" for reduce=False.'
            )
        self.reduction = reduction


class MSELoss(_Loss):
    """The mean squared error. See `functional.mse_loss`."""

    def __init__(
        self, size_average: None = None, reduce: None = None, reduction: str = "mean"
    ) -> None:
        super().__init__(size_average, reduce, reduction)

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return F.mse_loss(input, target, reduction=self.reduction)


class CrossEntropyLoss(_Loss):
    """The loss for choosing one class of many, from logits. See `functional.cross_entropy`."""

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: None = None,
        ignore_index: int = -100,
        reduce: None = None,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.register_buffer("weight", weight)
        self.ignore_index = ignore_index
        self.label_smoothing = label_smoothing

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return F.cross_entropy(
            input,
            target,
            self.weight,
            ignore_index=self.ignore_index,
            reduction=self.reduction,
            label_smoothing=self.label_smoothing,
        )


class BCEWithLogitsLoss(_Loss):
    """The loss for yes or no, from logits. See `functional.binary_cross_entropy_with_logits`."""

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: None = None,
        reduce: None = None,
        reduction: str = "mean",
        pos_weight: Tensor | None = None,
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.register_buffer("weight", weight)
        self.register_buffer("pos_weight", pos_weight)

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(
            input, target, self.weight, reduction=self.reduction, pos_weight=self.pos_weight
        )
