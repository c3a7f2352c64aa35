"""Layers as functions: usually imported as `F`. The caller holds the weights."""

from minigrad._left_out import missing
from minigrad.nn.functional.activation import (
    elu,
    gelu,
    hardtanh,
    leaky_relu,
    log_softmax,
    logsigmoid,
    relu,
    relu6,
    silu,
    softmax,
    softplus,
)
from minigrad.nn.functional.attention import scaled_dot_product_attention
from minigrad.nn.functional.conv import conv1d, conv2d, conv_transpose2d
from minigrad.nn.functional.distance import cosine_similarity
from minigrad.nn.functional.dropout_layers import dropout, dropout2d
from minigrad.nn.functional.linear_layers import linear
from minigrad.nn.functional.loss import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    cross_entropy,
    huber_loss,
    kl_div,
    l1_loss,
    mse_loss,
    nll_loss,
    smooth_l1_loss,
)
from minigrad.nn.functional.normalization import (
    batch_norm,
    group_norm,
    layer_norm,
    normalize,
    rms_norm,
)
from minigrad.nn.functional.padding import pad
from minigrad.nn.functional.pooling import adaptive_avg_pool2d, avg_pool2d, max_pool1d, max_pool2d
from minigrad.nn.functional.sparse import embedding, one_hot
from minigrad.nn.functional.upsampling import interpolate, pixel_shuffle
from minigrad.ops import sigmoid, tanh

__all__ = [
    "adaptive_avg_pool2d",
    "avg_pool2d",
    "batch_norm",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "conv1d",
    "conv2d",
    "conv_transpose2d",
    "cosine_similarity",
    "cross_entropy",
    "dropout",
    "dropout2d",
    "elu",
    "embedding",
    "gelu",
    "group_norm",
    "hardtanh",
    "huber_loss",
    "interpolate",
    "kl_div",
    "l1_loss",
    "layer_norm",
    "leaky_relu",
    "linear",
    "log_softmax",
    "logsigmoid",
    "max_pool1d",
    "max_pool2d",
    "mse_loss",
    "nll_loss",
    "normalize",
    "one_hot",
    "pad",
    "pixel_shuffle",
    "relu",
    "relu6",
    "rms_norm",
    "scaled_dot_product_attention",
    "sigmoid",
    "silu",
    "smooth_l1_loss",
    "softmax",
    "softplus",
    "tanh",
]


def __getattr__(name: str) -> object:
    raise missing("minigrad.nn.functional", name)
