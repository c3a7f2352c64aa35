"""Recurrence: one step of each kind of cell, and a run of steps along a sequence.

A step gets the input's share of its gates ready-made, as `x`. That share does not depend on the
state, so a layer computes it for the whole sequence in one matrix product.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from minigrad._tensor import Tensor
from minigrad.backend.arrays import Array
from minigrad.nn.functional._fused import Kernel
from minigrad.nn.functional.linear_layers import linear
from minigrad.ops import stack

State = Sequence[Tensor]  # the hidden state, and for an LSTM the cell state too
Step = Callable[[Tensor, State, Tensor, Tensor | None], State]


def tanh_step(x: Tensor, state: State, weight: Tensor, bias: Tensor | None) -> State:
    return [(x + linear(state[0], weight, bias)).tanh()]


def relu_step(x: Tensor, state: State, weight: Tensor, bias: Tensor | None) -> State:
    return [(x + linear(state[0], weight, bias)).relu()]


def gru_step(x: Tensor, state: State, weight: Tensor, bias: Tensor | None) -> State:
    (hidden,) = state
    x_reset, x_update, x_new = x.chunk(3, -1)
    h_reset, h_update, h_new = linear(hidden, weight, bias).chunk(3, -1)
    reset = (x_reset + h_reset).sigmoid()
    update = (x_update + h_update).sigmoid()
    new = (x_new + reset * h_new).tanh()
    return [new + update * (hidden - new)]


def lstm_step(x: Tensor, state: State, weight: Tensor, bias: Tensor | None) -> State:
    hidden, cell = state
    write, forget, new, read = (x + linear(hidden, weight, bias)).chunk(4, -1)
    cell = forget.sigmoid() * cell + write.sigmoid() * new.tanh()
    return [read.sigmoid() * cell.tanh(), cell]


def run_steps(
    step: Step, xs: Tensor, state: State, weight: Tensor, bias: Tensor | None
) -> tuple[Tensor, State]:
    """The hidden state after each step, and the last state."""
    outputs = []
    for x in xs:
        state = step(x, state, weight, bias)
        outputs.append(state[0])
    return stack(outputs), state


def run_lstm(xs: Tensor, state: State, weight: Tensor, bias: Tensor | None) -> tuple[Tensor, State]:
    """`run_steps` with `lstm_step`, as one node."""
    outputs, *last = Lstm()(input=xs, hidden=state[0], cell=state[1], weight=weight, bias=bias)
    return outputs, last


class Lstm(Kernel):
    label = "MkldnnRnnLayerBackward0"

    def formula(
        self, xs: Tensor, hidden: Tensor, cell: Tensor, weight: Tensor, bias: Tensor | None
    ) -> list[Tensor]:
        outputs, last = run_steps(lstm_step, xs, [hidden, cell], weight, bias)
        return [outputs, *last]

    def forward(self, xs: Array, hidden: Array, cell: Array, weight: Array, bias: Array) -> Any:
        length, (batch, size) = len(xs), hidden.shape
        hiddens, cells = (np.empty((length + 1, batch, size), xs.dtype) for _ in range(2))
        hiddens[0], cells[0] = hidden, cell
        gates = np.empty((length, 4, batch, size), xs.dtype)  # each gate in one piece of memory
        transposed = np.ascontiguousarray(weight.T)
        for t in range(length):
            scores = hiddens[t] @ transposed
            scores += xs[t]
            if bias is not None:
                scores += bias
            gates[t] = scores.reshape(batch, 4, size).swapaxes(0, 1)
            write, forget, new, read = gates[t]
            _sigmoid_in_place(gates[t, :2])
            _sigmoid_in_place(read)
            np.tanh(new, out=new)
            cells[t + 1] = forget * cells[t] + write * new
            hiddens[t + 1] = read * np.tanh(cells[t + 1])
        results = [hiddens[1:].copy(), hiddens[-1].copy(), cells[-1].copy()]
        return results, {"gates": gates, "hiddens": hiddens, "cells": cells}

    def backward(
        self, d_outputs: Array, d_hidden: Array, d_cell: Array, *inputs: Array, **kept: Array
    ) -> Any:
        (xs, *_, weight, _), cells = inputs, kept["cells"]
        d_xs = np.empty(xs.shape, xs.dtype)
        for t in reversed(range(len(xs))):
            write, forget, new, read = kept["gates"][t]
            squashed = np.tanh(cells[t + 1])
            d_hidden = d_hidden + d_outputs[t]
            d_cell = d_cell + d_hidden * read * (1 - squashed * squashed)
            d_gates = [
                d_cell * new * write * (1 - write),
                d_cell * cells[t] * forget * (1 - forget),
                d_cell * write * (1 - new * new),
                d_hidden * squashed * read * (1 - read),
            ]
            np.concatenate(d_gates, axis=1, out=d_xs[t])
            d_hidden, d_cell = d_xs[t] @ weight, d_cell * forget
        rows = d_xs.reshape(-1, len(weight))  # every step's share of the weight, in one product
        d_weight = rows.T @ kept["hiddens"][:-1].reshape(len(rows), -1)
        return d_xs, d_hidden, d_cell, d_weight, rows.sum(0)


def _sigmoid_in_place(x: Array) -> None:
    np.exp(-x, out=x)
    x += 1
    np.divide(1, x, out=x)
