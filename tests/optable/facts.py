"""What can be seen of a sample from outside, and where two such accounts disagree."""

import warnings
from dataclasses import dataclass

import numpy as np

from tests.optable.run import Run, array

__all__ = [
    "Disagreement",
    "Raised",
    "changed_inputs",
    "disagreements",
    "observe",
    "same",
    "shares_memory",
    "show",
]

TOLERANCE = {"float16": 4e-3, "float32": 1e-5, "float64": 1e-11}
DERIVATIVES = ("gradient", "recorded gradient", "second gradient", "tangent")

# Once one of these differs, the facts after it have nothing to add.
DECISIVE = ("outcome", "structure", "shape", "tracked outcome")


@dataclass(frozen=True)
class Raised:
    """An error. Two are equal when their nearest built-in class is."""

    error: Exception

    @property
    def kind(self):
        return next(cls for cls in type(self.error).__mro__ if cls.__module__ == "builtins")

    def __eq__(self, other):
        return isinstance(other, Raised) and self.kind is other.kind

    def __repr__(self):
        return f"{self.kind.__name__}({str(self.error).partition(chr(10))[0][:90]})"


@dataclass(frozen=True)
class Disagreement:
    call: str
    kind: str
    expected: object
    actual: object

    def __str__(self):
        return f"{self.call}\n      want {show(self.expected)}\n      got  {show(self.actual)}"


def observe(library, call, device="cpu", higher=True):
    """The facts about a sample, by kind. `higher` adds second gradients and tangents."""
    facts = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        run = Run(library, call, device=device)
        facts |= plain_facts(run)
        if run.error is None and (run.leaves() or "requires_grad" in call):
            tracked = Run(library, call, device=device, mode="reverse")
            facts |= tracked_facts(tracked)
            if higher and tracked.error is None and is_regular(run):
                facts |= higher_facts(tracked, call)
            if higher and tracked.error is None and not isinstance(facts["gradient"], Raised):
                facts |= saving_facts(tracked, call)
    # NumPy warns about log(0) and overflow, where PyTorch is silent.
    facts["NumPy warning"] = sorted(
        {str(w.message) for w in caught if w.category is RuntimeWarning}
    )
    return facts


def plain_facts(run):
    if run.error is not None:
        return {"outcome": Raised(run.error), "inputs changed": changed_inputs(run)}
    tensors, inputs = run.tensors, run.inputs
    values = [array(tensor) for tensor in tensors]
    shared = [[n for n, x in enumerate(inputs) if shares_memory(t, x.base)] for t in tensors]
    return {
        "outcome": "a result",
        "structure": structure(run.result, run.library),
        "shape": [tuple(tensor.shape) for tensor in tensors],
        "dtype": [str(tensor.dtype) for tensor in tensors],
        "values": values,
        "sign of zero": [np.flatnonzero(np.signbit(v) & (v == 0)).tolist() for v in values],
        "is input": [[n for n, x in enumerate(inputs) if t is x.tensor] for t in tensors],
        "shares memory with input": shared,
        "view of input": [[n for n, x in enumerate(inputs) if t._base is x.base] for t in tensors],
        "strides": [
            layout(t, exact=bool(owners)) for t, owners in zip(tensors, shared, strict=True)
        ],
        "inputs afterwards": [array(input.base) for input in inputs],
        "input written": [input.base._version > 0 for input in inputs],
    }


def tracked_facts(run):
    if run.error is not None:
        return {"tracked outcome": Raised(run.error), "tracked inputs changed": changed_inputs(run)}
    return {
        "tracked outcome": "a result",
        "tracked values": [array(tensor) for tensor in run.tensors],
        "requires_grad": [tensor.requires_grad for tensor in run.tensors],
        "grad_fn": attempt(lambda: [type(tensor.grad_fn).__name__ for tensor in run.tensors]),
        "gradient": attempt(lambda: [array(gradient) for gradient in run.gradients()]),
    }


def higher_facts(run, call):
    def second():
        return [[array(tensor) for tensor in order] for order in run.second_gradients()]

    def tangents():
        with run.library.autograd.forward_ad.dual_level():
            dual = Run(run.library, call, device=run.maker.device, mode="forward")
            if dual.error is not None:
                raise dual.error
            return [array(tangent) for tangent in dual.tangents()]

    facts = {"second gradient": attempt(second), "tangent": attempt(tangents)}
    if not isinstance(facts["second gradient"], Raised):
        facts["recorded gradient"], facts["second gradient"] = facts["second gradient"]
    return facts


def saving_facts(run, call):
    """What the op saved shows in which backward passes fail: after a write, or the second."""

    def fails(run):
        return isinstance(attempt(run.gradients), Raised)

    def fails_after_writing(choose):
        fresh = Run(run.library, call, device=run.maker.device, mode="reverse")
        outputs = fresh.outputs()
        fresh.outputs = lambda: outputs
        for tensor in choose(fresh):
            tensor.detach().as_strided((0,), (1,), 0).zero_()  # only raises the version
        return fails(fresh)

    inputs = [
        n for n in range(len(run.inputs)) if fails_after_writing(lambda r: [r.inputs[n].base])
    ]
    result = fails_after_writing(lambda fresh: fresh.tensors)
    attempt(lambda: run.gradients(retain_graph=False))
    return {"inputs saved": inputs, "result saved": result, "single use": fails(run)}


def is_regular(run):
    """At NaN and inf, and in half precision, higher derivatives depend on the formula's form."""
    arrays = [input.values for input in run.inputs] + [array(tensor) for tensor in run.tensors]
    return all(values.dtype != np.float16 and np.isfinite(values).all() for values in arrays)


def attempt(compute):
    try:
        return compute()
    except Exception as error:
        return Raised(error)


def changed_inputs(run):
    return [
        position
        for position, input in enumerate(run.inputs)
        if not np.array_equal(array(input.base), input.values, equal_nan=True)
    ]


def shares_memory(a, b):
    if a.numel() == 0 or b.numel() == 0:
        return False
    return a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr()


def layout(tensor, exact):
    if tensor.numel() == 0:
        return None
    if exact:
        return (*tensor.stride(), f"offset {tensor.storage_offset()}")
    pairs = zip(tensor.shape, tensor.stride(), strict=True)
    return tuple(stride if size > 1 else "any" for size, stride in pairs)


def structure(value, library):
    """The result without its tensors, in a form that is the same for both libraries."""
    if isinstance(value, library.Tensor):
        return type(value).__name__
    if isinstance(value, np.ndarray | np.generic):
        return [type(value).__name__, str(value.dtype), np.array(value)]
    if isinstance(value, tuple | list):
        named = hasattr(value, "values") and hasattr(value, "indices")
        kind = "(values, indices)" if named else type(value).__name__
        return [kind, *(structure(item, library) for item in value)]
    return repr(value)


def disagreements(call, expected, actual):
    """Compare two accounts of a sample, of which the first is trusted."""
    dtypes = [
        v.dtype.name for v in expected.get("values", []) + expected.get("inputs afterwards", [])
    ]
    coarsest = max((TOLERANCE.get(dtype, 0.0) for dtype in dtypes), default=0.0)
    found = []
    for kind, want in expected.items():
        if kind not in actual or is_unknown(kind, want):
            continue
        got = actual[kind]
        if kind in ("inputs changed", "tracked inputs changed", "NumPy warning"):
            want = []
        tolerance = 10 * coarsest if kind in DERIVATIVES else None
        if "out=" in call and kind in ("values", "tracked values", "inputs afterwards"):
            tolerance = coarsest  # a float32 result keeps its rounding in a float64 `out`
        if not same(want, got, tolerance):
            both_raised = isinstance(want, Raised) and isinstance(got, Raised)
            found.append(Disagreement(call, "error class" if both_raised else kind, want, got))
            if kind in DECISIVE and not both_raised:
                break
    return found


def is_unknown(kind, fact):
    """PyTorch lacks a few higher derivatives, and at a singular point they are an accident."""
    if kind not in ("second gradient", "tangent"):
        return False
    return isinstance(fact, Raised) or not all(np.isfinite(values).all() for values in fact)


def same(a, b, tolerance=None):
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(same(x, y, tolerance) for x, y in zip(a, b, strict=True))
    if not isinstance(a, np.ndarray) or not isinstance(b, np.ndarray):
        return type(a) is type(b) and a == b
    if a.shape != b.shape or (tolerance is not None and a.dtype != b.dtype):
        return False
    if a.tobytes() == b.tobytes() and a.dtype == b.dtype:
        return True
    if a.dtype.kind != "f":
        return np.array_equal(a, b)
    tolerance = tolerance or TOLERANCE[a.dtype.name]
    a, b = a.astype(np.float64), b.astype(np.float64)
    return np.allclose(b, a, rtol=tolerance, atol=tolerance / 4, equal_nan=True)


def show(fact):
    """A fact on one short line."""
    if isinstance(fact, np.ndarray):
        items = (f"{x:.7g}" if isinstance(x, float) else str(x) for x in fact.ravel()[:16].tolist())
        return f"{fact.dtype}{list(fact.shape)}<{' '.join(items)}{' ...' * (fact.size > 16)}>"
    if isinstance(fact, list):
        return f"[{', '.join(map(show, fact))}]"[:300]
    return str(fact)
