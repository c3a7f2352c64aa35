"""Transformers: stacks of attention and small networks, each added to what came before."""

import copy
import math
from collections.abc import Callable
from typing import Any

from minigrad._tensor import Tensor
from minigrad.core.modes import is_grad_enabled
from minigrad.nn import functional as F
from minigrad.nn import init
from minigrad.nn.modules._common import Device, DType
from minigrad.nn.modules.activation import GELU, ReLU
from minigrad.nn.modules.attention import MultiheadAttention, additive
from minigrad.nn.modules.container import ModuleList
from minigrad.nn.modules.dropout import Dropout
from minigrad.nn.modules.linear import Linear
from minigrad.nn.modules.module import Module
from minigrad.nn.modules.normalization import LayerNorm
from minigrad.ops import full
from minigrad.ops.arguments import check_tensor

Activation = str | Callable[[Tensor], Tensor]
Mask = Tensor | None


class _TransformerLayer(Module):
    """Some attention blocks and a feed-forward block. Block n has `norm{n}` and `dropout{n}`."""

    _attentions_: tuple[str, ...]

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Activation = F.relu,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: Device = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        shared: dict[str, Any] = {"bias": bias, "device": device, "dtype": dtype}
        for name in self._attentions_:
            heads = MultiheadAttention(d_model, nhead, dropout, batch_first=batch_first, **shared)
            setattr(self, name, heads)
        self.linear1 = Linear(d_model, dim_feedforward, **shared)
        self.dropout = Dropout(dropout)
        self.linear2 = Linear(dim_feedforward, d_model, **shared)
        blocks = range(1, len(self._attentions_) + 2)
        for n in blocks:
            setattr(self, f"norm{n}", LayerNorm(d_model, layer_norm_eps, **shared))
        for n in blocks:
            setattr(self, f"dropout{n}", Dropout(dropout))
        if isinstance(activation, str) and activation not in ("relu", "gelu"):
            raise RuntimeError(f'activation is "relu", "gelu" or a function, not {activation!r}.')
        self.activation = getattr(F, activation) if isinstance(activation, str) else activation
        self.norm_first = norm_first

    # The blocks have PyTorch's names, because subclasses call them and replace them.
    def _sa_block(
        self, x: Tensor, attn_mask: Mask, key_padding_mask: Mask, is_causal: bool = False
    ) -> Any:
        return self.dropout1(_attend(self.self_attn, x, x, attn_mask, key_padding_mask, is_causal))

    def _ff_block(self, x: Tensor) -> Any:
        last_dropout = getattr(self, f"dropout{len(self._attentions_) + 1}")
        return last_dropout(self.linear2(self.dropout(self.activation(self.linear1(x)))))


def _attend(
    heads: Module, x: Tensor, source: Tensor, mask: Mask, padding: Mask, is_causal: bool
) -> Any:
    masks = {"attn_mask": mask, "key_padding_mask": padding, "is_causal": is_causal}
    return heads(x, source, source, need_weights=False, **masks)[0]


def _additive_masks(src: Tensor, mask: Mask, padding: Mask) -> tuple[Mask, Mask]:
    """An encoder's parts get masks of 0 and -inf, which a block of your own can add to scores."""
    check_tensor(src, "src")
    return additive(mask, "mask", src.dtype), additive(padding, "src_key_padding_mask", src.dtype)


def _is_causal(said: bool | None, mask: Mask, x: Tensor, layer: Module) -> bool:
    """What the caller said; or else, whether `mask` hides just what comes later in `x`."""
    if said is not None or mask is None:
        return said is True
    batch_first = getattr(getattr(layer, "self_attn", None), "batch_first", False)
    length = x.shape[1 if x.ndim == 3 and batch_first else 0]
    return mask.equal(Transformer.generate_square_subsequent_mask(length, mask.device, mask.dtype))


class TransformerEncoderLayer(_TransformerLayer):
    """Self-attention, then a two-layer network. Shapes and masks are `MultiheadAttention`'s.

    A layer norm comes after each of the two, or before it if `norm_first`.

    >>> layer = torch.nn.TransformerEncoderLayer(8, 2, dim_feedforward=16, batch_first=True)
    >>> layer(torch.ones(3, 5, 8)).shape
    torch.Size([3, 5, 8])
    """

    _attentions_ = ("self_attn",)

    def forward(
        self,
        src: Tensor,
        src_mask: Mask = None,
        src_key_padding_mask: Mask = None,
        is_causal: bool = False,
    ) -> Any:
        x, masks = src, _additive_masks(src, src_mask, src_key_padding_mask)
        if self.norm_first:
            x = x + self._sa_block(self.norm1(x), *masks, is_causal=is_causal)
            return x + self._ff_block(self.norm2(x))
        x = self.norm1(x + self._sa_block(x, *masks, is_causal=is_causal))
        return self.norm2(x + self._ff_block(x))


class TransformerDecoderLayer(_TransformerLayer):
    """Self-attention, then attention to an encoder's output (`memory`), then a small network."""

    _attentions_ = ("self_attn", "multihead_attn")

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
        tgt_is_causal: bool = False,
        memory_is_causal: bool = False,
    ) -> Any:
        x, own_masks = tgt, (tgt_mask, tgt_key_padding_mask, tgt_is_causal)
        memory_masks = memory_mask, memory_key_padding_mask, memory_is_causal
        if self.norm_first:
            x = x + self._sa_block(self.norm1(x), *own_masks)
            x = x + self._mha_block(self.norm2(x), memory, *memory_masks)
            return x + self._ff_block(self.norm3(x))
        x = self.norm1(x + self._sa_block(x, *own_masks))
        x = self.norm2(x + self._mha_block(x, memory, *memory_masks))
        return self.norm3(x + self._ff_block(x))

    def _mha_block(
        self,
        x: Tensor,
        mem: Tensor,
        attn_mask: Mask,
        key_padding_mask: Mask,
        is_causal: bool = False,
    ) -> Any:
        masks = attn_mask, key_padding_mask, is_causal
        return self.dropout2(_attend(self.multihead_attn, x, mem, *masks))


class TransformerEncoder(Module):
    """`num_layers` copies of an encoder layer, which start with the same weights, then `norm`."""

    def __init__(
        self,
        encoder_layer: Module,
        num_layers: int,
        norm: Module | None = None,
        enable_nested_tensor: bool = True,
        mask_check: bool = True,
    ) -> None:
        super().__init__()
        self.layers = ModuleList(copy.deepcopy(encoder_layer) for _ in range(num_layers))
        self.num_layers, self.norm = num_layers, norm
        self.enable_nested_tensor, self.mask_check = enable_nested_tensor, mask_check
        self.use_nested_tensor = enable_nested_tensor and _is_standard(encoder_layer)

    def forward(
        self,
        src: Tensor,
        mask: Mask = None,
        src_key_padding_mask: Mask = None,
        is_causal: bool | None = None,
    ) -> Any:
        x, (mask, padding) = src, _additive_masks(src, mask, src_key_padding_mask)
        is_causal = _is_causal(is_causal, mask, src, self.layers[0])
        for layer in self.layers:
            x = layer(x, src_mask=mask, src_key_padding_mask=padding, is_causal=is_causal)
        if padding is not None and mask is None and self.__skips_padding(src, padding.bool()):
            x = x.masked_fill(padding.bool().unsqueeze(-1), 0)
        return x if self.norm is None else self.norm(x)

    def __skips_padding(self, src: Tensor, padding: Tensor) -> bool:
        """When it only predicts, PyTorch skips the padding that ends each row, leaving zeros."""
        first = self.layers[0]
        tracked = is_grad_enabled() and any(t.requires_grad for t in (src, *first.parameters()))
        if not self.use_nested_tensor or first.training or tracked or src.ndim != 3:
            return False
        return not (padding[:, :-1] & ~padding[:, 1:]).any()


def _is_standard(layer: Module) -> bool:
    """Whether PyTorch's shortcut for padding covers this layer."""
    if not isinstance(layer, TransformerEncoderLayer) or layer.norm_first:
        return False
    heads = layer.self_attn
    known = layer.activation in (F.relu, F.gelu) or isinstance(layer.activation, ReLU | GELU)
    even = heads.num_heads % 2 == 0
    return known and even and heads.batch_first and heads.in_proj_bias is not None


class TransformerDecoder(Module):
    """`num_layers` copies of a decoder layer, which start with the same weights, then `norm`."""

    def __init__(self, decoder_layer: Module, num_layers: int, norm: Module | None = None) -> None:
        super().__init__()
        self.layers = ModuleList(copy.deepcopy(decoder_layer) for _ in range(num_layers))
        self.num_layers, self.norm = num_layers, norm

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
        tgt_is_causal: bool | None = None,
        memory_is_causal: bool = False,
    ) -> Any:
        tgt_is_causal = _is_causal(tgt_is_causal, tgt_mask, tgt, self.layers[0])
        for layer in self.layers:
            # By name, as in PyTorch: a layer of your own may count on that.
            tgt = layer(
                tgt,
                memory,
                tgt_mask=tgt_mask,
                memory_mask=memory_mask,
                tgt_key_padding_mask=tgt_key_padding_mask,
                memory_key_padding_mask=memory_key_padding_mask,
                tgt_is_causal=tgt_is_causal,
                memory_is_causal=memory_is_causal,
            )
        return tgt if self.norm is None else self.norm(tgt)


class Transformer(Module):
    """An encoder for the source sequence, and a decoder for the target that attends to it.

    >>> model = torch.nn.Transformer(8, 2, 1, 1, dim_feedforward=16)
    >>> mask = model.generate_square_subsequent_mask(4)
    >>> model(torch.ones(6, 3, 8), torch.ones(4, 3, 8), tgt_mask=mask).shape
    torch.Size([4, 3, 8])
    """

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Activation = F.relu,
        custom_encoder: Module | None = None,
        custom_decoder: Module | None = None,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: Device = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        sizes = d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps
        options = (*sizes, batch_first, norm_first, bias, device, dtype)
        norms = [LayerNorm(d_model, layer_norm_eps, True, bias, device, dtype) for _ in range(2)]
        encoder, decoder = custom_encoder, custom_decoder
        if encoder is None:
            layer: Module = TransformerEncoderLayer(*options)
            encoder = TransformerEncoder(layer, num_encoder_layers, norms[0])
        if decoder is None:
            layer = TransformerDecoderLayer(*options)
            decoder = TransformerDecoder(layer, num_decoder_layers, norms[1])
        self.encoder, self.decoder = encoder, decoder
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        for parameter in self.parameters():
            if parameter.ndim > 1:
                init.xavier_uniform_(parameter)

    def forward(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Mask = None,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        src_key_padding_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
        src_is_causal: bool | None = None,
        tgt_is_causal: bool | None = None,
        memory_is_causal: bool = False,
    ) -> Any:
        if src.shape[-1] != self.d_model or tgt.shape[-1] != self.d_model:
            raise RuntimeError(
                f"src and tgt must end in d_model={self.d_model} features, but have shapes "
                f"{tuple(src.shape)} and {tuple(tgt.shape)}. Look tokens up in an Embedding first."
            )
        memory = self.encoder(
            src, mask=src_mask, src_key_padding_mask=src_key_padding_mask, is_causal=src_is_causal
        )
        return self.decoder(
            tgt,
            memory,
            tgt_mask=tgt_mask,
            memory_mask=memory_mask,
            tgt_key_padding_mask=tgt_key_padding_mask,
            memory_key_padding_mask=memory_key_padding_mask,
            tgt_is_causal=tgt_is_causal,
            memory_is_causal=memory_is_causal,
        )

    @staticmethod
    def generate_square_subsequent_mask(
        sz: int, device: Device = None, dtype: DType = None
    ) -> Tensor:
        """A causal mask: -inf above the diagonal, so that no position sees a later one."""
        return full((sz, sz), -math.inf, device=device, dtype=dtype).triu(1)
