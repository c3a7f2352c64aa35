"""What to say when someone asks for a part of PyTorch that minigrad does not have."""

from __future__ import annotations

import importlib
import sys
from types import ModuleType
from typing import NoReturn

POINTER = 'See the page "Differences from PyTorch" in the documentation.'

# Each part of PyTorch that is left out on purpose, with the names that people reach it by.
PARTS = {
    "complex numbers": "complex complex32 complex64 complex128 cfloat cdouble real imag conj angle "
    "polar view_as_complex view_as_real",
    "bfloat16": "bfloat16 BFloat16Tensor is_bf16_supported",
    "sparse tensors": "sparse sparse_coo sparse_csr sparse_coo_tensor sparse_csr_tensor to_sparse "
    "to_dense",
    "quantized tensors": "ao quantization quantize_per_tensor dequantize qint8 quint8 qint32",
    "most matrix decompositions": "pinverse pinv lstsq qr cholesky lu eig eigh eigvals matrix_rank",
    "Fourier transforms": "fft stft istft",
    "compilation and export": "compiler jit fx export onnx",
    "automatic mixed precision": "amp autocast GradScaler",
    "training on several devices": "distributed multiprocessing DistributedDataParallel",
    "special functions": "special",
    "the profiler": "profiler",
    "tensor subclass dispatch": "overrides as_subclass",
}

# Well-known names whose work is easily done with what minigrad has.
INSTEAD = {
    "storage": "untyped_storage",
    "swapdims": "transpose",
    "moveaxis": "movedim",
    "short byte char": "to(dtype)",
    "new": "new_tensor",
    "ndimension": "dim",
    "newaxis": "None",
    "histc": "histogram",
    "logdet": "det(x).log()",
    "matrix_norm": "linalg.norm",
    "svdvals": "linalg.svd(x).S",
    "names rename refine_names align_to align_as": "minigrad.named",
    "OneCycleLR CyclicLR CosineAnnealingWarmRestarts": "LambdaLR",
    "ConstantLR SequentialLR PolynomialLR": "LambdaLR",
    "kl_divergence": "the mean of p.log_prob(x) - q.log_prob(x), for x drawn from p,",
    "add_safe_globals safe_globals": "plain values, or load(..., weights_only=False),",
}

# Well-known attributes of PyTorch's tensors. Any other gets Python's ordinary error.
METHODS = """
H align_as align_to angle argwhere as_subclass bfloat16 byte cfloat char cholesky conj cumsum_
dequantize diff exponential_ fill_diagonal_ get_device imag index_copy index_copy_ index_fill
index_fill_ index_put is_complex is_cpu is_inference is_set_to is_sparse itemsize kron kthvalue
layout logdet masked_scatter matrix_power mode moveaxis names nanmean nansum nbytes ndimension new
put_ qr quantile real refine_names register_post_accumulate_grad_hook rename resize_ scatter_reduce
scatter_reduce_ set_ share_memory_ short storage swapdims take tensor_split to_dense to_sparse
transpose_ tril_ triu_
"""

# The same for PyTorch's modules and containers.
MODULE_METHODS = """
bfloat16 clear compile get_buffer get_parameter insert pop register_backward_hook
register_full_backward_pre_hook register_module set_submodule share_memory to_empty type
"""


def reason(path: str) -> str | None:
    """Say why `path` is missing, if its last part is a name listed above."""
    name = path.rpartition(".")[2]
    for part, names in PARTS.items():
        if name in names.split():
            return f"{path} is not available: minigrad leaves out {part} on purpose. {POINTER}"
    for names, other in INSTEAD.items():
        if name in names.split():
            return f"{path} is left out of minigrad; use {other} instead. {POINTER}"
    return None


def missing(owner: str, name: str) -> AttributeError:
    """Return the error for an attribute that `owner`, a module or a class, does not have."""
    return AttributeError(
        reason(f"{owner}.{name}")
        or f"{owner} has no attribute {name!r}. If PyTorch has one, minigrad leaves it out. "
        + POINTER
    )


def submodule(package: str, name: str) -> ModuleType:
    """For a package's `__getattr__`: load a submodule on first use, or say why there is none."""
    path = f"{package}.{name}"
    try:
        if name.isidentifier() and not name.startswith("__"):
            return importlib.import_module(path)
    except ModuleNotFoundError as error:
        if error.name not in (path, None):  # it is there, but something that it needs is not
            raise
    raise missing(package, name)


class Absent:
    """A class attribute that explains its own absence."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, tensor: object, owner: type) -> NoReturn:
        raise missing("Tensor", self.name)


class LeftOutMethods:
    """A base class of Tensor. A `__getattr__` would do, but it slows down every attribute."""

    __slots__ = ()

    def __dir__(self) -> list[str]:
        """Keep the absent names out of tab completion."""
        return [name for name in super().__dir__() if hasattr(type(self), name)]


for method in METHODS.split():
    setattr(LeftOutMethods, method, Absent(method))


class LeftOutFinder:
    """Python asks this last, about modules that it could not find anywhere else."""

    @staticmethod
    def find_spec(fullname: str, path: object = None, target: object = None) -> None:
        if fullname.startswith("minigrad.") and (message := reason(fullname)):
            raise ModuleNotFoundError(message)  # with a name, `from ... import` would hide it


def explain_imports() -> None:
    """Make `import minigrad.fft` and `from minigrad import fft` give the reason too."""
    if LeftOutFinder not in sys.meta_path:
        sys.meta_path.append(LeftOutFinder)
