"""Jacobians, Hessians and their products with a vector, for a function at a point.

Everything here is a few calls of `autograd.grad`. Inputs and outputs are a tensor or a tuple
of tensors, and results are laid out to match. In every function:

- `create_graph=True` makes the result differentiable; otherwise it is detached.
- `strict=True` raises where an output does not depend on an input; otherwise that
  derivative is zero.
"""

from collections.abc import Callable, Sequence
from typing import Any

from minigrad._public import publish
from minigrad._tensor import Tensor
from minigrad.autograd._passes import as_tuple, jacobian_by_columns, jacobian_by_rows, pull_back
from minigrad.core.modes import enable_grad
from minigrad.ops.creation.constants import ones_like, zeros_like

Tensors = Tensor | tuple[Tensor, ...]
Func = Callable[..., Any]


def vjp(
    func: Func,
    inputs: Tensors,
    v: Tensors | None = None,
    create_graph: bool = False,
    strict: bool = False,
) -> tuple[Any, Any]:
    """Return `func(*inputs)` and vᵀJ, from one backward pass. `v` is shaped like the output.

    >>> x, v = torch.tensor([1.0, 2.0]), torch.tensor([1.0, 10.0])
    >>> torch.autograd.functional.vjp(lambda x: x * x, x, v)
    (tensor([1., 4.]), tensor([ 2., 40.]))
    """
    with enable_grad():
        xs, output, ys = _run(func, inputs, create_graph)
        products = pull_back(ys, xs, _vectors(v, ys, "output"), create_graph, strict)
    _check_graphs(products, strict and create_graph)
    return _like(output, _detach_unless(create_graph, ys)), _like(inputs, products)


def jvp(
    func: Func,
    inputs: Tensors,
    v: Tensors | None = None,
    create_graph: bool = False,
    strict: bool = False,
) -> tuple[Any, Any]:
    """Return `func(*inputs)` and Jv, from two backward passes. `v` is shaped like the input.

    `func.jvp` computes the same in one forward pass.

    >>> x, v = torch.tensor([1.0, 2.0]), torch.tensor([1.0, 10.0])
    >>> torch.autograd.functional.jvp(lambda x: (x * x).sum(), x, v)
    (tensor(5.), tensor(42.))
    """
    with enable_grad():
        xs, output, ys = _run(func, inputs, create_graph)
        products = _push_forward(ys, xs, _vectors(v, xs, "input"), create_graph, strict)
    _check_graphs(products, strict and create_graph)
    return _like(output, _detach_unless(create_graph, ys)), _like(output, products)


def jacobian(
    func: Func,
    inputs: Tensors,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    strategy: str = "reverse-mode",
) -> Any:
    """Return the derivative of each output by each input, shaped `output.shape + input.shape`.

    With tuples, `result[i][j]` belongs to output i and input j. It takes one backward pass per
    output element, or with `strategy="forward-mode", vectorize=True` one forward pass per input
    element. Vectorized or not, the passes run in a loop.

    >>> torch.autograd.functional.jacobian(lambda x: x * x, torch.tensor([1.0, 2.0]))
    tensor([[2., 0.],
            [0., 4.]])
    """
    if strategy not in ("reverse-mode", "forward-mode"):
        raise AssertionError(f"The strategy is 'reverse-mode' or 'forward-mode', not {strategy!r}.")
    if strategy == "forward-mode" and (create_graph or not vectorize):
        raise NotImplementedError(
            "The 'forward-mode' strategy needs vectorize=True and create_graph=False. "
            "func.jacfwd has neither restriction."
        )
    if strict and vectorize:
        raise RuntimeError("strict=True cannot be combined with vectorize=True. Drop one of them.")

    with enable_grad():
        if strategy == "forward-mode":
            output, blocks = jacobian_by_columns(func, as_tuple(inputs, "inputs"))
        else:
            xs, output, ys = _run(func, inputs, create_graph)
            blocks = [jacobian_by_rows(y, xs, create_graph, strict) for y in ys]
    _check_graphs([block for row in blocks for block in row], strict and create_graph)
    return _like(output, [_like(inputs, row) for row in blocks])


def hessian(
    func: Func,
    inputs: Tensors,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    outer_jacobian_strategy: str = "reverse-mode",
) -> Any:
    """Return the second derivatives of a one-element function: the Jacobian of its gradient.

    >>> torch.autograd.functional.hessian(lambda x: (x**3).sum(), torch.tensor([1.0, 2.0]))
    tensor([[ 6.,  0.],
            [ 0., 12.]])
    """

    def gradient(*args: Tensor) -> Any:
        xs, output, _ = _run(func, args, create_graph=True)
        return _like(inputs, _gradient(output, xs, strict))

    return jacobian(gradient, inputs, create_graph, strict, vectorize, outer_jacobian_strategy)


def vhp(
    func: Func,
    inputs: Tensors,
    v: Tensors | None = None,
    create_graph: bool = False,
    strict: bool = False,
) -> tuple[Tensor, Any]:
    """Return `func(*inputs)` and vᵀH, without building the Hessian H.

    >>> x, v = torch.tensor([1.0, 2.0]), torch.tensor([1.0, 10.0])
    >>> torch.autograd.functional.vhp(lambda x: (x**3).sum(), x, v)
    (tensor(9.), tensor([  6., 120.]))
    """
    return _hessian_product(pull_back, func, inputs, v, create_graph, strict)


def hvp(
    func: Func,
    inputs: Tensors,
    v: Tensors | None = None,
    create_graph: bool = False,
    strict: bool = False,
) -> tuple[Tensor, Any]:
    """Return `func(*inputs)` and Hv. For a smooth function `vhp` gives the same, a pass sooner.

    >>> x, v = torch.tensor([1.0, 2.0]), torch.tensor([1.0, 10.0])
    >>> torch.autograd.functional.hvp(lambda x: (x**3).sum(), x, v)
    (tensor(9.), tensor([  6., 120.]))
    """
    return _hessian_product(_push_forward, func, inputs, v, create_graph, strict)


def _hessian_product(
    multiply: Func, func: Func, inputs: Tensors, v: Tensors | None, create_graph: bool, strict: bool
) -> tuple[Tensor, Any]:
    """H is the Jacobian of the gradient, so this is `vjp` or `jvp` of the gradient."""
    with enable_grad():
        xs, output, _ = _run(func, inputs, create_graph)
        gradient = _gradient(output, xs, strict)
        products = multiply(gradient, xs, _vectors(v, xs, "input"), create_graph, strict)
    _check_graphs(products, strict and create_graph)
    return (output if create_graph else output.detach()), _like(inputs, products)


def _push_forward(
    ys: Sequence[Tensor],
    xs: Sequence[Tensor],
    vs: Sequence[Tensor],
    create_graph: bool,
    strict: bool,
) -> list[Tensor]:
    """Return Jv for each y."""
    # uᵀJ is linear in u, so differentiating it by u, at any u, multiplies by J's transpose.
    us = [zeros_like(y, requires_grad=y.dtype.is_floating_point) for y in ys]
    pulled = pull_back(ys, xs, us, create_graph=True, strict=strict)
    return pull_back(pulled, us, vs, create_graph, strict)


def _check_graphs(derivatives: Sequence[Tensor], needed: bool) -> None:
    if needed and not all(derivative.requires_grad for derivative in derivatives):
        raise RuntimeError(
            "A derivative is constant, so it has no graph to differentiate again. "
            "Pass strict=False to accept that."
        )


def _gradient(output: Any, xs: Sequence[Tensor], strict: bool) -> list[Tensor]:
    """Return the gradient of one number, ready to be differentiated again."""
    if not isinstance(output, Tensor) or output.numel() != 1:
        got = f"shape {list(output.shape)}" if isinstance(output, Tensor) else "a tuple"
        raise RuntimeError(
            f"A Hessian needs a function that returns one number, but this one returned {got}. "
            "Reduce the result first, for example with .sum()."
        )
    return pull_back([output], xs, [ones_like(output)], create_graph=True, strict=strict)


def _run(
    func: Func, inputs: Tensors, create_graph: bool
) -> tuple[list[Tensor], Any, tuple[Tensor, ...]]:
    """Call `func` on stand-ins for the inputs, so that only its use of its arguments counts."""
    xs = [
        x.view_as(x) if x.requires_grad else x.clone().requires_grad_()
        for x in _detach_unless(create_graph, as_tuple(inputs, "inputs"))
    ]
    output = func(*xs)
    return xs, output, as_tuple(output, "function's output")


def _vectors(v: Tensors | None, like: Sequence[Tensor], side: str) -> Sequence[Tensor]:
    if v is None and len(like) == 1 and like[0].numel() == 1:
        return [ones_like(like[0])]
    vs = () if v is None else as_tuple(v, "vector v")
    wanted, got = [list(t.shape) for t in like], [list(t.shape) for t in vs]
    if got != wanted:
        raise RuntimeError(
            f"v needs one tensor for each {side} of the function, with shapes {wanted}, but got "
            f"{got or None}. It can be left out only if the {side} is a single number."
        )
    return vs


def _like(model: Any, items: Sequence[Any]) -> Any:
    return tuple(items) if isinstance(model, tuple) else items[0]


def _detach_unless(create_graph: bool, tensors: Sequence[Tensor]) -> list[Tensor]:
    return [t if create_graph else t.detach() for t in tensors]


publish(__name__)
