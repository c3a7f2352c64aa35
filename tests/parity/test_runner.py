"""What a script finds out about PyTorch before it starts: the version and the backends."""

import operator

import pytest
import torch
from packaging.version import Version

import minigrad.backends
from minigrad.compat import imports
from minigrad.compat.version import TORCH_VERSION

TEXTS = (
    "1 1.9.0 2 2.0 2.2.0+cu118 2.13 2.13.0 2.13.0a0 2.13.0.post1 2.13.1 2.14.dev1 v2.5 10".split()
)


@pytest.mark.parametrize("name", ["lt", "le", "eq", "ne", "ge", "gt"])
def test_the_version_takes_the_same_branch(name):
    compare, theirs = getattr(operator, name), type(torch.__version__)("2.13.0+cpu")
    for other in [
        *TEXTS,
        *map(Version, TEXTS),
        (2,),
        (2, 2),
        (2, 13, 0),
        (2, 14),
        [3, 0],
        "parrots",
    ]:
        # PyTorch's own string knows only its private copy of `Version`.
        same = str(other) if isinstance(other, Version) else other
        assert compare(TORCH_VERSION, other) == compare(theirs, same), other
        assert compare(other, TORCH_VERSION) == compare(same, theirs), other
    assert Version(TORCH_VERSION).public == Version(torch.__version__).public


def test_the_flags_start_as_pytorchs_do():
    paths = [f"cudnn.{name}" for name in ("enabled", "benchmark", "deterministic", "allow_tf32")]
    paths += [f"cuda.matmul.{name}" for name in vars(minigrad.backends.cuda.matmul)]
    flags = operator.attrgetter(*paths)
    assert flags(minigrad.backends) == flags(torch.backends)


def test_the_files_that_we_stand_in_for_are_pytorchs():
    for package, files in imports._FILES.items():
        for file in files.split():
            assert imports._exists(f"{package}.{file}")
