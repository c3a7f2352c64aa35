"""Arguments: the checks that several layers share."""

import operator
import warnings
from collections.abc import Sequence

from minigrad._left_out import POINTER
from minigrad._tensor import Tensor
from minigrad.ops.arguments import check_tensor

Pair = int | Sequence[int]

_SIZES = {1: "length", 2: "height, width"}


def pair(name: str, value: Pair, n_dims: int = 2) -> tuple[int, ...]:
    """Turn one number for all directions, or one for each, into (height, width) or (length,)."""
    if type(value) is int:
        return (value,) * n_dims
    values = list(value) if isinstance(value, Sequence) else [value]
    if len(values) not in (1, n_dims):
        raise RuntimeError(f"{name} must be one integer, or {n_dims} of them, not {value!r}.")
    return tuple(map(operator.index, values * (n_dims // len(values))))


def padding_row(padding_idx: int, n_rows: int) -> int:
    """Check `padding_idx`, and count it from the front."""
    if not -n_rows <= padding_idx < n_rows:
        raise AssertionError(f"padding_idx={padding_idx} is outside a table of {n_rows} rows.")
    return padding_idx % n_rows


def check_images(op: str, input: Tensor, n_dims: int = 2) -> None:
    """Refuse anything but an image, or a batch of them. With one dimension, it is a signal."""
    check_tensor(input, f"the input of {op}")
    if input.ndim - n_dims not in (1, 2):
        sizes = _SIZES[n_dims]
        raise RuntimeError(
            f"{op} needs a {n_dims + 1}D (channels, {sizes}) or {n_dims + 2}D (batch, channels, "
            f"{sizes}) input, but got shape {tuple(input.shape)}. Use unsqueeze or view to give "
            "it those."
        )


def check_filters(
    input: Tensor, weight: Tensor, groups: int, n_dims: int = 2, transposed: bool = False
) -> None:
    """Refuse filters that are made for another number of channels than the images have."""
    check_tensor(weight, "weight")
    shape, sizes, channel_dim = tuple(weight.shape), _SIZES[n_dims], -1 - n_dims
    if len(shape) != n_dims + 2 or 0 in shape:
        channels = "in, out" if transposed else "out, in"
        raise RuntimeError(f"The weight must be ({channels}, {sizes}), but has shape {shape}.")
    if groups < 1 or shape[0] % groups:
        raise RuntimeError(f"{shape[0]} filters cannot be split into {groups} equal groups.")
    expected, found = shape[0] if transposed else shape[1] * groups, input.shape[channel_dim]
    if found == expected:
        return
    if input.ndim == n_dims + 1 and expected == 1:
        fix = "If it is a batch with one channel, as of grey images, add that with unsqueeze(1)."
    elif input.shape[-1] == expected:
        fix = f"If its channels come last, move them with movedim(-1, {channel_dim})."
    else:
        fix = f"Make the layer with in_channels={found}."
    raise RuntimeError(
        f"A weight of shape {shape} expects (..., channels, {sizes}) with {expected} channels, "
        f"but the input of shape {tuple(input.shape)} has {found}. {fix}"
    )


def check_padding_name(padding: str, stride: Sequence[int], error: type[Exception]) -> None:
    """Refuse an unknown kind of padding. PyTorch's layer and function raise different classes."""
    if padding != "valid" and (padding != "same" or set(stride) != {1}):
        raise error(
            'padding may be numbers, "valid", or (with a stride of 1) "same", '
            f"but got {padding!r} with stride {stride}."
        )


def check_probability(p: float) -> None:
    """Refuse a dropout probability outside [0, 1]."""
    if not 0 <= p <= 1:
        raise ValueError(f"A dropout probability must be between 0 and 1, but got {p}.")


def reduction_of(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    """`size_average` and `reduce` are an older way to say `reduction`, and overrule it."""
    if size_average is None and reduce is None:
        return reduction
    if reduce is not None and not reduce:
        reduction = "none"
    else:
        reduction = "mean" if size_average is None or size_average else "sum"
    warnings.warn(
        f'size_average and reduce are out of date. Pass reduction="{reduction}".', stacklevel=4
    )
    return reduction


def refuse_data(module: object, option: object, error: type[Exception] = TypeError) -> None:
    """Catch `nn.ReLU(x)` for `nn.ReLU()(x)`: the data has landed in one of the options."""
    if isinstance(option, Tensor) and option.ndim > 0:
        name = type(module).__name__
        raise error(
            f"{name}(...) makes a module and takes only options, but got a tensor of shape "
            f"{tuple(option.shape)}. Make the module first, then call it: nn.{name}()(...)."
        )


def refuse_unless(name: str, value: object, supported: object) -> None:
    """Refuse an option that keeps its place in PyTorch's signature but is left out here."""
    if value != supported:
        raise NotImplementedError(
            f"minigrad leaves out {name}={value!r} on purpose, and offers only {supported!r}. "
            + POINTER
        )
