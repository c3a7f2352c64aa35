"""Distributions: objects that draw samples, and say how likely a value is.

`sample()` has no gradient. To learn through a draw, differentiate `log_prob` of the sample, as
REINFORCE does, or use `rsample()`, which writes the sample as a function of the parameters.
"""

from typing import TYPE_CHECKING

from minigrad._left_out import missing
from minigrad.distributions.bernoulli import Bernoulli
from minigrad.distributions.categorical import Categorical
from minigrad.distributions.distribution import Distribution
from minigrad.distributions.multinomial import Multinomial
from minigrad.distributions.normal import Normal
from minigrad.distributions.uniform import Uniform

__all__ = [
    "Bernoulli",
    "Categorical",
    "Distribution",
    "Multinomial",
    "Normal",
    "Uniform",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise missing(__name__, name)
