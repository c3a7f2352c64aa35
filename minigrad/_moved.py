"""Old import paths, kept for programs, notebooks and pickles that were made with release 0.1.0.

Nothing in the project uses them.
"""

from __future__ import annotations

import importlib
import importlib.abc
import sys
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from minigrad import _left_out
from minigrad.backend.arrays import order_of
from minigrad.extend import Edges, Grads, OpNode, Tensor

# Modules that have moved as a whole.
RENAMED = {
    "_size": "_tensor.size",
    "core.devices": "backend.devices",
    "core.dtypes": "backend.dtypes",
    "core.errors": "core.advanced.quoting",
    "core.gpu": "backend.gpu",
    "core.layout": "backend.layout",
    "core.observers": "core.advanced.observers",
    "core.tangents": "core.advanced.forward_mode",
    "exercises.chapter17": "exercises.broken_scripts",
    "left_out": "_left_out",
    "nn.containers": "nn.modules.container",
    "nn.losses": "nn.modules.loss",
    "nn.module": "nn.modules.module",
    "ops.contraction": "ops.einstein_sum",
    "ops.differentiating": "autograd._differentiate",
    "ops.error_function": "ops.pointwise.error_function",
    "ops.filling": "ops.creation.constants",
    "ops.gathering": "ops.indexing.gather_scatter",
    "ops.generator": "ops.random.stream",
    "ops.labels": "nn.functional.loss",
    "ops.operators": "ops.spellings",
    "ops.picking": "ops.indexing.keys",
    "ops.products": "ops.matrix_products",
    "ops.rereading": "ops.shape.strided",
    "ops.reshaping": "ops.shape.reshaping",
    "ops.sampling": "ops.random.sampling",
    "printing": "_tensor.printing",
    "queries": "_tensor.queries",
}

# Modules whose names went several ways: for each new home, the names, or `old=new`.
SCATTERED = {
    "core.apply": {"core.advanced.inspecting": "renamed", "core.advanced.out": "write_out"},
    "core.arrays": {
        "backend.arrays": "QUIET Array add_at address assign cells_of device_of in_order layout_of "
        "library_for library_of put strided to_device",
        "backend.division": "floor_divide",
    },
    "core.backward": {"core.advanced.grad_pass": "GradPass"},
    "core.elementwise": {
        "core.advanced.promotion": "OperandError operand_of",
        "core.op": "Elementwise",
    },
    "core.graph": {"core.advanced.hooks": "Hooks"},
    "core.op": {
        "core.advanced.linear": "Bilinear Linear",
        "core.advanced.promotion": "library_of_all",
        "core.copies": "ViewOp",
    },
    "core.saved": {"core.advanced.packing": "Packed"},
    "core.shortcuts": {"_moved": "backward_on_arrays", "core.op": "ready_arrays"},
    "core.state": {"core.copies": "alias"},
    "core.views": {"core.copies": "make_view"},
    "creation": {
        "_tensor.legacy": "FloatTensor LongTensor",
        "ops.creation.constants": "empty empty_like full full_like ones ones_like zeros zeros_like",
        "ops.creation.from_data": "as_tensor asarray from_dlpack from_numpy tensor",
        "ops.creation.ranges": "arange eye linspace",
    },
    "nn.layers": {
        "nn.modules.activation": "GELU ReLU Sigmoid Tanh",
        "nn.modules.conv": "Conv2d",
        "nn.modules.dropout": "Dropout",
        "nn.modules.flatten": "Flatten",
        "nn.modules.linear": "Identity Linear",
        "nn.modules.normalization": "LayerNorm",
        "nn.modules.pooling": "MaxPool2d",
        "nn.modules.sparse": "Embedding",
    },
    "optim.algorithms": {"optim": "Adam AdamW RMSprop SGD"},
    "ops.arguments": {"ops.spellings": "numpy_keywords tensor_op"},
    "ops.arithmetic": {
        "ops.pointwise.arithmetic": "Add Mul add mul neg positive rsub sub",
        "_moved": "addcdiv_ addcmul_ lerp_",
        "ops.pointwise.division": "div floor_divide rdiv reciprocal remainder true_divide",
        "ops.pointwise.powers": "pow square",
    },
    "ops.calculus": {
        "ops.pointwise.activations": "sigmoid",
        "ops.pointwise.error_function": "erf",
        "ops.pointwise.exp_log": "Exp exp log log10 log1p log2",
        "ops.pointwise.powers": "rsqrt sqrt Sqrt",
        "ops.pointwise.trigonometry": "acos asin atan cos cosh sin sinh tan tanh Sin Tanh",
    },
    "ops.choosing": {
        "ops.pointwise.activations": "relu",
        "ops.pointwise.clamping": "clamp maximum minimum",
        "ops.pointwise.masking": "keep_where masked_fill masked_fill_ where",
    },
    "ops.comparisons": {
        "ops.pointwise.comparison": "allclose eq equal equals ge gt isclose isfinite isinf isnan "
        "le lt ne",
        "ops.pointwise.logic": "And Lshift Or Rshift Xor invert logical_and logical_not logical_or",
    },
    "ops.copying": {
        "_moved": "order_of=order_of_tensor",
        "core.copies": "clone_like",
        "ops.copy": "clone contiguous copy_ fill_ to zero_",
    },
    "ops.exporting": {
        "_tensor.exporting": "as_array dlpack item numpy to_bool to_float to_index to_int tolist",
        "_tensor.pickling": "deepcopy reduce shallow_copy rebuild",
    },
    "ops.indexing": {"ops.indexing.brackets": "getitem index_put_ nonzero setitem"},
    "ops.joining": {
        "ops.shape.cat_stack": "cat stack",
        "ops.shape.splitting": "chunk split unbind",
    },
    "ops.layers": {
        "nn.functional.activation": "gelu",
        "nn.functional.linear_layers": "linear",
        "nn.functional.normalization": "normalize=standardized",
        "nn.functional.sparse": "embedding=look_up",
    },
    "ops.ordering": {
        "ops.reduction.min_max": "amax amin argmax argmin max min",
        "ops.reduction.picking": "_pair=named_pair",
        "ops.reduction.sort_topk": "argsort median sort topk",
    },
    "ops.rearranging": {
        "ops.shape.expanding": "repeat",
        "ops.shape.flip_roll": "flip ordered_like roll",
        "ops.shape.triangles": "diag tril triu",
    },
    "ops.reductions": {
        "ops.reduction.all_any": "all any",
        "ops.reduction.common": "Axes Reduction restore summable",
        "ops.reduction.norms": "norm",
        "ops.reduction.softmax_logsumexp": "logsumexp",
        "ops.reduction.sum_mean_prod": "mean prod sum sum_to_size",
        "ops.reduction.var_std": "std var",
    },
    "ops.rounding": {
        "ops.pointwise.arithmetic": "abs",
        "ops.pointwise.rounding": "ceil floor round sign",
    },
    "ops.scans": {
        "ops.reduction.cumulative": "cumprod cumsum",
        "ops.reduction.softmax_logsumexp": "log_softmax softmax",
    },
    "ops.tracking": {
        "_tensor.gradients": "detach_ get_grad requires_grad_ set_grad set_requires_grad",
        "core.advanced.hooks": "RemovableHandle register_hook retain_grad",
        "core.copies": "get_data set_data",
        "ops.copy": "detach",
    },
    "ops.views": {
        "ops.shape.expanding": "broadcast_to expand expand_as",
        "ops.shape.slicing": "Select Slice diagonal from_the_front narrow select",
        "ops.shape.strided": "as_strided",
        "ops.shape.transposing": "Alias movedim permute t transpose",
    },
    "ops.windows": {
        "nn.functional.conv": "conv2d=convolve",
        "nn.functional.pooling": "max_pool2d=max_of_windows",
    },
}


def lerp_(input: Tensor, end: Tensor, weight: Any) -> Tensor:
    return input.lerp_(end, weight)


def addcmul_(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1) -> Tensor:
    return input.addcmul_(tensor1, tensor2, value=value)


def addcdiv_(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1) -> Tensor:
    return input.addcdiv_(tensor1, tensor2, value=value)


def order_of_tensor(tensor: Tensor) -> list[int] | None:
    order = order_of(tensor._array)
    return None if order is None else list(order)


def backward_on_arrays(node: OpNode, grad: Tensor, wanted: Edges) -> Grads:
    return node.backward([grad], wanted)


def _names_of(old: str) -> dict[str, Any]:
    found = {}
    for home, names in SCATTERED[old].items():
        module = importlib.import_module(f"minigrad.{home}")
        for name in names.split():
            found[name.partition("=")[0]] = getattr(module, name.rpartition("=")[2])
    return found


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Answers the import of a module that is there no more."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        package, _dot, old = name.partition(".")
        known = package == "minigrad" and (old in RENAMED or old in SCATTERED)
        return ModuleSpec(name, self) if known else None

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.removeprefix("minigrad.")
        if old in RENAMED:  # an import hands out whatever is in sys.modules once this returns
            sys.modules[module.__name__] = importlib.import_module(f"minigrad.{RENAMED[old]}")
        else:
            vars(module).update(_names_of(old))


def install() -> None:
    sys.meta_path.insert(0, _Finder())
    for old in SCATTERED:  # a module that is still there gets back the names that it lost
        if module := sys.modules.get(f"minigrad.{old}"):
            vars(module).update(_names_of(old))
    for package in "minigrad.core", "minigrad.ops":  # for `minigrad.core.layout`, with no import
        vars(sys.modules[package])["__getattr__"] = partial(_left_out.submodule, package)
