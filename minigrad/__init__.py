"""A small, readable tensor and autograd package that behaves as PyTorch does.

>>> import minigrad as torch
>>> x = torch.tensor([1.0, 2.0], requires_grad=True)
>>> (x * x).sum().backward()
>>> x.grad
tensor([2., 4.])
"""

# ruff: noqa: F401, F403, F405, I001
# mypy: implicit-reexport

import importlib
import math
import pkgutil
from typing import TYPE_CHECKING, Any

from minigrad.ops import *
from minigrad import _left_out, _public, _speed
from minigrad._speed import get_num_threads, set_float32_matmul_precision, set_num_threads
from minigrad._speed import use_deterministic_algorithms
from minigrad._tensor import Tensor
from minigrad._tensor.legacy import BoolTensor, ByteTensor, CharTensor, DoubleTensor, FloatTensor
from minigrad._tensor.legacy import HalfTensor, IntTensor, LongTensor, ShortTensor
from minigrad._tensor.printing import set_printoptions
from minigrad._tensor.queries import broadcast_shapes, finfo, iinfo, is_floating_point, is_tensor
from minigrad._tensor.queries import numel, result_type
from minigrad._tensor.size import Size
from minigrad.backend.devices import device, get_default_device, set_default_device
from minigrad.backend.dtypes import bool_ as bool, dtype, float16, float32, float64
from minigrad.backend.dtypes import get_default_dtype, int16, int32, int64, int8, set_default_dtype
from minigrad.backend.dtypes import uint8
from minigrad.core.advanced.inference import inference_mode, is_inference_mode_enabled
from minigrad.core.modes import enable_grad, is_grad_enabled, no_grad, set_grad_enabled
from minigrad.ops.creation.ranges import inclusive_range as _inclusive_range
from minigrad.random import Generator, default_generator, get_rng_state, initial_seed, manual_seed
from minigrad.random import seed, set_rng_state

__version__ = "0.2.0"

half, float, double, short, int, long = float16, float32, float64, int16, int32, int64
e, inf, nan, pi = math.e, math.inf, math.nan, math.pi

__all__: list[str]
_public.publish(__name__, "e", "inf", "nan", "pi", "load", "save", "vmap")

# These two come later, so that `from minigrad import *` leaves Python's own alone.
compile, range = _speed.compile, _inclusive_range

if TYPE_CHECKING:
    from minigrad import autograd, compat, cuda, debug, distributions, exercises, func, linalg
    from minigrad import named, nn, optim, testing, utils, viz
    from minigrad.func import vmap
    from minigrad.serialization import load, save
else:

    def __getattr__(name: str) -> Any:
        # Submodules load on first use, which keeps `import minigrad` quick.
        if home := {"save": "serialization", "load": "serialization", "vmap": "func"}.get(name):
            return getattr(importlib.import_module(f"minigrad.{home}"), name)
        return _left_out.submodule(__name__, name)

    def __dir__() -> list[str]:
        submodules = [module.name for module in pkgutil.iter_modules(__path__)]
        return [*__all__, "compile", "range", *[name for name in submodules if name[0] != "_"]]
