"""Arrays, dtypes, devices and strides. Nothing here knows about gradients."""

# ruff: noqa: F401
# mypy: implicit-reexport
from minigrad.backend.arrays import QUIET, Array, library_for, library_of, order_of, to_device
from minigrad.backend.devices import DeviceLike, device, get_default_device
from minigrad.backend.dtypes import DType, NumpyDtype, dtype, dtype_of, float32, get_default_dtype
from minigrad.backend.layout import Layout, Shape, broadcast, remembered
