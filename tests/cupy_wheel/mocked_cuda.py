"""Let the real CuPy run with no GPU, by answering its calls to CUDA. Install it before CuPy loads.

Memory comes from the host, zeroed, and launching a kernel does nothing. So CuPy's own code chooses
dtypes and shapes, raises its errors and has NVRTC compile each kernel, but no value means anything.
"""

import ctypes
import importlib
import importlib.util
import os
from ctypes import c_int, c_size_t, c_void_p, py_object

_libc, _python = ctypes.CDLL(None), ctypes.pythonapi
_libc.calloc.restype, _libc.calloc.argtypes = c_void_p, [c_size_t, c_size_t]
_python.PyCapsule_GetName.restype, _python.PyCapsule_GetName.argtypes = ctypes.c_char_p, [py_object]
_python.PyCapsule_SetPointer.argtypes = [py_object, c_void_p]
_callbacks = []  # C holds only their addresses

# By CUDA's numbers for them: a card of compute capability 8.0. Any other attribute is 1024.
ATTRIBUTES = {75: 8, 76: 0}
ALLOCATE = lambda size: _libc.calloc(size, 1), c_size_t
COPY = (
    lambda to, source, size: ctypes.memmove(to, source, size) and None,
    c_void_p,
    c_void_p,
    c_size_t,
)
FILL = lambda to, byte, size: ctypes.memset(to, byte, size) and None, c_void_p, c_int, c_size_t

# For each call, what to return, or a function and the types of the arguments that it reads.
RUNTIME = {
    "malloc hostAlloc": ALLOCATE,
    "memcpy memcpyAsync": COPY,
    "memset memsetAsync": FILL,
    "deviceGetAttribute": (lambda attribute: ATTRIBUTES.get(attribute, 1024), c_int),
    "getDevice streamIsCapturing eventQuery": 0,
    "getDeviceCount eventCreate eventCreateWithFlags": 1,
    "driverGetVersion": 12090,
    "getDeviceProperties": {"warpSize": 32, "name": b"no card"},
    "free freeHost setDevice deviceSynchronize streamSynchronize _ensure_context": None,
    "eventRecord eventDestroy eventSynchronize streamWaitEvent": None,
}
DRIVER = {
    "ctxGetCurrent moduleLoadData moduleGetFunction": 1,
    "launchKernel moduleUnload": None,
}


def _replace(module_name, answers):
    """Cython modules find each other's functions in `__pyx_capi__`, when they are imported."""
    module = importlib.import_module(module_name)
    for names, answer in answers.items():
        function, *types = answer if isinstance(answer, tuple) else (lambda *_, x=answer: x,)
        for name in names.split():
            capsule = module.__pyx_capi__[name]
            returns = _python.PyCapsule_GetName(capsule).split()[0]
            result = {b"PyObject": py_object, b"struct": py_object, b"int": c_int}.get(
                returns, c_void_p
            )
            _callbacks.append(ctypes.PYFUNCTYPE(result, *types)(function))
            _python.PyCapsule_SetPointer(capsule, ctypes.cast(_callbacks[-1], c_void_p))
            setattr(module, name, lambda *args, f=function, types=types: f(*args[: len(types)]))


def _silence(module_name):
    """Have each of a library's functions succeed, and do nothing."""
    capsules = importlib.import_module(module_name).__pyx_capi__
    signatures = {name: _python.PyCapsule_GetName(capsule) for name, capsule in capsules.items()}
    functions = {name: text for name, text in signatures.items() if b"(" in text}
    _replace(module_name, {n: None if s.startswith(b"PyO") else 0 for n, s in functions.items()})


def install():
    os.environ["CUPY_ACCELERATORS"] = ""  # CUB is compiled ahead, and needs a real device
    runtime = importlib.import_module("cupy_backends.cuda.api.runtime")
    not_pinned = {"pointerGetAttributes": runtime.PointerAttributes(0, 0, 0, 0)}
    if "pointerGetMemoryType" in runtime.__pyx_capi__:  # how 14.3 asks the same
        not_pinned["pointerGetMemoryType"] = 0
    _replace(runtime.__name__, RUNTIME | not_pinned)
    _replace("cupy_backends.cuda.api.driver", DRIVER)
    importlib.import_module("cuda.pathfinder").load_nvidia_dynamic_lib("cublas")
    if importlib.util.find_spec("nvmath"):  # through which 14.3 calls cuBLAS
        _silence("nvmath.bindings.cycublas")
    _silence("cupy_backends.cuda.libs.cublas")
    cupy = importlib.import_module("cupy")
    cupy.cuda.set_allocator(None)  # a pool would hand out memory with old values in it
    cupy.cuda.thrust.argsort = lambda *args: None
