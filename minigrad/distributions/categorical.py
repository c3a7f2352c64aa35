"""Categorical: a choice of one among several, such as an agent's action or the next token."""

import math
from collections.abc import Sequence
from functools import cached_property

from minigrad._tensor import Size, Tensor
from minigrad._tensor.queries import finfo
from minigrad.core.modes import enable_grad
from minigrad.distributions.distribution import Distribution, broadcast_all, inside_0_and_1, one_of
from minigrad.ops import multinomial


class Categorical(Distribution):
    """An index along the last dimension, with chances `probs / probs.sum()` or `softmax(logits)`.

    The gradient of `log_prob` points towards making that choice likelier:

    >>> logits = torch.zeros(4, requires_grad=True)
    >>> torch.distributions.Categorical(logits=logits).log_prob(torch.tensor(2)).backward()
    >>> logits.grad
    tensor([-0.2500, -0.2500,  0.7500, -0.2500])
    """

    _parameters_ = ("probs", "logits")

    def __init__(
        self,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        [given] = broadcast_all(one_of(probs, logits))
        if not given.ndim:
            raise ValueError("Categorical needs a number for each choice, but got a single number.")
        super().__init__(given.shape[:-1], validate_args=validate_args)
        self.param_shape: Size = given.shape
        if probs is None:
            self.logits = given - given.logsumexp(-1, keepdim=True)
            self._require_("logits", self.logits, ~self.logits.isnan(), "numbers")
        else:
            self.probs = given / given.sum(-1, keepdim=True)
            rule = "0 or more, and not all 0 (pass raw scores as logits=)"
            self._require_("probs", self.probs, self.probs >= 0, rule)

    # The one that was not given is worked out at first use. That may be under `no_grad`, and yet
    # a later use needs its history.

    @cached_property
    def probs(self) -> Tensor:
        """The probabilities, which sum to 1."""
        with enable_grad():
            return self.logits.softmax(-1)

    @cached_property
    def logits(self) -> Tensor:
        """Their logarithms."""
        with enable_grad():
            return inside_0_and_1(self.probs).log()

    @property
    def mean(self) -> Tensor:
        """NaN, as is the variance: the indices are only labels."""
        return self.probs.new_full(self.batch_shape, math.nan)

    variance = mean

    @property
    def mode(self) -> Tensor:
        """The likeliest index."""
        return self.probs.argmax(-1)

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        shape = self._extended_shape(sample_shape)
        rows = self.probs.reshape(-1, self.param_shape[-1])
        return multinomial(rows, math.prod(sample_shape), replacement=True).t().reshape(shape)

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_(value)
        index, logits = broadcast_all(value.long().unsqueeze(-1), self.logits)
        return logits.gather(-1, index[..., :1]).squeeze(-1)

    def entropy(self) -> Tensor:
        logits = self.logits.clamp(min=finfo(self.logits.dtype).min)  # -inf * 0 would be NaN
        return -(logits * self.probs).sum(-1)

    def _in_support_(self, value: Tensor) -> tuple[Tensor, str]:
        last = self.param_shape[-1] - 1
        whole = value == value.long()
        return whole & (value >= 0) & (value <= last), f"a whole number from 0 to {last}"
