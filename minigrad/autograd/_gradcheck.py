"""Test derivative rules against finite differences."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from minigrad._tensor import Tensor
from minigrad.autograd._passes import jacobian_by_columns, jacobian_by_rows, pull_back
from minigrad.autograd.function import Function
from minigrad.core import warn
from minigrad.ops import rand_like, zeros_like


class GradcheckError(RuntimeError):
    """A derivative rule failed `gradcheck` or `gradgradcheck`."""


def gradcheck(
    func: Callable[..., Any],
    inputs: Tensor | Sequence[Any],
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
    nondet_tol: float = 0.0,
    check_undefined_grad: bool = True,
    check_forward_ad: bool = False,
    check_backward_ad: bool = True,
    check_batched_grad: bool = False,
    check_batched_forward_grad: bool = False,
) -> bool:
    """Check autograd's Jacobian of `func` against `(f(x + eps) - f(x - eps)) / (2 * eps)`.

    Each input that requires grad is checked, and should be float64. Backward must also repeat
    itself to within `nondet_tol`, give zeros for a gradient of zeros and, with
    `check_undefined_grad`, cope with a gradient of None. A failure raises `GradcheckError`,
    or returns False with `raise_exception=False`. The two batched checks ask whether `vmap` agrees
    with a loop. Here it is one, so they always pass.

    >>> x = torch.tensor([0.5, 2.0], dtype=torch.float64, requires_grad=True)
    >>> torch.autograd.gradcheck(torch.sin, (x,))
    True
    """
    if not (check_forward_ad or check_backward_ad):
        raise AssertionError("Nothing to check: set check_forward_ad or check_backward_ad.")
    args = _as_tuple(inputs)
    checked = _inputs_to_check(args)
    xs = list(checked.values())

    def run(*values: Tensor) -> tuple[Tensor, ...]:
        given = dict(zip(checked, values, strict=True))
        return _as_tuple(func(*(given.get(j, arg) for j, arg in enumerate(args))))

    ys = run(*xs)
    measured = [_finite_differences(lambda: run(*xs), ys, x, eps) for x in xs]

    def compare(blocks: list[list[Tensor]], mode: str) -> None:
        for i, y in enumerate(ys):
            if y.dtype.is_floating_point:
                for j, got, wanted in zip(checked, blocks[i], measured, strict=True):
                    _compare(got, wanted[i], y.ndim, i, j, mode, atol, rtol)

    try:
        if check_backward_ad:
            blocks = [jacobian_by_rows(y, xs) for y in ys]
            compare(blocks, "backward")
            _check_repeatable(ys, checked, blocks, nondet_tol)
            _check_zero_gradient(ys, checked, "zeros")
            if check_undefined_grad:
                _check_undefined_gradient(ys, checked)
        if check_forward_ad:
            compare(jacobian_by_columns(run, xs)[1], "forward mode")
    except GradcheckError:
        if raise_exception:
            raise
        return False
    return True


def gradgradcheck(
    func: Callable[..., Any],
    inputs: Tensor | Sequence[Any],
    grad_outputs: Tensor | Sequence[Tensor] | None = None,
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
    nondet_tol: float = 0.0,
    check_undefined_grad: bool = True,
    check_fwd_over_rev: bool = False,
    check_rev_over_rev: bool = True,
    check_batched_grad: bool = False,
) -> bool:
    """Check second derivatives, by running `gradcheck` on the backward pass of `func`.

    In a failure, output i is the gradient of the i-th input that requires grad, and the inputs
    are `inputs` followed by `grad_outputs` (random unless given).

    >>> x = torch.tensor([0.5, 2.0], dtype=torch.float64, requires_grad=True)
    >>> torch.autograd.gradgradcheck(torch.sin, (x,))
    True
    """
    args = _as_tuple(inputs)
    if grad_outputs is None:
        ys = _tracked(_as_tuple(func(*args)))
        grad_outputs = [(rand_like(y) * 2 - 1).requires_grad_() for y in ys]

    def backward(*values: Any) -> list[Tensor]:
        xs, vs = values[: len(args)], values[len(args) :]
        return pull_back(_tracked(_as_tuple(func(*xs))), _tracked(xs), vs, create_graph=True)

    return gradcheck(
        backward,
        args + _as_tuple(grad_outputs),
        eps=eps,
        atol=atol,
        rtol=rtol,
        raise_exception=raise_exception,
        nondet_tol=nondet_tol,
        check_undefined_grad=check_undefined_grad,
        check_forward_ad=check_fwd_over_rev,
        check_backward_ad=check_rev_over_rev,
    )


def _finite_differences(
    evaluate: Callable[[], Sequence[Tensor]], ys: Sequence[Tensor], x: Tensor, eps: float
) -> list[Tensor]:
    """Measure dy/dx for each y, by nudging one element of x at a time."""
    blocks = [y.new_zeros((*y.shape, *x.shape)).double() for y in ys]
    data = x.data  # A write through .data leaves the version alone, so graphs stay usable.
    for index in itertools.product(*map(range, x.shape)):
        original = data[index].item()
        try:
            data[index] = original + eps
            above = [y.detach().double().clone() for y in evaluate()]
            data[index] = original - eps
            below = [y.detach().double().clone() for y in evaluate()]
        finally:
            data[index] = original
        for block, high, low in zip(blocks, above, below, strict=True):
            block[(..., *index)] = (high - low) / (2 * eps)
    return blocks


def _compare(
    got: Tensor, wanted: Tensor, ndim: int, i: int, j: int, mode: str, atol: float, rtol: float
) -> None:
    """Raise if two Jacobians of output i (which has `ndim` dims) by input j differ."""
    got = got.detach().to(wanted.device, wanted.dtype)
    wrong = ~got.isclose(wanted, rtol=rtol, atol=atol)
    if not wrong.any():
        return
    gaps = (got - wanted).abs()
    index = tuple(wrong.nonzero()[gaps[wrong].argmax()].tolist())
    rule, measured = got[index].item(), wanted[index].item()
    raise GradcheckError(
        f"The Jacobian of output {i} by input {j} is wrong in {wrong.sum().item()} of "
        f"{wrong.numel()} entries.\nThe worst is d output{list(index[:ndim]) or ''} / "
        f"d input{list(index[ndim:]) or ''}: {mode} gives {rule:.6g} and finite differences give "
        f"{measured:.6g}, a gap of {abs(rule - measured):.3g} where "
        f"{atol + rtol * abs(measured):.3g} is allowed.\nFrom {mode}:\n{got}\n"
        f"From finite differences:\n{wanted}\nCheck the derivative rule, that nothing on the way "
        "is detached, and that the input is float64 and not at a kink."
    )


def _check_repeatable(
    ys: Sequence[Tensor], checked: dict[int, Tensor], blocks: list[list[Tensor]], tolerance: float
) -> None:
    for i, y in enumerate(ys):
        again = jacobian_by_rows(y, list(checked.values()))
        for j, first, second in zip(checked, blocks[i], again, strict=True):
            if ((first - second).abs() > tolerance).any():
                raise GradcheckError(
                    f"Two runs of backward from output {i} to input {j} differ by "
                    f"{(first - second).abs().max().item():.3g}. Check that backward changes "
                    f"nothing that it reads, or raise nondet_tol from {tolerance}."
                )


def _check_zero_gradient(ys: Sequence[Tensor], checked: dict[int, Tensor], sent: str) -> None:
    grads = pull_back(ys, list(checked.values()), [zeros_like(y) for y in ys])
    for j, grad in zip(checked, grads, strict=True):
        if (grad != 0).any():
            raise GradcheckError(
                f"Backward was given {sent} and returned {grad} for input {j}. By the chain rule "
                "it must multiply its derivative by the gradient that it receives."
            )


class _DropGradient(Function):
    """The identity, whose backward sends None on."""

    @staticmethod
    def forward(ctx: Any, input: Tensor) -> Tensor:
        return input.clone()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> None:
        return None


def _check_undefined_gradient(ys: Sequence[Tensor], checked: dict[int, Tensor]) -> None:
    """Send None to all outputs together, and to each one while the others get zeros."""
    dropped = [_DropGradient.apply(y) for y in ys]
    trials = [dropped] + [[*ys[:i], dropped[i], *ys[i + 1 :]] for i in range(len(ys))]
    for trial in trials:
        try:
            _check_zero_gradient(trial, checked, "None")
        except RuntimeError as error:
            raise GradcheckError(
                f"Backward failed on a gradient of None: {error}\nAfter "
                "set_materialize_grads(False) it must treat None as zeros."
            ) from error


def _inputs_to_check(args: Sequence[Any]) -> dict[int, Tensor]:
    checked = {j: x for j, x in enumerate(args) if isinstance(x, Tensor) and x.requires_grad}
    if not checked:
        raise ValueError("gradcheck has nothing to check: give an input requires_grad=True.")
    for j, x in checked.items():
        if any(step == 0 and size > 1 for step, size in zip(x.stride(), x.shape, strict=True)):
            raise RuntimeError(
                f"Input {j} is expanded (strides {x.stride()}), so gradcheck cannot nudge one "
                "element alone. Pass input.contiguous()."
            )
        if x.element_size() < 8:
            warn(
                f"Input {j} is {x.dtype}, whose rounding swamps a small step, so gradcheck will "
                "probably fail on a correct function. Use float64."
            )
    return checked


def _tracked(values: Sequence[Any]) -> list[Tensor]:
    return [value for value in values if isinstance(value, Tensor) and value.requires_grad]


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, tuple | list) else (value,)
