"""Each script in examples/ prints under `python -m minigrad` what it prints on PyTorch."""

import re
import subprocess
import sys

import pytest

from tests.notebooks import ROOT

DECIMAL = re.compile(r"-?\d+\.\d+")


def printed(*command):
    return subprocess.check_output([sys.executable, *command], cwd=ROOT, text=True)


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_the_output_is_pytorchs(path):
    ours, theirs = printed("-m", "minigrad", path), printed(path)
    assert DECIMAL.sub("#", ours) == DECIMAL.sub("#", theirs)
    numbers = [list(map(float, DECIMAL.findall(text))) for text in (ours, theirs)]
    assert numbers[0] and numbers[0] == pytest.approx(numbers[1], abs=0.0025)  # rounding adds up
