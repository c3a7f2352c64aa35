"""Every call that the stand-in accepts, with the arguments that it accepts.

tests/cupy_wheel checks each entry against the real CuPy. To use more of CuPy, add it here.
"""

# These take their operands by position, and `out=` and `dtype=`. CuPy has no `where=`.
UFUNCS = """
add subtract multiply divide true_divide floor_divide remainder fmod power negative abs absolute
sign reciprocal square sqrt exp exp2 expm1 log log2 log10 log1p logaddexp sin cos tan arcsin arccos
arctan arctan2 sinh cosh tanh floor ceil trunc rint maximum minimum copysign signbit isnan isinf
isfinite equal not_equal less less_equal greater greater_equal logical_and logical_or logical_not
logical_xor bitwise_and bitwise_or bitwise_xor invert left_shift right_shift
""".split()
UFUNC_KEYWORDS = ("out", "dtype")

# The dtypes for which CuPy 14.0 has an atomic `ufunc.at`.
AT_DTYPES = {
    "add": "float16 float32 float64 int32 uint64".split(),
    "maximum": "float32 float64 int32 uint64".split(),
    "minimum": "float32 float64 int32 uint64".split(),
}

# A parameter in capitals must be given an array on the device, or a list of them.
FUNCTIONS = {
    "empty": "shape, dtype",
    "zeros": "shape, dtype",
    "ones": "shape, dtype",
    "full": "shape, fill_value, dtype=None",
    "empty_like": "A, /, dtype=None",
    "zeros_like": "A, /, dtype=None",
    "ones_like": "A, /, dtype=None",
    "full_like": "A, /, fill_value, dtype=None",
    "arange": "start, stop=None, step=1, /, *, dtype",
    "linspace": "start, stop, num, *, dtype=None",
    "eye": "n, m=None, /, k=0, *, dtype",
    "tri": "n, m=None, /, k=0, *, dtype",
    "asarray": "a, /, dtype=None, order=None",
    "array": "a, /, dtype=None, *, order='K'",
    "from_dlpack": "source, /",
    "ascontiguousarray": "A, /, dtype=None",
    "sum": "A, /, axis=None, dtype=None, *, keepdims=False",
    "prod": "A, /, axis=None, dtype=None, *, keepdims=False",
    "mean": "A, /, axis=None, dtype=None, *, keepdims=False",
    "max": "A, /, axis=None, *, keepdims=False",
    "min": "A, /, axis=None, *, keepdims=False",
    "amax": "A, /, axis=None, *, keepdims=False",
    "amin": "A, /, axis=None, *, keepdims=False",
    "argmax": "A, /, axis=None, *, keepdims=False",
    "argmin": "A, /, axis=None, *, keepdims=False",
    "all": "A, /, axis=None, *, keepdims=False",
    "any": "A, /, axis=None, *, keepdims=False",
    "cumsum": "A, /, axis=None, dtype=None",
    "cumprod": "A, /, axis=None, dtype=None",
    "sort": "A, /, axis=-1, kind=None",
    "argsort": "A, /, axis=-1, kind=None",
    "where": "CONDITION, x, y, /",
    "clip": "A, low, high, /",
    "round": "A, /, decimals=0",
    "isclose": "A, B, /, rtol=1e-5, atol=1e-8, equal_nan=False",
    "array_equal": "A, B, /, equal_nan=False",
    "matmul": "A, B, /",
    "concatenate": "ARRAYS, /, axis=0, *, dtype=None",
    "stack": "ARRAYS, /, axis=0, *, dtype=None",
    "reshape": "A, shape, /",
    "transpose": "A, /, axes=None",
    "moveaxis": "A, /, source, destination",
    "swapaxes": "A, /, axis1, axis2",
    "expand_dims": "A, /, axis",
    "squeeze": "A, /, axis=None",
    "broadcast_to": "A, /, shape",
    "flip": "A, /, axis=None",
    "roll": "A, /, shift, axis=None",
    "tile": "A, repeats, /",
    "diag": "A, /, k=0",
    "tril": "A, /, k=0",
    "triu": "A, /, k=0",
    "take": "A, INDICES, /, axis=None",
    "take_along_axis": "A, INDICES, /, axis",
    "nonzero": "A, /",
    "argwhere": "A, /",
    "result_type": "*operands",
    "may_share_memory": "A, B, /",
}

METHODS = {
    "__dlpack__": "*, stream=None, max_version=None, dl_device=None, copy=None",
    "__dlpack_device__": "",
    "astype": "dtype, order='K', *, copy=True",
    "copy": "order='C'",
    "clip": "low, high, /",
    "fill": "value, /",
    "get": "",
    "item": "",
    "tolist": "",
    "reshape": "*shape",
    "ravel": "",
    "view": "dtype",
    "transpose": "*axes",
    "swapaxes": "axis1, axis2, /",
    "squeeze": "axis=None",
    "sum": "axis=None, dtype=None, *, keepdims=False",
    "prod": "axis=None, dtype=None, *, keepdims=False",
    "mean": "axis=None, dtype=None, *, keepdims=False",
    "max": "axis=None, *, keepdims=False",
    "min": "axis=None, *, keepdims=False",
    "argmax": "axis=None, *, keepdims=False",
    "argmin": "axis=None, *, keepdims=False",
    "all": "axis=None, *, keepdims=False",
    "any": "axis=None, *, keepdims=False",
    "cumsum": "axis=None, dtype=None",
    "cumprod": "axis=None, dtype=None",
    "argsort": "axis=-1, kind=None",
    "nonzero": "",
    "take": "INDICES, /, axis=None",
}


def binder(signature):
    """A function with this signature, which returns its arguments by name."""
    return eval(f"lambda {signature}: locals()")
