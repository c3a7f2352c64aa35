"""The stand-in's `cupy` and `cupyx`: each allowed call, checked and then handed to NumPy."""

import math
import re
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace

import numpy as np

from tests.cupy_standin import allowed, arrays, hardware
from tests.cupy_standin.arrays import allocate, computed, download, ndarray, ufunc, upload, view
from tests.cupy_standin.hardware import Refused, note

VIEWS = """
view reshape ravel transpose moveaxis swapaxes expand_dims squeeze broadcast_to flip diag
""".split()
SIZED_BY_VALUES = ("nonzero", "argwhere")


def to_numpy(argument):
    if isinstance(argument, np.ndarray):
        raise Refused("an array from the host cannot be an argument on the device")
    if type(argument) in (list, tuple):
        return type(argument)(map(to_numpy, argument))
    return argument._values if isinstance(argument, ndarray) else argument


def last_nan_instead(found, values, axis=None, keepdims=False):
    """Of several NaNs a GPU may find any, so give the one that NumPy would not."""
    nans = np.isnan(values)
    length = values.size if axis is None else values.shape[axis]
    last = length - 1 - np.flip(nans, axis).argmax(axis, keepdims=keepdims)
    return np.where(nans.any(axis, keepdims=keepdims), last, found)


def through_numpy(name, function):
    def call(*args, **options):
        if options.get("kind") not in (None, "stable"):
            raise Refused("CuPy has only one kind of sort, the stable one")
        if name.endswith("sort"):
            options["kind"] = "stable"
        if name in ("where", "clip"):
            for bound in args:
                if bound is not None:
                    arrays.operand(bound)
        with arrays.indices_in_range(), np.errstate(all="ignore"):
            result = function(*to_numpy(args), **{k: to_numpy(v) for k, v in options.items()})
        if name in ("argmax", "argmin") and np.isnan(args[0]._values).any():
            result = last_nan_instead(result, args[0]._values, *args[1:], **options)
        if name in VIEWS and isinstance(result, np.ndarray):
            if not result.size or np.may_share_memory(result, args[0]._values):
                return view(args[0], result.view())
        if name in SIZED_BY_VALUES:
            note("wait", name)
        if isinstance(result, tuple):
            return tuple(computed(part, name) for part in result)
        return computed(result, name)

    return call


def checked(name, signature, function):
    """`function`, for the calls that fit `signature`."""
    bind = allowed.binder(signature)

    def call(*args, **options):
        try:
            arguments = bind(*args, **options)
        except TypeError as error:
            raise Refused(f"the stand-in has {name}({signature}): {error}") from None
        for parameter, value in arguments.items():
            values = value if parameter == "ARRAYS" else [value]
            if parameter.isupper() and not all(isinstance(x, ndarray) for x in values):
                raise Refused(f"{name} needs its {parameter} on the device, but got {value!r}")
        return function(*args, **options)

    return call


def astype(a, dtype, order="K", copy=True):
    with np.errstate(all="ignore"):
        values = a._values.astype(dtype, order, copy=copy)
    if values is a._values:
        return a
    note("kernel", "copy")
    return allocate(values)


def asarray(a, dtype=None, order=None, copy=False):
    if isinstance(a, ndarray):
        return astype(a, a.dtype if dtype is None else dtype, order or "K", copy)
    return upload(a, dtype, order)


def empty(shape, dtype):
    """Full of values that no test expects, so that reading them shows."""
    return allocate(np.full(shape, np.nan if np.dtype(dtype).kind == "f" else 113, dtype))


def as_strided(x, shape, strides):
    memory = x._root.ravel("K")
    offset = x.data.ptr - memory.ctypes.data if math.prod(shape) else 0
    if math.prod(shape) and not x.size:
        raise Refused("as_strided of an empty array, whose pointer may be anything")
    try:
        return view(x, np.ndarray(shape, x.dtype, memory, offset, strides))
    except (TypeError, ValueError) as error:
        raise Refused(f"as_strided would reach outside its memory: {error}") from None


def erf(x):
    """As in CuPy, only float32 keeps its dtype."""
    values = np.vectorize(math.erf, otypes=[np.float64])(arrays.operand(x))
    return computed(values.astype(np.float32) if x.dtype == np.float32 else values, "erf")


class ElementwiseKernel:
    """Runs CUDA code so plain that, without its declarations' `T`, it is Python too."""

    def __init__(self, in_params, out_params, operation, name):
        self.inputs, (self.output,) = (re.findall(r"T (\w+)", p) for p in (in_params, out_params))
        self.code = "\n".join(line.strip().removeprefix("T ") for line in operation.split(";"))
        self.name = name

    def __call__(self, *args):
        if len({arg.dtype for arg in args}) != 1:
            raise Refused(f"{self.name} needs one dtype for T")
        names = {"T": args[0].dtype.type, "tanh": np.tanh, "exp": np.exp}
        names.update(zip(self.inputs, map(arrays.operand, args), strict=True))
        exec(self.code, names)
        return computed(names[self.output], self.name)


def from_dlpack(source):
    if source.__dlpack_device__() != (2, 0):
        raise Refused("from_dlpack was given memory that is not on the device")
    lent = source.__dlpack__(stream=1, max_version=(1, 0), copy=None)
    return view(lent, lent._values.view())


class Device:
    def synchronize(self):
        note("wait", "synchronize")


OWN_FUNCTIONS = {
    "empty": empty,
    "empty_like": lambda a, dtype=None: empty(a.shape, a.dtype if dtype is None else dtype),
    "asarray": asarray,
    "array": lambda a, dtype=None, order="K": asarray(a, dtype, order, copy=True),
    "ascontiguousarray": lambda a, dtype=None: asarray(a if a.ndim else a[None], dtype, "C"),
    "from_dlpack": from_dlpack,
    "result_type": lambda *operands: np.result_type(*to_numpy(operands)),
    "may_share_memory": lambda a, b: np.may_share_memory(a._values, b._values),
}
OWN_METHODS = {
    "__dlpack__": lambda a, **options: a,  # in the place of a capsule
    "__dlpack_device__": lambda a: (2, 0),
    "astype": astype,
    "copy": lambda a, order="C": astype(a, a.dtype, order),
    "fill": lambda a, value: a.__setitem__(..., value),
    "get": lambda a: download(a, "get"),
    "item": lambda a: download(a, "item").item(),
    "tolist": lambda a: download(a, "tolist").tolist(),
}


def module(name, **members):
    made = ModuleType(name)
    vars(made).update(members, __spec__=ModuleSpec(name, None), __path__=[])
    return made


cupy = module(
    "cupy",
    __version__="14.0.0 (stand-in)",
    ndarray=ndarray,
    ElementwiseKernel=ElementwiseKernel,
    get_default_memory_pool=lambda: hardware.POOL,
    lib=SimpleNamespace(stride_tricks=SimpleNamespace(as_strided=as_strided)),
    cuda=SimpleNamespace(
        Device=Device,
        get_allocator=hardware.get_allocator,
        set_allocator=hardware.set_allocator,
        runtime=SimpleNamespace(driverGetVersion=lambda: 12090, getDeviceCount=lambda: 1),
    ),
    **{name: ufunc(name) for name in allowed.UFUNCS},
)
for _name, _signature in allowed.FUNCTIONS.items():
    _function = OWN_FUNCTIONS.get(_name) or through_numpy(_name, getattr(np, _name))
    setattr(cupy, _name, checked(_name, _signature, _function))
for _name, _signature in allowed.METHODS.items():
    _function = OWN_METHODS.get(_name) or through_numpy(_name, getattr(np.ndarray, _name))
    setattr(ndarray, _name, checked(_name, f"self, {_signature}", _function))
arrays.define_operators("matmul", cupy.matmul, arithmetic=False)

MODULES = {
    "cupy": cupy,
    "cupyx": module("cupyx"),
    "cupyx.scipy": module("cupyx.scipy"),
    "cupyx.scipy.special": module("cupyx.scipy.special", erf=erf),
}
