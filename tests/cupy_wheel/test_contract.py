"""The real CuPy takes every call that the stand-in does. None of this needs a GPU.

The stand-in refuses whatever is not on its list, so this covers every call that a test has made.
"""

import functools
import importlib
import inspect
import re

import cupy
import numpy as np
import pytest

from minigrad.backend import gpu
from tests.cupy_standin import MODULES, allowed


def signature_of(function):
    try:
        return inspect.signature(function)
    except ValueError:  # a compiled function has its signature, with C types, in its docstring
        inside = re.search(r"\((.*)\)", function.__doc__.splitlines()[0])[1]
        return inspect.signature(allowed.binder(re.sub(r"\w+ (?=\w)", "", inside)))


def check_accepts(real, text):
    """Bind the shortest and the longest calls that `text` permits, by position and by name."""
    ours = inspect.signature(allowed.binder(text)).parameters.values()
    theirs = signature_of(real)
    unnamed = [p for p in ours if p.kind in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL)]
    either = [p for p in ours if p.kind is p.POSITIONAL_OR_KEYWORD]
    named = {p.name: p for p in ours if p not in unnamed}
    by_name = theirs.bind(*unnamed, **named).arguments
    by_position = theirs.bind(*unnamed, *either).arguments
    assert all(by_name[p.name] is by_position.get(p.name) is p for p in either)
    required = {name: p for name, p in named.items() if p.default is p.empty}
    theirs.bind(*[p for p in unnamed if p.default is p.empty], **required)


@pytest.mark.parametrize("name", allowed.FUNCTIONS)
def test_function(name):
    check_accepts(getattr(cupy, name), allowed.FUNCTIONS[name])


@pytest.mark.parametrize("name", allowed.METHODS)
def test_method(name):
    text = allowed.METHODS[name]
    check_accepts(
        getattr(cupy.ndarray, name), f"self, {text}" if "/" in text else f"self, /, {text}"
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("max", "A, /, *, initial=0"),
        ("argmax", "A, /, axis=None, out=None"),
        ("take_along_axis", "A, INDICES, /, axis=-1"),
    ],
)
def test_a_call_that_only_numpy_takes_is_noticed(name, text):
    with pytest.raises((TypeError, AssertionError)):
        check_accepts(getattr(cupy, name), text)


@pytest.mark.parametrize("name", allowed.UFUNCS)
def test_ufunc(name):
    real = getattr(cupy, name)
    assert isinstance(real, cupy.ufunc) and real.nin == getattr(np, name).nin


def members(standin, path):
    for name, member in vars(standin).items():
        if not name.startswith("_"):
            yield (*path, name)
            if not callable(member):
                yield from members(member, (*path, name))


def test_the_stand_in_has_no_name_that_cupy_lacks():
    for module, standin in MODULES.items():
        for path in members(standin, ()):
            functools.reduce(getattr, path, importlib.import_module(module))
    special = ("__module__", "__slots__", "__weakref__")
    own = ("_block", "_root", "_values")
    names = vars(MODULES["cupy"].ndarray).keys() - {*special, *own}
    names -= {"__firstlineno__", "__static_attributes__"}
    assert [name for name in names if not hasattr(cupy.ndarray, name)] == []


@pytest.mark.parametrize(
    ("real", "text"),
    [
        (cupy.lib.stride_tricks.as_strided, "x, shape, strides"),
        (cupy.ElementwiseKernel, "in_params, out_params, operation, name"),
        (cupy.add.at, "a, indices, b, /"),
        (cupy.cuda.set_allocator, "allocator, /"),
        (cupy.cuda.get_allocator, ""),
        (cupy.cuda.Device.synchronize, "self, /"),
        (cupy.cuda.MemoryPool.used_bytes, "self, /"),
        (cupy.cuda.MemoryPool.total_bytes, "self, /"),
        (cupy.cuda.MemoryPool.free_all_blocks, "self, /"),
    ],
)
def test_other_call(real, text):
    check_accepts(real, text)


def test_real_views_have_the_layout_that_minigrad_asks_for(monkeypatch):
    """A view reads no memory, so an array over a made-up address will do."""
    from minigrad.backend import arrays
    from minigrad.backend.layout import Layout

    monkeypatch.setattr(gpu, "library", lambda: cupy)
    start = cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(4096, 96, None, device_id=0), 0)
    cells = cupy.ndarray((24,), np.float32, start)
    for layout in [Layout((2, 3), (1, 8), 5), Layout((4, 1, 2), (0, 7, 3), 1), Layout((), (), 23)]:
        view = arrays.strided(cells, layout)
        assert arrays.layout_of(view, layout.offset) == layout
        assert arrays.address(view) == 4096 + 4 * layout.offset
        assert arrays.cells_of(view).shape == (layout.end - layout.offset,)


@pytest.mark.skipif(cupy.cuda.runtime.driverGetVersion() > 0, reason="this machine has a driver")
def test_a_missing_driver_is_named():
    with pytest.raises(RuntimeError, match="an NVIDIA driver, and none is installed"):
        gpu.library()
