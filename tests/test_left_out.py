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
        ("from minigrad import jit", ImportError, "compilation"),
        ("from minigrad.sparse import mm", ModuleNotFoundError, "on purpose"),
        ("minigrad.optim.lr_scheduler.CyclicLR", AttributeError, "use LambdaLR"),
        ("from minigrad.optim.lr_scheduler import OneCycleLR", ImportError, "use LambdaLR"),
        ("from minigrad.nn.utils.rnn import pack_sequence", ImportError, "use pad_sequence"),
        ("from minigrad.nn import Bilinear", ImportError, "leaves it out"),
        ("from minigrad.nn.init import dirac_", ImportError, "leaves it out"),
        ("from minigrad.nn.parallel import DistributedDataParallel", ImportError, "on purpose"),
        ("from minigrad import lobpcg", ImportError, "leaves it out"),
        ("from minigrad.cuda.amp import autocast", ModuleNotFoundError, "mixed precision"),
        ("minigrad.random.fork_rng", AttributeError, "use get_rng_state"),
        ("minigrad.ones(1).resize(1)", AttributeError, "use reshape"),
    ],
)
def test_the_error_explains_and_points_to_the_differences(code, error, words):
    with pytest.raises(error, match=f"{words}.*Differences from PyTorch") as caught:
        exec(code, {"minigrad": minigrad})
    assert caught.type is error


def test_nothing_said_to_be_left_out_exists():
    names = " ".join([*left_out.PARTS.values(), *left_out.INSTEAD]).split()
    x = minigrad.ones(1)
    owners = [minigrad, x, minigrad.nn, minigrad.nn.init, minigrad.optim.lr_scheduler]
    owners += [minigrad.nn.utils, minigrad.optim, minigrad.linalg]
    assert [name for name in names for owner in owners if hasattr(owner, name)] == []
    assert set(names).isdisjoint(minigrad.nn.functional.__all__)
    assert [n for n in left_out.MODULE_METHODS.split() if hasattr(minigrad.nn.Module, n)] == []


def test_other_imports_are_untouched():
    assert importlib.util.find_spec("json.linalg") is None
    assert importlib.util.find_spec("minigrad.nonesuch") is None
    assert importlib.util.find_spec("minigrad.fft") is None


def test_no_method_that_is_listed_as_absent_exists():
    assert [name for name in left_out.METHODS.split() if hasattr(minigrad.Tensor, name)] == []
