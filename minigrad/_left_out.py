"""What to say when someone asks for a part of PyTorch that minigrad does not have."""

import importlib.util
import sys
from types import CodeType, ModuleType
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
    "training on several devices": "distributed multiprocessing DistributedDataParallel "
    "DistributedSampler SyncBatchNorm",
    "3-d layers": "Conv3d ConvTranspose3d MaxPool3d AvgPool3d AdaptiveAvgPool3d BatchNorm3d "
    "Dropout3d conv3d max_pool3d avg_pool3d",
    "special functions": "special",
    "the profiler": "profiler",
    "tensor subclass dispatch": "overrides as_subclass",
}

# Well-known names whose work is easily done with what minigrad has.
INSTEAD = {
    # Tensors
    "storage": "untyped_storage",
    "swapdims transpose_": "transpose",
    "moveaxis": "movedim",
    "newaxis": "None",
    "resize resize_ resize_as_": "reshape, or a new tensor",
    "absolute arccos arcsin arctan arctan2": "the short name: abs, acos, asin, atan or atan2,",
    "greater greater_equal less less_equal not_equal": "the comparison operator",
    "fliplr flipud rot90": "flip and transpose",
    "tensor_split hsplit vsplit": "split or chunk",
    "column_stack dstack row_stack": "stack or cat",
    "atleast_1d atleast_2d atleast_3d": "unsqueeze",
    "broadcast_tensors": "broadcast_to and broadcast_shapes",
    "diff": "x[1:] - x[:-1]",
    "argwhere tril_indices triu_indices": "nonzero",
    "take index_copy index_copy_ index_fill index_fill_ masked_scatter masked_scatter_": "indexing",
    "fill_diagonal_": "x.diagonal().fill_(value)",
    "quantile kthvalue": "sort",
    "aminmax": "amin and amax",
    "nanmean nansum": "x[~x.isnan()]",
    "baddbmm addmv addr inner multi_dot": "the @ operator",
    "logaddexp": "logsumexp of a stack",
    "histc": "histogram",
    "logdet": "det(x).log()",
    "matrix_norm": "linalg.norm",
    "svdvals": "linalg.svd(x).S",
    "is_cpu get_device": "x.device",
    "itemsize nbytes": "element_size() and numel()",
    "contiguous_format preserve_format channels_last strided": "the call without that argument",
    "set_default_tensor_type": "set_default_dtype and set_default_device",
    "fork_rng": "get_rng_state and set_rng_state",
    "names rename refine_names align_to align_as": "minigrad.named",
    # Layers
    "Hardtanh": "F.hardtanh",
    "LogSigmoid": "F.logsigmoid",
    "CosineSimilarity": "F.cosine_similarity",
    "PairwiseDistance pairwise_distance": "(a - b).norm(dim=-1)",
    "Mish mish": "x * F.softplus(x).tanh()",
    "PReLU prelu": "torch.where(x > 0, x, slope * x), with a Parameter for the slope,",
    "ConstantPad1d ConstantPad2d ReflectionPad1d ReplicationPad1d ReplicationPad2d": "F.pad",
    "InstanceNorm1d instance_norm": "GroupNorm with a group for each channel",
    "LazyConv1d LazyConvTranspose2d": "the plain layer, with its input's size,",
    "AdaptiveMaxPool1d AdaptiveMaxPool2d adaptive_max_pool1d adaptive_max_pool2d": "amax",
    "AvgPool1d AdaptiveAvgPool1d ConvTranspose1d Dropout1d avg_pool1d adaptive_avg_pool1d "
    "conv_transpose1d dropout1d": "the 2d one on x.unsqueeze(-2)",
    "upsample UpsamplingNearest2d UpsamplingBilinear2d": "F.interpolate or nn.Upsample",
    "EmbeddingBag embedding_bag": "Embedding, then mean,",
    "pack_padded_sequence pad_packed_sequence pack_sequence PackedSequence": "pad_sequence, and "
    "mask the loss or give it an ignore_index,",
    "Buffer": "register_buffer",
    "get_parameter get_buffer": "dict(model.named_parameters()), or named_buffers,",
    "register_backward_hook": "register_full_backward_hook",
    "clip_grad_norm xavier_uniform xavier_normal kaiming_uniform kaiming_normal orthogonal": "the "
    "same name with _ at its end",
    # Training
    "Adamax NAdam RAdam SparseAdam": "Adam",
    "OneCycleLR CyclicLR CosineAnnealingWarmRestarts": "LambdaLR",
    "ConstantLR SequentialLR PolynomialLR ChainedScheduler MultiplicativeLR": "LambdaLR",
    "kl_divergence": "the mean of p.log_prob(x) - q.log_prob(x), for x drawn from p,",
    "tensorboard": "print, or keep the numbers in a list and plot them,",
    "hub model_zoo": "load, on a file that you have downloaded,",
}

# The attributes of PyTorch's tensors that ours lack. Any other gets Python's ordinary error.
METHODS = """
H absolute absolute_ acosh acosh_ addbmm addbmm_ addmm_ addmv addmv_ addr addr_ adjoint align_as
align_to aminmax angle apply_ arccos arccos_ arccosh arccosh_ arcsin arcsin_ arcsinh arcsinh_ arctan
arctan2 arctan2_ arctan_ arctanh arctanh_ argwhere as_strided_ as_strided_scatter as_subclass asinh
asinh_ atanh atanh_ baddbmm baddbmm_ bfloat16 bitwise_left_shift bitwise_left_shift_
bitwise_right_shift bitwise_right_shift_ cauchy_ ccol_indices cdouble cfloat chalf cholesky
cholesky_inverse cholesky_solve coalesce col_indices conj conj_physical conj_physical_
const_data_ptr copysign copysign_ corrcoef cov crow_indices cummax cummin cumprod_ cumsum_ deg2rad
deg2rad_ dense_dim dequantize diagflat diagonal_scatter diff digamma digamma_ dim_order dsplit eig
erfc erfc_ erfinv erfinv_ exponential_ fill_diagonal_ fix fix_ fliplr flipud float_power
float_power_ fmax fmin frac frac_ frexp gcd gcd_ geometric_ geqrf ger get_device greater
greater_ greater_equal greater_equal_ hardshrink hash_tensor heaviside heaviside_ histc hsplit hypot
hypot_ i0 i0_ igamma igamma_ igammac igammac_ imag index index_copy index_copy_ index_fill
index_fill_ index_put index_reduce index_reduce_ indices inner int_repr ipu is_coalesced is_complex
is_conj is_cpu is_distributed is_ipu is_maia is_meta is_mkldnn is_mps is_mtia is_neg
is_nested is_nonzero is_pinned is_quantized is_same_size is_set_to is_shared is_signed is_sparse
is_sparse_csr is_vulkan is_xla is_xpu isneginf isposinf isreal istft itemsize kron kthvalue layout
lcm lcm_ ldexp ldexp_ less less_ less_equal less_equal_ lgamma lgamma_ log_normal_ logaddexp
logaddexp2 logcumsumexp logdet logit logit_ lstsq lu lu_solve mH map2_ map_ masked_scatter
masked_scatter_ matrix_exp mode module_load moveaxis msort mtia mvlgamma mvlgamma_ name names
nanmean nanmedian nanquantile nansum narrow_copy nbytes new_empty_strided nextafter nextafter_
nonzero_static not_equal not_equal_ orgqr ormqr output_nr pinverse polygamma polygamma_ positive
prelu put put_ q_per_channel_axis q_per_channel_scales q_per_channel_zero_points q_scale
q_zero_point qr qscheme quantile rad2deg rad2deg_ real record_stream refine_names
reinforce rename renorm renorm_ resize resize_ resize_as
resize_as_ resize_as_sparse_ resolve_conj resolve_neg rot90 row_indices scatter_reduce
scatter_reduce_ select_scatter set_ sgn sgn_ share_memory_ signbit sinc sinc_ slice_inverse
slice_scatter slogdet smm solve sparse_dim sparse_mask sparse_resize_ sparse_resize_and_clear_
split_with_sizes sspaddmm stft storage storage_type swapaxes_ swapdims swapdims_ symeig take
tensor_split to_dense to_mkldnn to_padded_tensor to_sparse to_sparse_bsc to_sparse_bsr to_sparse_coo
to_sparse_csc to_sparse_csr transpose_ triangular_solve tril_ triu_ unique_consecutive unsafe_chunk
unsafe_split unsafe_split_with_sizes values vdot volatile vsplit xlogy xlogy_ xpu
"""

# The same for PyTorch's modules and containers.
MODULE_METHODS = """
bfloat16 clear compile get_buffer get_extra_state get_parameter insert ipu mtia pop
register_backward_hook register_full_backward_pre_hook register_load_state_dict_post_hook
register_load_state_dict_pre_hook register_module register_state_dict_post_hook
register_state_dict_pre_hook set_extra_state set_submodule share_memory to_empty type xpu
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
    guess = f"{owner} has no attribute {name!r}. If PyTorch has one, minigrad leaves it out."
    return AttributeError(reason(f"{owner}.{name}") or f"{guess} {POINTER}")


def refuse_import(message: str, name: str | None = None) -> None:
    """For a finder: raise what Python would, but in our words. Its frames tell who is asking."""
    callers, frame = list[CodeType](), sys._getframe(1)
    while frame.f_back and len(callers) < 6:
        frame = frame.f_back
        callers.append(frame.f_code)
    if importlib.util.find_spec.__code__ not in callers[:3]:  # which only asks, and needs an answer
        is_from = name is None and "_handle_fromlist" in [code.co_name for code in callers]
        raise (ImportError if is_from else ModuleNotFoundError)(message, name=name)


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
    """Python asks this last, about modules that it could not find anywhere else.

    That includes `name` in `from package import name`, if the package has no such attribute.
    """

    @staticmethod
    def find_spec(fullname: str, path: object = None, target: object = None) -> None:
        if fullname.startswith("minigrad."):
            package, _, name = fullname.rpartition(".")
            # Given the name too, `from ... import` would put its own words in the place of ours.
            refuse_import(str(missing(package, name)))


sys.meta_path.append(LeftOutFinder)
