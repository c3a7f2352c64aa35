"""A sample of the op table on the real CuPy, with its kernels compiled. See dry_run.py."""

import re
import subprocess
import sys


def test_a_sample_has_the_cpus_dtypes_shapes_and_errors():
    command = [sys.executable, "-m", "tests.cupy_wheel.dry_run", "--every", "400"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) agree", done.stdout)[1]) > 25
