"""Checks of the arguments that several layers share."""

import operator
from collections.abc import Sequence

from minigrad._left_out import POINTER
from minigrad._tensor import Tensor
from minigrad.ops.arguments import check_tensor

Pair = int | Sequence[int]


def pair(name: str, value: Pair) -> tuple[int, int]:
    """Turn one number for both directions, or one for each, into (height, width)."""
    values = value if isinstance(value, Sequence) else [value]
    if len(values) not in (1, 2):
        raise RuntimeError(f"{name} must be one integer or two, but got {value!r}.")
    return operator.index(values[0]), operator.index(values[-1])


def padding_row(padding_idx: int, n_rows: int) -> int:
    """Check `padding_idx`, and count it from the front."""
    if not -n_rows <= padding_idx < n_rows:
        raise AssertionError(f"padding_idx={padding_idx} is outside a table of {n_rows} rows.")
    return padding_idx % n_rows


def check_images(op: str, input: Tensor) -> None:
    """Refuse anything but an image, or a batch of them."""
    check_tensor(input, f"the input of {op}")
    if input.ndim not in (3, 4):
        raise RuntimeError(
            f"{op} needs a 3D (channels, height, width) or 4D (batch, channels, height, width) "
            f"input, but got shape {tuple(input.shape)}. Use unsqueeze or view to give it those."
        )


def check_filters(input: Tensor, weight: Tensor) -> None:
    """Refuse filters that are made for another number of channels than the images have."""
    check_tensor(weight, "weight")
    if weight.ndim != 4:
        raise RuntimeError(
            f"conv2d needs an (out, in, height, width) weight, but got {tuple(weight.shape)}."
        )
    expected, found = weight.shape[1], input.shape[-3]
    if found == expected:
        return
    if input.ndim == 3 and expected == 1:
        fix = "If it is a batch of grey images, add their channel with unsqueeze(1)."
    elif input.shape[-1] == expected:
        fix = "If its channels come last, move them with movedim(-1, -3)."
    else:
        fix = f"Make the layer with in_channels={found}."
    raise RuntimeError(
        f"A weight of shape {tuple(weight.shape)} expects (..., channels, height, width) with "
        f"{expected} channels, but the input of shape {tuple(input.shape)} has {found}. {fix}"
    )


def check_padding_name(padding: str, stride: tuple[int, int], error: type[Exception]) -> None:
    """Refuse an unknown kind of padding. PyTorch's layer and function raise different classes."""
    if padding != "valid" and (padding != "same" or stride != (1, 1)):
        raise error(
            'padding may be numbers, "valid", or (with a stride of 1) "same", '
            f"but got {padding!r} with stride {stride}."
        )


def check_probability(p: float) -> None:
    """Refuse a dropout probability outside [0, 1]."""
    if not 0 <= p <= 1:
        raise ValueError(f"A dropout probability must be between 0 and 1, but got {p}.")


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
