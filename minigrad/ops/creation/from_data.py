"""Making tensors: from data. The constructors differ in what they copy and what they keep:

                memory                      history
tensor          always a copy               dropped
as_tensor       shared, unless converted    kept
asarray         shared, unless converted    kept
from_numpy      always shared
"""

from types import SimpleNamespace
from typing import Any

import numpy as np

from minigrad.backend import DeviceLike, DType, dtypes, get_default_device
from minigrad.backend.arrays import Array, library_for, to_device
from minigrad.core import Tensor, notify, see, warn, wrap
from minigrad.ops.parsing import array_from, shareable
from minigrad.ops.spellings import public


def imported(array: Array) -> Tensor:
    """A tensor on values from outside: numbers, a list or an array."""
    made = wrap(array)
    notify("data_imported", made)
    return made


@public
def tensor(
    data: Any,
    *,
    dtype: DType = None,
    device: DeviceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A new leaf that holds a copy of `data`: a number, nested lists, an array or a tensor.

    >>> torch.tensor([[1, 2], [3, 4.5]])
    tensor([[1.0000, 2.0000],
            [3.0000, 4.5000]])
    """
    if isinstance(data, Tensor):
        warn(
            "torch.tensor(t) copies t and drops its history. To say so, write "
            f"t.detach().clone(); to keep the history, t.clone(). {see(6)}"
        )
        result = data.detach().to(device=device, dtype=dtype, copy=True)
    else:
        wanted = None if dtype is None else dtypes.numpy_dtype(dtype, dtypes.float32.numpy)
        result = imported(to_device(array_from(data, wanted), library_for(device)))
    return result if requires_grad is False else result.requires_grad_(requires_grad)


@public
def from_numpy(ndarray: np.ndarray[Any, Any]) -> Tensor:
    """A tensor on the array's memory: a write to either shows in both.

    >>> import numpy as np
    >>> array = np.zeros(2)
    >>> torch.from_numpy(array)[0] = 7
    >>> array
    array([7., 0.])
    """
    if not isinstance(ndarray, np.ndarray):
        raise TypeError(f"from_numpy takes a NumPy array, not {type(ndarray).__name__}")
    if not ndarray.flags.writeable:
        warn("this array is read-only, yet a write to the tensor changes it; pass array.copy()")
        owner = ndarray
        while isinstance(owner.base, np.ndarray):
            owner = owner.base
        if owner.base is None:  # not `bytes` or a mapped file, where a write could crash Python
            ndarray = _writable(ndarray)
    return imported(shareable(ndarray))


@public
def from_dlpack(ext_tensor: Any) -> Tensor:
    """A tensor on the memory of another library's array.

    >>> import numpy as np
    >>> torch.from_dlpack(np.ones(2))
    tensor([1., 1.], dtype=torch.float64)
    """
    if not hasattr(ext_tensor, "__dlpack__"):
        raise RuntimeError(f"a {type(ext_tensor).__name__} has no __dlpack__ to share through")
    kind, card = ext_tensor.__dlpack_device__()
    if kind == 1:  # DLPack's number for the CPU
        # Before 2.3, NumPy may mark whatever comes through DLPack as read-only.
        array = np.from_dlpack(ext_tensor)
        is_marked = not array.flags.writeable and np.lib.NumpyVersion(np.__version__) < "2.3.0"
        return wrap(shareable(_writable(array) if is_marked else array))
    if kind not in (2, 13):  # CUDA's own memory, and its managed memory
        raise RuntimeError(f"minigrad has the devices 'cpu' and 'cuda', not DLPack's number {kind}")
    return wrap(shareable(library_for(f"cuda:{card}").from_dlpack(ext_tensor)))


def _writable(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """An array on the same memory, without the read-only mark."""
    interface = array.__array_interface__ | {"data": (array.ctypes.data, False)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))


@public
def as_tensor(data: Any, dtype: DType = None, device: DeviceLike | None = None) -> Tensor:
    """`data` as a tensor, keeping its memory and history where the dtype and device allow.

    >>> x = torch.zeros(2)
    >>> torch.as_tensor(x) is x
    True
    """
    if isinstance(data, np.ndarray):
        data, device = from_numpy(data), device or get_default_device()
    if isinstance(data, Tensor):
        return data.to(device=device, dtype=dtype)
    return tensor(data, dtype=dtype, device=device)


@public
def asarray(
    obj: Any,
    *,
    dtype: DType = None,
    device: DeviceLike | None = None,
    copy: bool | None = None,
    requires_grad: bool | None = None,
) -> Tensor:
    """Like `as_tensor`, but `copy=True` always copies and `copy=False` refuses to.

    >>> x = torch.zeros(2)
    >>> torch.asarray(x, copy=True).data_ptr() == x.data_ptr()
    False
    """
    if isinstance(obj, bytes | bytearray | memoryview):
        raise TypeError("minigrad does not read raw buffers; pass numpy.frombuffer(...)")
    source = from_numpy(obj) if isinstance(obj, np.ndarray) else obj
    if requires_grad is False and isinstance(source, Tensor) and source.requires_grad:
        source = source.detach()
    result = as_tensor(source, dtype, device)
    if copy is False and result is not source:
        raise ValueError(f"copy=False, but converting this {type(obj).__name__} needs a copy")
    if copy and result is source:
        result = result.clone()
    return result.requires_grad_() if requires_grad else result
