"""Layers and losses as plain functions, usually imported as `F`. The caller holds the weights."""

from minigrad._left_out import missing
from minigrad.nn.functional.activation import gelu, hardtanh, log_softmax, relu, softmax
from minigrad.nn.functional.attention import scaled_dot_product_attention
from minigrad.nn.functional.conv import conv2d
from minigrad.nn.functional.dropout_layers import dropout
from minigrad.nn.functional.linear_layers import linear
from minigrad.nn.functional.loss import (
    binary_cross_entropy_with_logits,
    cross_entropy,
    mse_loss,
    nll_loss,
)
from minigrad.nn.functional.normalization import layer_norm
from minigrad.nn.functional.pooling import max_pool2d
from minigrad.nn.functional.sparse import embedding, one_hot
from minigrad.ops import sigmoid, tanh

__all__ = [
    "binary_cross_entropy_with_logits",
    "conv2d",
    "cross_entropy",
    "dropout",
    "embedding",
    "gelu",
    "hardtanh",
    "layer_norm",
    "linear",
    "log_softmax",
    "max_pool2d",
    "mse_loss",
    "nll_loss",
    "one_hot",
    "relu",
    "scaled_dot_product_attention",
    "sigmoid",
    "softmax",
    "tanh",
]


def __getattr__(name: str) -> object:
    raise missing("minigrad.nn.functional", name)
