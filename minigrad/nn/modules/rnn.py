"""Recurrent layers: a state that is carried along a sequence, one step at a time."""

import math
import warnings
from typing import Any

from minigrad._public import never_calls
from minigrad._tensor import Tensor
from minigrad.core import renamed
from minigrad.nn import functional as F
from minigrad.nn import init
from minigrad.nn._arguments import check_probability, refuse_unless
from minigrad.nn.functional import rnn
from minigrad.nn.modules._common import Device, DType, new_parameter, show_changed
from minigrad.nn.modules.module import Module
from minigrad.ops import cat, stack
from minigrad.ops.arguments import check_tensor

_NAMES = "weight_ih", "weight_hh", "bias_ih", "bias_hh"
_GATES = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}
_STEPS = {"RNN_TANH": rnn.tanh_step, "RNN_RELU": rnn.relu_step}


class _Recurrent(Module):
    """What cells and layers share: their weights, and the checks of an input and a state."""

    def __init__(self, input_size: int, hidden_size: int, bias: bool) -> None:
        super().__init__()
        self.input_size, self.hidden_size, self.bias = input_size, hidden_size, bias

    def _add_weights_(self, suffix: str, gates: int, inputs: int, *where: Any) -> None:
        rows = gates * self.hidden_size
        shapes = (rows, inputs), (rows, self.hidden_size), (rows,), (rows,)
        for name, shape in zip(_NAMES, shapes, strict=True):
            wanted = self.bias or name.startswith("weight")
            self.register_parameter(name + suffix, new_parameter(shape, *where) if wanted else None)

    def _weights_(self, suffix: str = "") -> list[Any]:
        return [getattr(self, name + suffix, None) for name in _NAMES]

    def reset_parameters(self) -> None:
        """Draw every parameter uniformly within ±1/√hidden_size."""
        bound = 1 / math.sqrt(self.hidden_size) if self.hidden_size else 0.0
        for parameter in self.parameters():
            init.uniform_(parameter, -bound, bound)

    def _check_input_(self, input: Tensor, ndim: int, layout: str) -> None:
        name = type(self).__name__
        check_tensor(input, f"the input of {name}")
        if input.ndim not in (ndim - 1, ndim):
            raise ValueError(
                f"{name} needs an input of ({layout}), or that without the batch, but got shape "
                f"{tuple(input.shape)}."
            )
        if input.shape[-1] != self.input_size:
            raise RuntimeError(
                f"{name} has input_size={self.input_size}, which must be the input's last size, "
                f"but got shape {tuple(input.shape)}."
            )

    def _state_(self, hx: Any, count: int, input: Tensor, shape: tuple[int, ...]) -> list[Tensor]:
        """The `count` tensors of the state to start from: zeros, unless `hx` has them."""
        if hx is None:
            return [input.new_zeros(shape) for _ in range(count)]
        state = list(hx) if count == 2 else [hx]
        for part in state:
            check_tensor(part, "the state")
        if [part.shape for part in state] != [shape] * count:
            raise RuntimeError(
                f"For this input, {type(self).__name__} needs as its state "
                f"{'a pair (h, c), each' if count == 2 else 'a tensor'} of shape {shape}, but got "
                f"{[tuple(part.shape) for part in state]}. Its batch must be the input's, and "
                "batch_first does not apply to it."
            )
        return state


class RNNCellBase(_Recurrent):
    """One step. Call it as `cell(input, state)`, in a loop of your own."""

    _gates_ = 1

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: Device = None,
        dtype: DType = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias)
        self._add_weights_("", self._gates_, input_size, device, dtype)
        self.reset_parameters()

    def _step_(self, step: rnn.Step, input: Tensor, hx: Any, count: int = 1) -> rnn.State:
        self._check_input_(input, 2, "batch, input_size")
        state = self._state_(hx, count, input, (*input.shape[:-1], self.hidden_size))
        weight_ih, weight_hh, bias_ih, bias_hh = self._weights_()
        if input.ndim == 2:
            return step(F.linear(input, weight_ih, bias_ih), state, weight_hh, bias_hh)
        x, state = F.linear(input[None], weight_ih, bias_ih), [part[None] for part in state]
        return [part.squeeze(0) for part in step(x, state, weight_hh, bias_hh)]

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}{show_changed(self, bias=True)}"


class RNNCell(RNNCellBase):
    """One step of an `RNN`: the new state, from an input and the old state."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        device: Device = None,
        dtype: DType = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, device, dtype)
        self.nonlinearity = nonlinearity

    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        return self._step_(_STEPS[_mode_of(self.nonlinearity, RuntimeError)], input, hx)[0]

    def extra_repr(self) -> str:
        return super().extra_repr() + show_changed(self, nonlinearity="tanh")


class GRUCell(RNNCellBase):
    """One step of a `GRU`: the new state, from an input and the old state."""

    _gates_ = 3

    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        return self._step_(rnn.gru_step, input, hx)[0]


class LSTMCell(RNNCellBase):
    """One step of an `LSTM`: the new pair (h, c), from an input and the old pair."""

    _gates_ = 4

    def forward(self, input: Tensor, hx: rnn.State | None = None) -> tuple[Tensor, ...]:
        return tuple(self._step_(rnn.lstm_step, input, hx, count=2))


@never_calls(
    "check_input check_forward_args check_hidden_size permute_hidden "
    "get_expected_hidden_size get_expected_cell_size _init_flat_weights"
)
class RNNBase(_Recurrent):
    """Layers of cells, each of which runs along the outputs of the one below."""

    mode: str

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Device = None,
        dtype: DType = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias)
        refuse_unless("proj_size", proj_size, 0)
        check_probability(dropout)
        if min(input_size, hidden_size, num_layers) < 1:
            raise ValueError("input_size, hidden_size and num_layers must all be positive.")
        if dropout and num_layers == 1:
            warnings.warn("dropout acts between layers, and num_layers=1 has no gap.", stacklevel=2)
        self.num_layers, self.batch_first, self.proj_size = num_layers, batch_first, proj_size
        self.dropout, self.bidirectional = float(dropout), bidirectional
        for layer in range(num_layers):
            inputs = hidden_size * len(self._suffixes_(layer)) if layer else input_size
            for suffix in self._suffixes_(layer):
                self._add_weights_(suffix, _GATES[self.mode], inputs, device, dtype)
        self.reset_parameters()

    def _suffixes_(self, layer: int) -> list[str]:
        """How the names of a layer's parameters end, for each direction."""
        return [f"_l{layer}", f"_l{layer}_reverse"] if self.bidirectional else [f"_l{layer}"]

    def _names_(self) -> list[list[str]]:
        suffixes = [suffix for layer in range(self.num_layers) for suffix in self._suffixes_(layer)]
        return [[name + suffix for name in _NAMES[: 4 if self.bias else 2]] for suffix in suffixes]

    @property
    def all_weights(self) -> list[list[Tensor]]:
        """The parameters, in a list for each layer and direction."""
        return [[getattr(self, name) for name in names] for names in self._names_()]

    def flatten_parameters(self) -> None:
        """Do nothing. In PyTorch this packs the weights for cuDNN."""

    def forward(self, input: Tensor, hx: Any = None) -> tuple[Tensor, Any]:
        order = "batch, length" if self.batch_first else "length, batch"
        self._check_input_(input, 3, f"{order}, input_size")
        if input.dtype != self.weight_ih_l0.dtype:
            raise ValueError(
                f"The input is {input.dtype}, but the weights are {self.weight_ih_l0.dtype}. "
                f"Convert it with .to({self.weight_ih_l0.dtype}), or use an Embedding for labels."
            )
        batched, count = input.ndim == 3, 2 if self.mode == "LSTM" else 1
        x = input.transpose(0, 1) if batched and self.batch_first else input
        if len(x) == 0:
            raise RuntimeError("A sequence needs at least one step, but this one has none.")
        runs = self.num_layers * len(self._suffixes_(0))
        state = self._state_(hx, count, x, (runs, *x.shape[1:-1], self.hidden_size))
        if batched:
            x, state = self.__run_layers(x, state)
            if self.batch_first:
                x = renamed(x.transpose(0, 1), f"TransposeBackward{int(self.mode != 'LSTM')}")
        else:
            x, state = self.__run_layers(x.unsqueeze(1), [part.unsqueeze(1) for part in state])
            x, state = x.squeeze(1), [part.squeeze(1) for part in state]
        return x, tuple(state) if count == 2 else state[0]

    def __run_layers(self, x: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        starts, ends = zip(*state, strict=True), []  # one for each layer and direction
        for layer in range(self.num_layers):
            x = F.dropout(x, self.dropout, self.training) if layer else x.contiguous()
            runs: list[Tensor] = []
            for suffix in self._suffixes_(layer):
                steps, weights = x.flip(0) if runs else x, self._weights_(suffix)
                outputs, end = rnn.run_layer(self.mode, steps, next(starts), *weights)
                runs.append(outputs.flip(0) if runs else outputs)  # a second run goes backwards
                ends.append(end)
            x = cat(runs, 2) if self.bidirectional else runs[0]
        return x, [stack(parts) for parts in zip(*ends, strict=True)]

    def extra_repr(self) -> str:
        usual = {"num_layers": 1, "bias": True, "batch_first": False, "dropout": 0}
        options = show_changed(self, **usual, bidirectional=False)
        return f"{self.input_size}, {self.hidden_size}{options}"


class RNN(RNNBase):
    """At each step, `h = tanh(linear(x) + linear(h))`, or "relu" as the `nonlinearity`.

    It has `LSTM`'s options and shapes, but its state is the one tensor `h`.
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        self.mode, self.nonlinearity = _mode_of(nonlinearity, ValueError), nonlinearity
        super().__init__(input_size, hidden_size, num_layers, *args, **kwargs)


class GRU(RNNBase):
    """A recurrent layer whose gates choose how much of the state to replace.

    It has `LSTM`'s options and shapes, but its state is the one tensor `h`.
    """

    mode = "GRU"


class LSTM(RNNBase):
    """A recurrent layer with a memory cell, and gates that write it, forget it and read it.

    It maps (length, batch, input_size) to the top layer's `h` at every step, and the last pair
    (h, c) of each layer. Pass that pair back in to go on. `batch_first` swaps the first two
    dimensions of the input and the output, `dropout` acts between layers, and `bidirectional` adds
    a run from the end, whose outputs are joined on.

    >>> output, (h, c) = torch.nn.LSTM(4, 8, num_layers=2)(torch.ones(5, 3, 4))
    >>> output.shape, h.shape
    (torch.Size([5, 3, 8]), torch.Size([2, 3, 8]))
    """

    mode = "LSTM"


def _mode_of(nonlinearity: str, error: type[Exception]) -> str:
    if nonlinearity not in ("tanh", "relu"):
        raise error(f'nonlinearity must be "tanh" or "relu", but got {nonlinearity!r}.')
    return f"RNN_{nonlinearity.upper()}"
