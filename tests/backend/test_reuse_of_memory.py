"""A training step reuses the memory that the last one freed."""

import platform
import subprocess
import sys

import pytest

PROGRAM = """
import resource
import minigrad as torch

def step():
    return [torch.ones(2**18) for _ in range(16)]  # 4,096 pages

step()
before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
for _ in range(5):
    step()
print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it is about glibc's malloc")
def test_a_new_process_does_not_fetch_its_pages_again_for_each_step():
    assert int(subprocess.check_output([sys.executable, "-c", PROGRAM])) < 8000
