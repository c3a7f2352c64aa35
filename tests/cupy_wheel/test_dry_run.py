"""A sample of the op table on the real CuPy, with its kernels compiled. See dry_run.py."""

import re
import subprocess
import sys

from tests.cupy_standin import allowed


def test_a_sample_has_the_cpus_dtypes_shapes_and_errors():
    command = [sys.executable, "-m", "tests.cupy_wheel.dry_run", "--every", "150"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) agree", done.stdout)[1]) > 80


def test_a_ufunc_takes_the_stand_ins_keywords_and_not_where():
    program = f"""if True:
        from tests.cupy_wheel import mocked_cuda
        mocked_cuda.install()
        import cupy, os
        x = cupy.zeros(2)
        for keyword in {(*allowed.UFUNC_KEYWORDS, "where")}:
            try:
                cupy.add(x, x, **{{keyword: None}})
            except TypeError:
                print(keyword, flush=True)
        os._exit(0)
    """
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["where"]
