"""The ops, by subject. An op's class, its function and its methods stand in one file.

This is the index: `minigrad` has every function that is imported here.
"""

# ruff: noqa: F401, I001
# mypy: implicit-reexport

from minigrad._public import publish
from minigrad.ops.copy import clone, detach
from minigrad.ops.creation.constants import empty, empty_like, full, full_like, ones, ones_like
from minigrad.ops.creation.constants import zeros, zeros_like
from minigrad.ops.creation.from_data import as_tensor, asarray, from_dlpack, from_numpy, tensor
from minigrad.ops.creation.ranges import arange, eye, linspace, logspace, meshgrid
from minigrad.ops.einstein_sum import einsum
from minigrad.ops.indexing.brackets import nonzero
from minigrad.ops.indexing.gather_scatter import gather, index_add, index_select
from minigrad.ops.indexing.gather_scatter import scatter, scatter_add, take_along_dim
from minigrad.ops.linear_algebra import det, inverse, matrix_power, svd
from minigrad.ops.matrix_products import addmm, bmm, cross, dot, matmul, mm, mv, outer, tensordot
from minigrad.ops.pointwise.activations import relu, sigmoid
from minigrad.ops.pointwise.arithmetic import abs, add, mul, multiply, neg, negative, sub, subtract
from minigrad.ops.pointwise.comparison import allclose, eq, equal, ge, gt, isclose, isfinite, isinf
from minigrad.ops.pointwise.comparison import isnan, le, lt, ne
from minigrad.ops.pointwise.division import div, divide, floor_divide, fmod, reciprocal, remainder
from minigrad.ops.pointwise.division import true_divide
from minigrad.ops.pointwise.error_function import erf
from minigrad.ops.pointwise.exp_log import exp, exp2, expm1, log, log10, log1p, log2
from minigrad.ops.pointwise.logic import all, any, bitwise_and, bitwise_not, bitwise_or, bitwise_xor
from minigrad.ops.pointwise.logic import logical_and, logical_not, logical_or, logical_xor
from minigrad.ops.pointwise.masking import masked_fill, masked_select, where
from minigrad.ops.pointwise.powers import pow, rsqrt, sqrt, square
from minigrad.ops.pointwise.rounding_clamping import ceil, clamp, clamp_max, clamp_min, clip, floor
from minigrad.ops.pointwise.rounding_clamping import maximum, minimum, nan_to_num, round, sign
from minigrad.ops.pointwise.rounding_clamping import trunc
from minigrad.ops.pointwise.trigonometry import acos, asin, atan, atan2, cos, cosh, sin, sin_, sinh
from minigrad.ops.pointwise.trigonometry import tan, tanh
from minigrad.ops.pointwise.updates import addcdiv, addcmul, lerp
from minigrad.ops.random.factories import normal, rand, rand_like, randint, randint_like, randn
from minigrad.ops.random.factories import randn_like, randperm
from minigrad.ops.random.sampling import bernoulli, multinomial
from minigrad.ops.reduction.counting import bincount, histogram, unique
from minigrad.ops.reduction.cumulative import cumprod, cumsum
from minigrad.ops.reduction.distances import cdist
from minigrad.ops.reduction.min_max import amax, amin, argmax, argmin, max, min
from minigrad.ops.reduction.softmax_logsumexp import log_softmax, logsumexp, softmax
from minigrad.ops.reduction.sort_topk import argsort, median, sort, topk
from minigrad.ops.reduction.sum_mean_prod import count_nonzero, mean, prod, sum
from minigrad.ops.reduction.variances_norms import dist, norm, std, std_mean, var, var_mean
from minigrad.ops.shape.cat_stack import cat, concat, concatenate, hstack, stack, vstack
from minigrad.ops.shape.expanding import broadcast_to, repeat_interleave, tile
from minigrad.ops.shape.rearranging import diag, diag_embed, flip, roll, trace, tril, triu
from minigrad.ops.shape.reshaping import flatten, ravel, reshape, squeeze, unflatten, unsqueeze
from minigrad.ops.shape.slicing import as_strided, diagonal, narrow, select
from minigrad.ops.shape.splitting import chunk, split, unbind
from minigrad.ops.shape.transposing import movedim, permute, swapaxes, t, transpose

publish(__name__)
