"""The benchmarks' workloads compute what they should. Nothing here is timed."""

import numpy as np
import pytest

import minigrad as torch
from benchmarks import peers, workloads


def test_the_chain_has_the_gradient_that_numpy_gives_by_hand(device):
    gradient = workloads.chain(torch, device)()
    np.testing.assert_allclose(gradient.tolist(), peers.by_hand()(), rtol=1e-4)


@pytest.mark.parametrize("name", ["small MLP", "transformer", "CNN", "LSTM"])
def test_a_step_lowers_the_loss(name, device):
    step = workloads.WORKLOADS[name](torch, device)
    assert step().item() > step().item()
