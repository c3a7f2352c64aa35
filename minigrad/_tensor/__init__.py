"""Tensors: the public class. Its fields come from the engine, and its methods from each op's file.

To find a method, follow the import of the base class that is named for its subject.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterator
from typing import Any, overload

import numpy as np

from minigrad._left_out import LeftOutMethods
from minigrad._tensor.exporting import ExportingMethods
from minigrad._tensor.gradients import GradientMethods
from minigrad._tensor.legacy import LegacyMethods, legacy_array
from minigrad._tensor.pickling import PicklingMethods
from minigrad._tensor.printing import format_tensor
from minigrad._tensor.size import Size as Size
from minigrad._tensor.subclassing import check_subclass
from minigrad.backend import devices, dtypes
from minigrad.backend.arrays import address, device_of
from minigrad.core import notify, observers, wrap
from minigrad.core.advanced import inference
from minigrad.core.state import TensorState
from minigrad.ops.arguments import dim_of
from minigrad.ops.copy import CopyMethods
from minigrad.ops.creation.constants import CreationMethods
from minigrad.ops.indexing.brackets import BracketMethods
from minigrad.ops.indexing.gather_scatter import GatherScatterMethods
from minigrad.ops.linear_algebra import LinearAlgebraMethods
from minigrad.ops.matrix_products import MatrixProductMethods
from minigrad.ops.pointwise.activations import ActivationMethods
from minigrad.ops.pointwise.arithmetic import ArithmeticMethods
from minigrad.ops.pointwise.comparison import ComparisonMethods
from minigrad.ops.pointwise.division import DivisionMethods
from minigrad.ops.pointwise.error_function import ErfMethods
from minigrad.ops.pointwise.exp_log import ExpLogMethods
from minigrad.ops.pointwise.logic import LogicMethods
from minigrad.ops.pointwise.masking import MaskingMethods
from minigrad.ops.pointwise.powers import PowerMethods
from minigrad.ops.pointwise.rounding_clamping import ClampingMethods
from minigrad.ops.pointwise.trigonometry import TrigonometryMethods
from minigrad.ops.pointwise.updates import UpdateMethods
from minigrad.ops.random.sampling import SamplingMethods
from minigrad.ops.reduction.counting import CountingMethods
from minigrad.ops.reduction.cumulative import CumulativeMethods
from minigrad.ops.reduction.min_max import MinMaxMethods
from minigrad.ops.reduction.softmax_logsumexp import SoftmaxMethods
from minigrad.ops.reduction.sort_topk import SortingMethods
from minigrad.ops.reduction.sum_mean_prod import SumMethods
from minigrad.ops.reduction.variances_norms import NormMethods
from minigrad.ops.shape.expanding import ExpandingMethods
from minigrad.ops.shape.rearranging import RearrangingMethods
from minigrad.ops.shape.reshaping import ReshapingMethods
from minigrad.ops.shape.slicing import SlicingMethods
from minigrad.ops.shape.splitting import SplittingMethods
from minigrad.ops.shape.transposing import TransposingMethods
from minigrad.ops.spellings import public


class Tensor(
    TensorState,
    ActivationMethods,
    ArithmeticMethods,
    BracketMethods,
    ClampingMethods,
    ComparisonMethods,
    CopyMethods,
    CountingMethods,
    CreationMethods,
    CumulativeMethods,
    DivisionMethods,
    ErfMethods,
    ExpLogMethods,
    ExpandingMethods,
    ExportingMethods,
    GatherScatterMethods,
    GradientMethods,
    LinearAlgebraMethods,
    LogicMethods,
    MaskingMethods,
    MatrixProductMethods,
    MinMaxMethods,
    NormMethods,
    PicklingMethods,
    PowerMethods,
    ReshapingMethods,
    SamplingMethods,
    SlicingMethods,
    SoftmaxMethods,
    SortingMethods,
    SplittingMethods,
    SumMethods,
    TransposingMethods,
    RearrangingMethods,
    TrigonometryMethods,
    UpdateMethods,
    LegacyMethods,
    LeftOutMethods,
):
    """An n-dimensional array of numbers that can remember how it was computed.

    Make one with `torch.tensor(data)`. Calling the class is the old way: `Tensor([1, 2])` always
    holds floats, and `Tensor(2, 3)` is `empty(2, 3)`.

    >>> isinstance(torch.tensor([1, 2]), torch.Tensor)
    True
    """

    def __init__(self, *args: Any, **keywords: Any) -> None:
        if keywords:
            raise TypeError(f"Tensor(...) takes no {min(keywords)}=; use torch.tensor(data, ...)")
        if len(args) == 1 and isinstance(args[0], Tensor):
            model = args[0][...] if type(self) is Tensor else args[0].detach()
        else:
            model = wrap(legacy_array(args, dtypes.get_default_dtype().numpy))
        model.untyped_storage()
        for field in TensorState.__slots__:
            if field != "__weakref__":
                setattr(self, field, getattr(model, field))
        if observers and args and not isinstance(args[0], Tensor):
            notify("data_imported", self)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        check_subclass(cls, Tensor)

    # What it is

    @property
    def shape(self) -> Size:
        """The size of each dimension.

        >>> torch.zeros(2, 3).shape
        torch.Size([2, 3])
        """
        return tuple.__new__(Size, self._array.shape)  # skips the checks in `Size(...)`

    @property
    def ndim(self) -> int:
        """The number of dimensions.

        >>> torch.zeros(2, 3).ndim
        2
        """
        return len(self._array.shape)

    @property
    def dtype(self) -> dtypes.dtype:
        """The type of the elements.

        >>> torch.tensor([1, 2]).dtype, torch.tensor([1.0, 2.0]).dtype
        (torch.int64, torch.float32)
        """
        return dtypes.dtype_of(self._array.dtype)

    @property
    def device(self) -> devices.device:
        """Where the memory is.

        >>> torch.zeros(2).device
        device(type='cpu')
        """
        return device_of(self._array)

    @property
    def is_cuda(self) -> bool:
        """Whether the memory is on the GPU.

        >>> torch.zeros(2).is_cuda
        False
        """
        return type(self._array) is not np.ndarray

    @overload
    def size(self) -> Size: ...
    @overload
    def size(self, dim: int) -> int: ...
    @public
    def size(self, dim: int | None = None) -> Any:
        """The shape, or the size of one dimension.

        >>> torch.zeros(2, 3).size(-1)
        3
        """
        return self.shape if dim is None else self.shape[dim_of(dim, self.ndim)]

    def dim(self) -> int:
        """The number of dimensions."""
        return self.ndim

    ndimension = dim

    def numel(self) -> int:
        """The number of elements.

        >>> torch.zeros(2, 3).numel()
        6
        """
        return int(self._array.size)

    nelement = numel

    def is_floating_point(self) -> bool:
        """Whether the elements are floats."""
        return bool(self._array.dtype.kind == "f")

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("a 0-dim tensor has no len(); .item() gives its number")
        return len(self._array)

    def __iter__(self) -> Iterator[Tensor]:
        if not self.ndim:
            raise TypeError("iteration over a 0-dim tensor; .item() gives its number")
        return iter(self.unbind())

    def __reversed__(self) -> Tensor:
        return self.flip(0)

    def __contains__(self, value: Any) -> bool:
        if not isinstance(value, Tensor | int | float | np.number):
            raise RuntimeError(f"a tensor can contain numbers, not {type(value).__name__}")
        return bool((self == value).any())

    def __hash__(self) -> int:
        return id(self)

    __repr__ = format_tensor

    def __format__(self, spec: str) -> str:
        return object.__format__(self, spec) if self.ndim else format(self.item(), spec)

    # Where it is in memory

    def element_size(self) -> int:
        """The bytes in one element."""
        return self.dtype.itemsize

    @overload
    def stride(self) -> tuple[int, ...]: ...
    @overload
    def stride(self, dim: int) -> int: ...
    @public
    def stride(self, dim: int | None = None) -> Any:
        """How many cells of the storage one step along each dimension moves.

        >>> torch.zeros(2, 3).stride()
        (3, 1)
        """
        strides = self._layout().strides
        return strides if dim is None else strides[dim_of(dim, self.ndim)]

    def storage_offset(self) -> int:
        """The cell of the storage that holds the first element.

        >>> torch.zeros(2, 3)[1].storage_offset()
        3
        """
        return self._offset

    def data_ptr(self) -> int:
        """The address of the first element.

        >>> x = torch.zeros(3)
        >>> x[1:].data_ptr() - x.data_ptr()
        4
        """
        return address(self._array) if self._array.size else 0

    def is_contiguous(self, memory_format: object = None) -> bool:
        """Whether the rows lie one after another in memory, with no gaps.

        >>> x = torch.zeros(2, 3)
        >>> x.is_contiguous(), x.T.is_contiguous()
        (True, False)
        """
        if memory_format == "channels_last":  # which torchvision asks about
            return self.ndim == 4 and self._array.transpose(0, 2, 3, 1).flags.c_contiguous
        return bool(self._array.flags.c_contiguous)

    @property
    def _base(self) -> Tensor | None:
        """For a view, the tensor whose memory it shows."""
        return None if self._view is None else self._view.base

    @property
    def _version(self) -> int:
        """How many in-place writes its version counter has seen."""
        if inference.has_no_version(self):
            raise RuntimeError("inference tensors do not track a version counter")
        return self._counter.version


TensorState._public_class = Tensor  # the class of every tensor that the engine makes

# `pickle` saves a function by its name, so a method that a wrapper has made needs one.
for name, method in [item for base in Tensor.__mro__ for item in vars(base).items()]:
    if inspect.isfunction(method) and "<locals>" in method.__code__.co_qualname:
        if vars(sys.modules[method.__module__]).get(method.__name__) is not method:
            method.__module__, method.__qualname__ = __name__, f"Tensor.{name}"
