"""Requests for speed are accepted, and change no result."""

import builtins

import pytest

import minigrad as torch


def test_compile_returns_its_argument_in_every_spelling():
    model = torch.nn.Linear(2, 2)
    assert torch.compile(model) is torch.compile(model, mode="max-autotune") is model
    assert torch.compile(fullgraph=True)(model) is model


def test_settings_change_nothing(device):
    x = torch.rand(3, 3, device=device)
    before = x @ x
    torch.set_num_threads(4)
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.set_float32_matmul_precision("medium")
    assert torch.get_num_threads() == 4 and torch.equal(x @ x, before) and x.pin_memory() is x
    with pytest.raises(RuntimeError, match="positive"):
        torch.set_num_threads(0)


def test_a_star_import_leaves_pythons_range_and_compile():
    names = {}
    exec("from minigrad import *; found = range, compile", names)
    assert names["found"] == (builtins.range, builtins.compile)
