"""The ops, by subject. An op's class, its function and its methods stand in one file.

This is the index: `minigrad` has every function that is listed here.
"""

from minigrad.ops.copy import clone, detach
from minigrad.ops.creation.constants import (
    empty,
    empty_like,
    full,
    full_like,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from minigrad.ops.creation.from_data import as_tensor, asarray, from_dlpack, from_numpy, tensor
from minigrad.ops.creation.ranges import arange, eye, linspace
from minigrad.ops.einstein_sum import einsum
from minigrad.ops.indexing.brackets import nonzero
from minigrad.ops.indexing.gather_scatter import (
    gather,
    index_add,
    index_select,
    masked_select,
    scatter,
    scatter_add,
)
from minigrad.ops.matrix_products import bmm, dot, matmul, mm, mv, outer
from minigrad.ops.pointwise.activations import relu, sigmoid
from minigrad.ops.pointwise.arithmetic import abs, add, mul, neg, sub
from minigrad.ops.pointwise.clamping import clamp, maximum, minimum
from minigrad.ops.pointwise.comparison import (
    allclose,
    eq,
    equal,
    ge,
    gt,
    isclose,
    isfinite,
    isinf,
    isnan,
    le,
    lt,
    ne,
)
from minigrad.ops.pointwise.division import div, floor_divide, reciprocal, remainder, true_divide
from minigrad.ops.pointwise.error_function import erf
from minigrad.ops.pointwise.exp_log import exp, log, log1p, log2, log10
from minigrad.ops.pointwise.logic import logical_and, logical_not, logical_or
from minigrad.ops.pointwise.masking import masked_fill, where
from minigrad.ops.pointwise.powers import pow, rsqrt, sqrt, square
from minigrad.ops.pointwise.rounding import ceil, floor, round, sign
from minigrad.ops.pointwise.trigonometry import acos, asin, atan, cos, cosh, sin, sinh, tan, tanh
from minigrad.ops.random.factories import (
    normal,
    rand,
    rand_like,
    randint,
    randn,
    randn_like,
    randperm,
)
from minigrad.ops.random.sampling import bernoulli, multinomial
from minigrad.ops.reduction.all_any import all, any
from minigrad.ops.reduction.cumulative import cumprod, cumsum
from minigrad.ops.reduction.min_max import amax, amin, argmax, argmin, max, min
from minigrad.ops.reduction.norms import norm
from minigrad.ops.reduction.softmax_logsumexp import log_softmax, logsumexp, softmax
from minigrad.ops.reduction.sort_topk import argsort, median, sort, topk
from minigrad.ops.reduction.sum_mean_prod import mean, prod, sum
from minigrad.ops.reduction.var_std import std, var
from minigrad.ops.shape.cat_stack import cat, stack
from minigrad.ops.shape.expanding import broadcast_to
from minigrad.ops.shape.flip_roll import flip, roll
from minigrad.ops.shape.reshaping import flatten, reshape, squeeze, unsqueeze
from minigrad.ops.shape.slicing import diagonal, narrow, select
from minigrad.ops.shape.splitting import chunk, split, unbind
from minigrad.ops.shape.strided import as_strided
from minigrad.ops.shape.transposing import movedim, permute, t, transpose
from minigrad.ops.shape.triangles import diag, tril, triu

__all__ = [
    "abs",
    "acos",
    "add",
    "all",
    "allclose",
    "amax",
    "amin",
    "any",
    "arange",
    "argmax",
    "argmin",
    "argsort",
    "as_strided",
    "as_tensor",
    "asarray",
    "asin",
    "atan",
    "bernoulli",
    "bmm",
    "broadcast_to",
    "cat",
    "ceil",
    "chunk",
    "clamp",
    "clone",
    "cos",
    "cosh",
    "cumprod",
    "cumsum",
    "detach",
    "diag",
    "diagonal",
    "div",
    "dot",
    "einsum",
    "empty",
    "empty_like",
    "eq",
    "equal",
    "erf",
    "exp",
    "eye",
    "flatten",
    "flip",
    "floor",
    "floor_divide",
    "from_dlpack",
    "from_numpy",
    "full",
    "full_like",
    "gather",
    "ge",
    "gt",
    "index_add",
    "index_select",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "le",
    "linspace",
    "log",
    "log10",
    "log1p",
    "log2",
    "log_softmax",
    "logical_and",
    "logical_not",
    "logical_or",
    "logsumexp",
    "lt",
    "masked_fill",
    "masked_select",
    "matmul",
    "max",
    "maximum",
    "mean",
    "median",
    "min",
    "minimum",
    "mm",
    "movedim",
    "mul",
    "multinomial",
    "mv",
    "narrow",
    "ne",
    "neg",
    "nonzero",
    "norm",
    "normal",
    "ones",
    "ones_like",
    "outer",
    "permute",
    "pow",
    "prod",
    "rand",
    "rand_like",
    "randint",
    "randn",
    "randn_like",
    "randperm",
    "reciprocal",
    "relu",
    "remainder",
    "reshape",
    "roll",
    "round",
    "rsqrt",
    "scatter",
    "scatter_add",
    "select",
    "sigmoid",
    "sign",
    "sin",
    "sinh",
    "softmax",
    "sort",
    "split",
    "sqrt",
    "square",
    "squeeze",
    "stack",
    "std",
    "sub",
    "sum",
    "t",
    "tan",
    "tanh",
    "tensor",
    "topk",
    "transpose",
    "tril",
    "triu",
    "true_divide",
    "unbind",
    "unsqueeze",
    "var",
    "where",
    "zeros",
    "zeros_like",
]
