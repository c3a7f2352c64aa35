"""The samples of the op table on which minigrad differs from PyTorch on purpose, and why."""

import re
from dataclasses import dataclass

from tests.optable.facts import show

__all__ = ["DIFFERENCES", "Difference", "listed"]


@dataclass(frozen=True)
class Difference:
    """Which disagreements a reason excuses. Every field but the first is a regular expression."""

    reason: str
    kinds: str  # matches the whole kind of disagreement, such as "gradient"
    calls: str  # is found in the sample
    want: str = ""  # is found in PyTorch's outcome
    got: str = ""  # is found in minigrad's

    def covers(self, disagreement):
        return bool(
            re.fullmatch(self.kinds, disagreement.kind)
            and re.search(self.calls, disagreement.call)
            and re.search(self.want, show(disagreement.expected))
            and re.search(self.got, show(disagreement.actual))
        )


FAULT = "PyTorch's result is wrong or its backward fails, and minigrad gives the right one."
ACCEPTED = "PyTorch refuses a call whose meaning is plain, and minigrad runs it."
REFUSED = "minigrad refuses a rare call that PyTorch runs."
ERROR_CLASS = "Both refuse, but PyTorch's error class is an accident of where it stopped."
NAME = "A rare form of an op has another grad_fn name."
LAYOUT = "The values are the same, in another order in memory."
NOT_FINITE = "Beside NaN or inf, or with no degrees of freedom, NaN and inf fall differently."
SAVES = "An op that is built from others saves other tensors."

SAVING = "inputs saved|result saved|single use"
GRADIENTS = "gradient|recorded gradient|second gradient"
DERIVATIVES = f"{GRADIENTS}|tangent"
COMPARE_IN_PLACE = r"\.(eq|ne|lt|le|gt|ge)_\("

DIFFERENCES = [
    # Backward fails, or has no formula.
    Difference(FAULT, "gradient", r"scatter", want="invalid gradient"),
    Difference(FAULT, "gradient", r"^expanded.*(fill|zero)_\(", want="more than one element"),
    Difference(FAULT, "gradient", r"^True \*\*|pow_\(bools", want="^RuntimeError"),
    Difference(FAULT, "grad_fn|gradient", r"%|remainder", want="NotImplemented|not implemented"),
    # The history does not notice that the values were replaced by 0 and 1.
    Difference(FAULT, f"grad_fn|{DERIVATIVES}|{SAVING}", r"\.logical_(and|or|xor|not)_\("),
    # The tangent is computed from values that are already overwritten.
    Difference(FAULT, "tangent", r"x\.(mul|pow)_\(x\)"),
    # The tangent disagrees with PyTorch's own gradient at min == max, or with the result's dtype.
    Difference(FAULT, "tangent", r"clamp_?\(f32\(\[0, 2, 3, 1\]\)|norm\(dtype"),
    Difference(FAULT, f"values|tracked values|{DERIVATIVES}", r"^expanded.*median\(dim=0"),
    Difference(FAULT, GRADIENTS, r"(var|std)\(dim=(\(\)|\[\])\)"),
    # An integer tensor comes to require grad, and np.bool_ is taken for a float.
    Difference(FAULT, "requires_grad|grad_fn", rf"(bools|u8|i64)\(4\){COMPARE_IN_PLACE}f64"),
    Difference(FAULT, "requires_grad|grad_fn", r"^(x = )?(bools|u8|i64).*bools.*f32\(value=1.5"),
    Difference(FAULT, "dtype|sign of zero", r"^i32.*np\.bool_"),
    Difference(
        ACCEPTED, "outcome", r"dim=(None|True)|squeeze_?\(None|\(keepdim=True", "^TypeError"
    ),
    Difference(
        ACCEPTED, "outcome", r"norm\((axis|dim=np|dim=\(0, 1, 2)|logsumexp\(dim=.[])]", "Error"
    ),
    Difference(ACCEPTED, "outcome", r"movedim\(0, \(1,", want="^TypeError"),
    Difference(ACCEPTED, "outcome", r"2 \*\* 70\)$|pow\((300|100000.0)", want="[oO]verflow"),
    # A tracked tensor goes in, and integers or a plain number come out.
    Difference(
        ACCEPTED, "tracked outcome", r"dtype=torch.(int|bool)|masked_fill\(|full\(", "Error"
    ),
    Difference(REFUSED, "outcome", r"^torch\.\w+\(2(\.5)?, 3\)$", got="^TypeError"),
    Difference(REFUSED, "outcome", r"bools.*(pow\(True|\*\*= True|alpha=)", got="Error"),
    Difference(REFUSED, "outcome", r"^np\.array\(.*\) / ", got="^TypeError"),
    Difference(REFUSED, "tracked outcome", r"floor_divide.*out=", got="^RuntimeError"),
    Difference(
        ERROR_CLASS, "error class", r"torch\.norm\((\[|np)|\['text'\]|broadcast_shapes\(\(-1"
    ),
    Difference(NAME, "grad_fn", rf"{COMPARE_IN_PLACE}|(dim|rounding_mode)=None"),
    Difference(NAME, "grad_fn", r"^f32\(\)\.(scatter|scatter_add|index_add)_"),
    Difference(SAVES, "inputs saved", r"index_add.*alpha=|masked_select"),
    Difference(SAVES, "inputs saved", r"(norm|prod)\(.*dtype=|matmul\(.*\d, \d, \d"),
    Difference(SAVES, "inputs saved", r"\[(bools\(value=|u8\()"),
    Difference(SAVES, "inputs saved|result saved", r"svd\(|linalg\.(norm|solve)|dist\("),
    Difference(FAULT, DERIVATIVES, r"addcdiv_?\(f32\(3\), i64|^(bools|u8).*atan2|2, 4\]\]\)\.det"),
    Difference(REFUSED, "outcome", r"take_along_dim\(i64\(\[\[3", got="out of bounds"),
    Difference(LAYOUT, "strides", r"inverse\(|linalg\.(inv|solve)|unique\(.*dim=1"),
    Difference(LAYOUT, "strides", r"einsum.*-> ki|(\*\* |pow\([\d.]+, )transposed"),
    Difference(NOT_FINITE, "gradient", r"(nan|inf).*(cumprod|pow\(0.5)|var\(correction=[34]"),
    Difference(NOT_FINITE, "(tracked )?values|sign of zero", r"pow\(f32\(\[-inf.*value=0.5"),
]


def listed(disagreement):
    """The deliberate difference that accounts for a disagreement, if there is one."""
    return next((entry for entry in DIFFERENCES if entry.covers(disagreement)), None)
