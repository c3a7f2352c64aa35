"""A strict stand-in for CuPy, so that the code for the GPU can be tested where there is none.

It computes with NumPy, but hides the NumPy array, offers only the calls listed in `allowed`, and
raises `Refused` both where CuPy would fail and where CuPy would be silently wrong. It cannot show
a GPU's rounding, races or speed, nor a difference that nobody has put into it.
"""

import contextlib
import sys

from tests.cupy_standin import hardware
from tests.cupy_standin.hardware import Refused, watch
from tests.cupy_standin.modules import MODULES

__all__ = ["MODULES", "Refused", "installed", "watch"]


@contextlib.contextmanager
def installed(modules=MODULES):
    """Make `import cupy` find `modules`, and put everything back afterwards."""
    from minigrad.backend import gpu

    before = {name: sys.modules[name] for name in modules if name in sys.modules}
    pool, allocator = gpu.pool, hardware.get_allocator()
    sys.modules.update(modules)
    gpu.pool = gpu.Pool()
    hardware.set_allocator(hardware.POOL.malloc)
    gpu.library.cache_clear()
    try:
        yield
    finally:
        for name in modules:
            sys.modules.pop(name, None)
        sys.modules.update(before)
        gpu.pool = pool
        hardware.set_allocator(allocator)
        gpu.library.cache_clear()
