import importlib.util

import pytest

import minigrad
from minigrad import _left_out as left_out


@pytest.mark.parametrize(
    ("code", "error", "words"),
    [
        ("minigrad.linalg.qr", AttributeError, "on purpose"),
        ("minigrad.bfloat16", AttributeError, "on purpose"),
        ("minigrad.ones(1).to_sparse()", AttributeError, "sparse tensors on purpose"),
        ("minigrad.histc", AttributeError, "use histogram"),
        ("minigrad.ones(1).names", AttributeError, "use minigrad.named"),
        ("minigrad.nonesuch", AttributeError, "minigrad has no attribute 'nonesuch'"),
        ("import minigrad.fft", ModuleNotFoundError, "Fourier transforms"),
        ("from minigrad import jit", ModuleNotFoundError, "compilation"),
        ("from minigrad.sparse import mm", ModuleNotFoundError, "on purpose"),
        ("minigrad.optim.lr_scheduler.CyclicLR", AttributeError, "use LambdaLR"),
    ],
)
def test_the_error_explains_and_points_to_the_differences(code, error, words):
    with pytest.raises(error, match=f"{words}.*Differences from PyTorch"):
        exec(code, {"minigrad": minigrad})


def test_nothing_said_to_be_left_out_exists():
    names = " ".join([*left_out.PARTS.values(), *left_out.INSTEAD]).split()
    x = minigrad.ones(1)
    owners = [minigrad, x, minigrad.nn, minigrad.nn.init, minigrad.optim.lr_scheduler]
    assert [name for name in names for owner in owners if hasattr(owner, name)] == []
    assert [n for n in left_out.MODULE_METHODS.split() if hasattr(minigrad.nn.Module, n)] == []


def test_other_imports_are_untouched():
    assert importlib.util.find_spec("json.linalg") is None
    assert importlib.util.find_spec("minigrad.nonesuch") is None
