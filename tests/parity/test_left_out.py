"""Each public name of PyTorch's is either here, or says that it is left out."""

import functools

import pytest
import torch

import minigrad

OWNERS = """
autograd autograd.forward_ad autograd.function autograd.functional autograd.graph backends
backends.cudnn backends.mps cuda distributions func linalg nn nn.functional nn.init nn.utils
nn.utils.rnn optim optim.lr_scheduler random testing utils utils.data
"""


def reach(library, path):
    if path in ("a tensor", "a module"):
        return library.ones(1, 1) if path == "a tensor" else library.nn.Module()
    return functools.reduce(getattr, filter(None, path.split(".")), library)


@pytest.mark.parametrize("path", ["", "a tensor", "a module", *OWNERS.split()])
def test_no_name_is_missing_without_a_word(path):
    ours, silent = reach(minigrad, path), []
    for name in dir(reach(torch, path)):
        try:
            getattr(ours, name)
        except AttributeError as error:
            if "Differences from PyTorch" not in str(error) and not name.startswith("_"):
                silent.append(name)
    assert set(silent) <= {"T_destination", "call_super_init", "dump_patches"}  # not for callers
