"""Losses: how far a prediction is from its target, as one number."""

import math
import warnings
from typing import Any

from minigrad._tensor import Tensor
from minigrad.backend import Array, Shape, broadcast, dtypes
from minigrad.core import Args, Elementwise, Linear, Op, apply, notify, renamed
from minigrad.core.advanced.promotion import library_of_all
from minigrad.nn._arguments import reduction_of
from minigrad.nn.functional.activation import logsigmoid
from minigrad.ops import where
from minigrad.ops.arguments import check_floating, check_same_dtype, check_tensor
from minigrad.ops.indexing.keys import Index, all_in_range, key_along
from minigrad.ops.likeness import also_saving
from minigrad.ops.pointwise.activations import Sigmoid
from minigrad.ops.reduction.softmax_logsumexp import LogSoftmax
from minigrad.ops.spellings import public


@public
def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The squared difference. `reduction` is "mean", "sum" or "none", as for every loss.

    `size_average=False` is an old way to say "sum", and `reduce=False` to say "none".

    >>> torch.nn.functional.mse_loss(torch.tensor([1.0, 5.0]), torch.tensor([1.0, 2.0]))
    tensor(4.5000)
    """
    a, b = _comparable("mse_loss", input, target)
    reduction = reduction_of(size_average, reduce, reduction)
    if reduction in ("mean", "sum"):
        count = math.prod(broadcast(a._array.shape, b._array.shape)) if reduction == "mean" else 1
        loss = apply(MseLoss, a, b, count)
        if a is input and b is target:
            return loss
    else:
        loss = _reduce((a - b).square(), reduction)
    return also_saving(renamed(loss, MseLoss.label), input=input, target=target)


class MseLoss(Op):
    """The sum of the squared differences, over `count`."""

    plain_rules, widens_half = True, True

    def forward(self, input: Array, target: Array, count: int) -> Array:
        difference = input - target
        difference *= difference
        return difference.sum() / count

    def d_input(self, grad: Tensor, input: Tensor, target: Tensor, count: int) -> Tensor:
        return (input - target) * (grad / (count / 2))

    def d_target(self, grad: Tensor, input: Tensor, target: Tensor, count: int) -> Tensor:
        return self.d_input(grad, target, input, count)

    def jvp(self, args: Args, tangents: list[Any], result: Tensor) -> Tensor:
        (input, target, count), (d_input, d_target) = args, tangents
        change = (0 if d_input is None else d_input) - (0 if d_target is None else d_target)
        tangent: Tensor = ((input - target) * change).sum() / (count / 2)
        return tangent


@public
def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The absolute difference."""
    input, target = _comparable("l1_loss", input, target)
    return _reduce((input - target).abs(), reduction_of(size_average, reduce, reduction))


@public
def huber_loss(
    input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0
) -> Tensor:
    """Half the squared difference up to `delta`, and a straight line from there on."""
    sides = _comparable("huber_loss", input, target)
    if delta <= 0:
        raise RuntimeError(f"huber_loss needs a positive delta, but got {delta}.")
    losses = apply(Huber, *sides, float(delta))
    if input.is_floating_point():
        losses = losses.to(input.dtype)  # unlike the other losses, whatever the target's
    return renamed(_reduce(losses, reduction), "HuberLossBackward0")


@public
def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Tensor:
    """`huber_loss` over `beta`: the absolute difference, with its corner rounded off."""
    input, target = _comparable("smooth_l1_loss", input, target)
    reduction = reduction_of(size_average, reduce, reduction)
    if beta < 0:
        raise RuntimeError(f"smooth_l1_loss needs a beta of 0 or more, but got {beta}.")
    if input._array.dtype.type(beta) == 0:  # which a tiny one is, in float32
        return _reduce((input - target).abs(), reduction)
    return renamed(_reduce(apply(SmoothL1, input, target, float(beta)), reduction), SmoothL1.label)


class Huber(Elementwise):
    plain_rules = True

    def forward(self, input: Array, target: Array, delta: float) -> Array:
        difference = input - target
        slope = self.xp.clip(difference, -delta, delta)
        difference -= 0.5 * slope
        difference *= slope
        return difference

    def d_input(self, grad: Tensor, input: Tensor, target: Tensor, delta: float) -> Tensor:
        return (input - target).clip(-delta, delta) * grad

    def d_target(self, grad: Tensor, input: Tensor, target: Tensor, delta: float) -> Tensor:
        return self.d_input(grad, target, input, delta)


class SmoothL1(Huber):
    label = "SmoothL1LossBackward0"

    def forward(self, input: Array, target: Array, delta: float) -> Array:
        difference = input - target
        slope = self.xp.clip(difference / delta, -1, 1)
        difference -= (0.5 * delta) * slope
        difference *= slope
        return difference

    def d_input(self, grad: Tensor, input: Tensor, target: Tensor, delta: float) -> Tensor:
        return ((input - target) / delta).clip(-1, 1) * grad


@public
def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    """`target * (log(target) - input)`, for an `input` that holds log-probabilities.

    The KL divergence of each sample, averaged over the batch, is `reduction="batchmean"`.
    """
    _check_tensors(input, target)
    for tensor in input, target:
        check_floating(tensor, "kl_div", RuntimeError)
    if reduction == "mean" and size_average is None and reduce is None:
        warnings.warn(
            'reduction="mean" divides by the number of classes too, so the result is no KL '
            'divergence. Pass reduction="batchmean" for that.',
            stacklevel=3,
        )
    reduction = reduction_of(size_average, reduce, reduction)
    notify("loss_called", "kl_div", input, target, reduction)
    if log_target:
        losses = target.exp() * (target - input)
    else:
        losses = target * (target + (target == 0)).log() - target * input  # 0 * log(0) is 0
    if reduction == "batchmean":
        return losses.sum() / len(input) if input.ndim else losses.sum()
    return _reduce(losses, reduction)


@public
def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """`-(target * log(p) + (1 - target) * log(1 - p))`, for an `input` of probabilities `p`.

    Each log stops at -100. With the scores before a sigmoid, the loss "with logits" is more exact.
    """
    _check_same_shape(input, target)
    check_same_dtype("binary_cross_entropy", input, target)
    _check_scores(input)
    for name, tensor in ("input", input), ("target", target):
        if tensor.numel() and not (tensor._array.min() >= 0 and tensor._array.max() <= 1):
            raise RuntimeError(
                f"All elements of the {name} must be between 0 and 1. If the model gives raw "
                "scores, end it with a sigmoid, or use BCEWithLogitsLoss."
            )
    losses = _weighted(apply(BinaryCrossEntropy, input, target), weight, "weight")
    loss = _reduce(losses, reduction_of(size_average, reduce, reduction))
    return renamed(loss, BinaryCrossEntropy.label)


class BinaryCrossEntropy(Elementwise):
    def forward(self, input: Array, target: Array) -> Array:
        log_p = self.xp.maximum(-100, self.xp.log(input))
        log_not_p = self.xp.maximum(-100, self.xp.log1p(-input))
        return (target - 1) * log_not_p - target * log_p

    def d_input(self, grad: Tensor, input: Tensor, target: Tensor) -> Tensor:
        return grad * (input - target) / (input * (1 - input)).clamp(min=1e-12)

    def d_target(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * ((-input).log1p() - input.log())


@public
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """`-(target * log(p) + (1 - target) * log(1 - p))` for `p = sigmoid(input)`, without overflow.

    `weight` multiplies the whole loss, and `pos_weight` its first term.
    """
    _check_same_shape(input, target)
    _check_scores(input)
    if not target.dtype.is_floating_point:
        raise RuntimeError(f"The target must hold floats, but is {target.dtype}. Use .float().")
    notify("loss_called", "binary_cross_entropy_with_logits", input, target, reduction)
    if pos_weight is None:
        losses = apply(LogisticLoss, input, target)
    else:
        hits = _weighted(logsigmoid(input), pos_weight, "pos_weight")
        losses = (target - 1) * logsigmoid(-input) - target * hits
    losses = _weighted(losses, weight, "weight")
    loss = _reduce(losses.to(target.dtype), reduction_of(size_average, reduce, reduction))
    return renamed(loss, "BinaryCrossEntropyWithLogitsBackward0")


class LogisticLoss(Elementwise):
    plain_rules = True

    def forward(self, input: Array, target: Array) -> Array:
        # Split the logit at zero, so that exp never sees a positive number.
        straight = self.xp.clip(input, 0, math.inf) - input * target
        return straight + self.xp.log1p(self.xp.exp(-abs(input)))

    def d_input(self, grad: Tensor, input: Tensor, target: Tensor) -> Tensor:
        return (self.use(Sigmoid, input) - target) * grad

    def d_target(self, grad: Tensor, input: Tensor) -> Tensor:
        return -input * grad


@public
def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Minus the log-probability that `input`, of shape (batch, classes, ...), gives each label.

    `weight` has one entry for each class. Labels equal to `ignore_index` do not count.
    """
    _check_tensors(input, target)
    _check_scores(input)
    reduction = reduction_of(size_average, reduce, reduction)
    notify("loss_called", "nll_loss", input, target, reduction)
    return _label_loss(input, target, weight, ignore_index, reduction, smoothing=0.0)


@public
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """`nll_loss` of `log_softmax`: give it raw scores (logits), never probabilities.

    `target` holds labels or, if it has the input's shape, a probability for each class.
    `label_smoothing` spreads that share of the target evenly over all classes.

    >>> torch.nn.functional.cross_entropy(torch.zeros(1, 4), torch.tensor([2])).exp()
    tensor(4.)
    """
    _check_tensors(input, target)
    reduction = reduction_of(size_average, reduce, reduction)
    if not 0 <= label_smoothing <= 1:
        raise RuntimeError(f"label_smoothing must be between 0 and 1, but got {label_smoothing}.")
    notify("loss_called", "cross_entropy", input, target, reduction)
    class_dim = 1 if input._array.ndim > 1 else 0
    if input._array.shape != target._array.shape:
        _check_scores(input)
        log_probs = apply(LogSoftmax, input, class_dim)
        return _label_loss(log_probs, target, weight, ignore_index, reduction, label_smoothing)

    if input.ndim == 0 or not target.dtype.is_floating_point or ignore_index >= 0:
        raise RuntimeError(
            f"A target with the input's shape, {tuple(input.shape)}, means class probabilities: it "
            f"must hold floats (it is {target.dtype}), and ignore_index does not apply. "
            "To use labels, give the input a score for each class (before any argmax), and the "
            "target one dimension fewer."
        )
    n_classes = input.shape[class_dim]
    if label_smoothing:
        target = target * (1 - label_smoothing) + label_smoothing / n_classes
    terms = (input.log_softmax(class_dim) * target).movedim(class_dim, -1)
    if weight is not None:
        _check_class_weight(weight, n_classes)
        terms = terms * weight
    loss = _reduce(-terms.sum(-1), reduction)
    return renamed(loss, "DivBackward1" if reduction == "mean" else "NegBackward0")


def _label_loss(
    log_probs: Tensor,
    target: Tensor,
    weight: Tensor | None,
    ignore_index: int,
    reduction: str,
    smoothing: float,
) -> Tensor:
    _check_labels(log_probs, target)
    rows, shape = log_probs, target._array.shape
    labels = target if target._array.itemsize == 8 else target.long()
    if rows._array.ndim == 2 and reduction == "mean" and weight is None and not smoothing:
        if ignore_index < 0 and all_in_range(labels, rows._array.shape[1]):  # none is ignored
            return apply(NllLoss, rows, labels)
    if log_probs.ndim == 1:
        rows, labels, shape = log_probs.unsqueeze(0), labels.reshape(1), log_probs.shape[1:]
    elif log_probs.ndim > 2:
        rows, labels = log_probs.movedim(1, -1).flatten(0, -2), labels.flatten()

    # An ignored label is looked up as class 0 and masked afterwards. Selecting the others would
    # make a GPU stop and tell us how many there are.
    counts = kept = labels != ignore_index
    labels = labels * kept
    if weight is not None:
        _check_class_weight(weight, rows.shape[1])
        if weight.dtype != rows.dtype or weight.requires_grad:
            raise RuntimeError(f"Class weights must be {rows.dtype}, and must not require grad.")
    picked = pick(rows, labels)
    if weight is not None:
        counts = weight[labels] * kept
        picked = picked * counts
    if smoothing:
        spread = (rows if weight is None else rows * weight).mean(1)
        picked = (1 - smoothing) * picked + smoothing * spread
    losses = where(kept, -picked, 0)
    also_saving(losses, input=log_probs, target=target, weight=weight)

    if reduction == "mean":
        loss = losses.sum() / counts.sum()
    elif reduction == "none" and log_probs.ndim != 2:
        loss = losses.view(shape)
        if log_probs.ndim not in (1, 4) and not smoothing:
            return loss  # PyTorch's is a view in just these cases
        loss = loss.clone()
    else:
        loss = _reduce(losses, reduction)
    if smoothing:
        return renamed(loss, "AddBackward0")
    return renamed(loss, "NllLossBackward0" if log_probs.ndim <= 2 else "NllLoss2DBackward0")


def _reduce(losses: Tensor, reduction: str) -> Tensor:
    if reduction == "mean":
        return losses.mean()
    if reduction == "sum":
        return losses.sum()
    if reduction == "none":
        return losses
    raise ValueError(f'reduction must be "mean", "sum" or "none", but got {reduction!r}.')


def _weighted(losses: Tensor, weight: Tensor | None, name: str) -> Tensor:
    if weight is None:
        return losses
    check_tensor(weight, name)
    return losses * weight.expand_as(losses)


def _comparable(loss: str, input: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """The two sides of a difference, in one floating-point dtype."""
    _check_tensors(input, target)
    if input.shape != target.shape:
        warnings.warn(
            f"{loss} got an input of shape {tuple(input.shape)} and a target of shape "
            f"{tuple(target.shape)}. Broadcasting will compare pairs that you probably did not "
            "mean. Give them the same shape, with squeeze or unsqueeze.",
            stacklevel=4,
        )
    if input.dtype != target.dtype:
        # They are compared once broadcast, so a 0-dim one has as much say as the other.
        dtype = dtypes.dtype_of(dtypes.promote(input.dtype.numpy, target.dtype.numpy))
        input, target = input.to(dtype), target.to(dtype)
    if not target.ndim:
        target = target.to(input.device)  # a single number may wait on the CPU
    check_floating(input, loss, NotImplementedError)
    return input, target


def _check_same_shape(input: Tensor, target: Tensor) -> None:
    _check_tensors(input, target)
    if input.shape != target.shape:
        raise ValueError(
            f"The target's size, {tuple(target.shape)}, must be the same as the input's, "
            f"{tuple(input.shape)}. Match them with squeeze or unsqueeze."
        )


def _check_tensors(input: object, target: object) -> None:
    if not (isinstance(input, Tensor) and isinstance(target, Tensor)):
        raise TypeError(
            f"A loss compares two tensors, but got {type(input).__name__} and "
            f"{type(target).__name__}. torch.tensor(data) makes one."
        )


def _check_scores(input: Tensor) -> None:
    if input._array.dtype.kind != "f":
        raise NotImplementedError(
            f"The input of this loss must hold floats, but is {input.dtype}. The model's scores "
            "come first, with no argmax or rounding, and the target second."
        )


def _check_labels(input: Tensor, target: Tensor) -> None:
    shape, given = input._array.shape, target._array.shape
    if not shape:
        raise ValueError("The input needs a dimension of classes, but it is a single number.")
    expected = shape[:1] + shape[2:] if len(shape) > 1 else ()
    if given != expected and not (len(shape) == 1 and given == (1,)):
        wrong_batch = not expected or given[:1] != expected[:1]
        if len(shape) > 2 and given == shape[:-1]:
            fix = "If the classes come last, move them with input.movedim(-1, 1)."
        elif target.numel() == math.prod(expected):
            fix = f"Use target.reshape({expected})."
        else:
            fix = "Each sample needs one label: its class's number."
        raise (ValueError if wrong_batch else RuntimeError)(
            f"An input of shape {shape}, read as (batch, classes, ...), needs labels of shape "
            f"{expected}, but got {given}. {fix}"
        )
    if target.dtype not in (dtypes.int64, dtypes.uint8):
        raise RuntimeError(f"Labels must be int64 (Long), but got {target.dtype}. Use .long().")


def _check_class_weight(weight: Tensor, n_classes: int) -> None:
    check_tensor(weight, "weight")
    if weight.shape != (n_classes,):
        raise RuntimeError(
            f"weight needs one entry for each of {n_classes} classes, "
            f"but has shape {tuple(weight.shape)}."
        )


class NllLoss(Linear):
    """Minus the mean of `input[i, labels[i]]`: the usual case of `nll_loss`, as one node."""

    plain_rules, widens_half = True, True

    def forward(self, input: Array, labels: Array) -> Array:
        rows = self.xp.arange(len(labels), dtype="int64")
        return (0 - input[rows, labels].sum()) / len(labels)  # `-sum` would print a loss of -0.

    def d_input(self, grad: Tensor, input: Tensor, labels: Tensor) -> Tensor:
        return self.use(Blame, grad, tuple(input.shape), labels)  # PyTorch saves the whole input


class Blame(Linear):
    """Zeros, but for an equal share of minus `input` at each row's label."""

    label = "NllLossBackwardBackward0"

    def forward(self, input: Array, shape: Shape, labels: Array) -> Array:
        shares = self.xp.zeros(shape, dtype=input.dtype)
        shares[self.xp.arange(len(labels), dtype="int64"), labels] = -input / len(labels)
        return shares

    def d_input(self, grad: Tensor, labels: Tensor) -> Tensor:
        return apply(NllLoss, grad, labels)


def pick(log_probs: Tensor, target: Tensor) -> Tensor:
    """`log_probs[i, target[i]]` for each row `i`."""
    library_of_all([log_probs, target])
    n_classes = log_probs.shape[1]
    if not all_in_range(target, n_classes):
        label = int(target.min()) if target.min() < 0 else int(target.max())
        raise IndexError(
            f"Target {label} is out of bounds: the input has scores for {n_classes} classes, so "
            f"labels go from 0 to {n_classes - 1}. Count labels from 0, and give the last layer "
            "one output for each class."
        )
    return apply(Index, log_probs, key_along(target, 1, keepdim=False))
