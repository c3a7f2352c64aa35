"""Distribution: the shapes and the checks that all distributions share."""

import math
from collections.abc import Sequence
from typing import Any

from minigrad._tensor import Size, Tensor
from minigrad._tensor.queries import broadcast_shapes, finfo
from minigrad.core.modes import no_grad
from minigrad.ops import tensor


class Distribution:
    """The base class. Parameters with a shape, the `batch_shape`, give one distribution each.

    Parameters and values are checked, and a bad one raises ValueError, unless `validate_args` is
    False.
    """

    has_rsample = False
    _validate_args = True
    _parameters_: tuple[str, ...] = ()  # the attributes to print

    def __init__(
        self,
        batch_shape: Sequence[int] = (),
        event_shape: Sequence[int] = (),
        validate_args: bool | None = None,
    ) -> None:
        self.batch_shape, self.event_shape = Size(batch_shape), Size(event_shape)
        if validate_args is not None:
            self._validate_args = validate_args

    @staticmethod
    def set_default_validate_args(value: bool) -> None:
        """Switch the checks on or off for the distributions that do not say."""
        Distribution._validate_args = value

    @property
    def mean(self) -> Tensor:
        """The average of many samples."""
        raise self._lacks_("mean")

    @property
    def variance(self) -> Tensor:
        """The average squared distance of a sample from the mean."""
        raise self._lacks_("variance")

    @property
    def stddev(self) -> Tensor:
        """The square root of the variance."""
        return self.variance.sqrt()

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """Draw a tensor of shape `sample_shape + batch_shape`, with no history."""
        with no_grad():
            return self.rsample(sample_shape)

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """Draw a sample through which gradients reach the parameters, if `has_rsample`."""
        raise self._lacks_("rsample, which needs continuous values. Use log_prob(sample())")

    def log_prob(self, value: Tensor) -> Tensor:
        """The logarithm of the probability of `value`, or of the density there."""
        raise self._lacks_("log_prob")

    def cdf(self, value: Tensor) -> Tensor:
        """The probability that a sample is at most `value`."""
        raise self._lacks_("cdf")

    def entropy(self) -> Tensor:
        """The average of `-log_prob` over many samples: how unpredictable they are."""
        raise self._lacks_("entropy")

    def perplexity(self) -> Tensor:
        """`entropy().exp()`."""
        return self.entropy().exp()

    def __repr__(self) -> str:
        known = {name: vars(self)[name] for name in self._parameters_ if name in vars(self)}
        parts = [f"{name}: {x if x.numel() == 1 else x.shape}" for name, x in known.items()]
        return f"{type(self).__name__}({', '.join(parts)})"

    def _lacks_(self, what: str) -> NotImplementedError:
        return NotImplementedError(f"{type(self).__name__} has no {what}.")

    def _extended_shape(self, sample_shape: Sequence[int] = ()) -> Size:
        if not isinstance(sample_shape, Sequence):
            raise TypeError(f"A sample's shape is a tuple: write sample(({sample_shape},)).")
        return Size(sample_shape) + self.batch_shape + self.event_shape

    def _require_(self, name: str, values: Tensor, holds: Tensor, rule: str) -> None:
        if self._validate_args and not holds.all():
            first = values.detach().expand(holds.shape)[~holds][0].item()
            text = f"{type(self).__name__} got invalid values: {name} must be {rule}, but one is"
            advice = " A NaN usually means that training has diverged: try a lower lr."
            raise ValueError(f"{text} {first:g}.{advice if math.isnan(first) else ''}")

    def _check_(self, value: Tensor) -> None:
        if self._validate_args:
            self._validate_sample(value)

    def _validate_sample(self, value: Tensor) -> None:
        if not isinstance(value, Tensor):
            raise ValueError(f"The value must be a tensor, not {type(value).__name__}.")
        try:
            broadcast_shapes(value.shape, self._extended_shape())
        except RuntimeError:
            raise ValueError(
                f"The value's shape, {tuple(value.shape)}, does not broadcast with that of a "
                f"sample (batch_shape + event_shape), {tuple(self._extended_shape())}."
            ) from None
        self._require_("the value", value, *self._in_support_(value))

    def _in_support_(self, value: Tensor) -> tuple[Tensor, str]:
        """Which elements of `value` are possible, and the rule in words."""
        return ~value.isnan(), "a number"


def broadcast_all(*values: Any) -> list[Tensor]:
    """Tensors of one shape. Numbers take the dtype and the device of the first tensor."""
    for value in values:
        if not isinstance(value, Tensor | int | float):
            kind = type(value).__name__
            raise ValueError(f"A parameter is a tensor or a number, not {kind}. Use torch.tensor.")
    given = [value for value in values if isinstance(value, Tensor)]
    like = given[0] if given else tensor(0.0)
    tensors = [value if isinstance(value, Tensor) else like.new_tensor(value) for value in values]
    shape = broadcast_shapes(*[value.shape for value in tensors])
    return [value if value.shape == shape else value.expand(shape) for value in tensors]


def one_of(probs: Any, logits: Any) -> Any:
    if (probs is None) == (logits is None):
        raise ValueError("Pass either probs or logits, and not both.")
    return logits if probs is None else probs


def inside_0_and_1(probs: Tensor) -> Tensor:
    """Keep clear of the ends, where a logarithm would be infinite."""
    eps = finfo(probs.dtype).eps
    return probs.clamp(eps, 1 - eps)
