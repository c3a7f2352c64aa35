"""Custom Functions: an op whose forward and backward you write yourself."""

import functools
import inspect
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from minigrad._public import publish
from minigrad._tensor import Tensor
from minigrad.autograd._function_node import FunctionNode, method_of
from minigrad.core import Args, Edges, Grads, Op, apply, attach, no_grad, notify
from minigrad.core.advanced import forward_mode
from minigrad.core.advanced.signatures import Rule
from minigrad.core.modes import modes
from minigrad.core.record import record
from minigrad.core.writes import check_history, count_write, rebase
from minigrad.ops.creation.constants import zeros_like


class FunctionCtx:
    """What `forward` leaves for `backward`. Set any attribute on it, but save tensors."""

    def __init__(self, needs_input_grad: tuple[bool, ...]) -> None:
        self.needs_input_grad = needs_input_grad
        # These names end in an underscore, to stay clear of the attributes that you set.
        self._for_backward_: tuple[Any, ...] = ()
        self._for_forward_: tuple[Any, ...] = ()
        self._dirty_: tuple[Tensor, ...] = ()
        self._non_differentiable_: tuple[Tensor, ...] = ()
        self._materialize_ = True
        self._node_: weakref.ref[FunctionNode] | None = None

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        """Keep tensors for `backward`, which raises if one has been overwritten since."""
        self._for_backward_ = tensors

    def save_for_forward(self, *tensors: Tensor | None) -> None:
        """Keep tensors for `jvp`."""
        self._for_forward_ = tensors

    def mark_dirty(self, *tensors: Tensor) -> None:
        """Declare the inputs that `forward` wrote to. It must return them too."""
        self._dirty_ = tensors

    def mark_non_differentiable(self, *tensors: Tensor) -> None:
        """Declare outputs that should not require grad."""
        if not all(isinstance(tensor, Tensor) for tensor in tensors):
            raise RuntimeError("mark_non_differentiable takes tensors, each as its own argument")
        self._non_differentiable_ = tensors

    def set_materialize_grads(self, value: bool) -> None:
        """Choose whether an unused output's gradient arrives as zeros (the default) or as None."""
        self._materialize_ = value

    @property
    def saved_tensors(self) -> tuple[Any, ...]:
        """What `save_for_backward` kept; or, inside `jvp`, what `save_for_forward` kept."""
        node = self._node_() if self._node_ else None
        if node is None:
            return self._for_forward_
        return tuple(None if saved is None else saved.unpack(node) for saved in node.kept)


class Function:
    """Subclass it with static `forward` and `backward` methods, and call `apply`.

    `forward` takes `ctx` first, or leaves that to a static `setup_context(ctx, inputs, output)`.
    `backward(ctx, *grads)` gets a gradient for each output and returns one for each input. It
    may be called `vjp` instead. For forward mode, add `jvp(ctx, *tangents)`.

    >>> class Cube(torch.autograd.Function):
    ...     @staticmethod
    ...     def forward(ctx, x):
    ...         ctx.save_for_backward(x)
    ...         return x**3
    ...     @staticmethod
    ...     def backward(ctx, grad):
    ...         (x,) = ctx.saved_tensors
    ...         return grad * 3 * x**2
    >>> Cube.apply(torch.tensor(2.0, requires_grad=True))
    tensor(8., grad_fn=<CubeBackward>)
    """

    forward: Callable[..., Any]
    setup_context: Callable[..., Any]
    backward: Callable[..., Any]
    jvp: Callable[..., Any]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise RuntimeError(f"a Function is not called; use {type(self).__name__}.apply(...)")

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        """Run `forward`, and record the call as one node."""
        forward = method_of(cls, "forward")
        takes_ctx = not hasattr(cls, "setup_context")
        if kwargs or not takes_ctx:
            args = _by_position(cls, takes_ctx, args, kwargs)
        inputs = [arg for arg in args if isinstance(arg, Tensor)]
        ctx = FunctionCtx(tuple(isinstance(arg, Tensor) and arg.requires_grad for arg in args))
        notify("function_called", cls)
        node = FunctionNode(cls, ctx, args)
        recorded = modes.grad_enabled and record(node, args)  # before `forward` writes to an input

        with no_grad(), forward_mode.open_levels(()):  # what happens inside is its own business
            returned = forward(ctx, *args) if takes_ctx else forward(*args)
            if not takes_ctx:
                cls.setup_context(ctx, args, returned)
        originals = returned if isinstance(returned, tuple) else (returned,)
        _count_writes(cls, ctx, inputs, originals)
        outputs = [_own_output(ctx, output, inputs) for output in originals]
        # The outputs that have a derivative, by their numbers.
        results = {n: outputs[n] for n, x in enumerate(originals) if _is_differentiable(ctx, x)}

        if recorded:
            node.note_outputs(outputs)
            _give_history(node, inputs, results)
        if modes.levels:
            _give_tangents(cls, ctx, args, originals, results)
        if recorded:
            node.keep_saved(results)  # last, so that a result is saved with its tangents
        ctx._for_backward_ = ctx._for_forward_ = ctx._dirty_ = ctx._non_differentiable_ = ()
        return tuple(outputs) if isinstance(returned, tuple) else outputs[0]


def _by_position(
    function: type[Function], takes_ctx: bool, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, ...]:
    """Put keyword arguments in their places, since `backward` answers by position."""
    signature = inspect.signature(function.forward)
    if takes_ctx:
        bound = signature.bind("ctx", *args, **kwargs)
    else:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()  # `setup_context` sees those too
    if bound.kwargs:
        raise TypeError(
            f"{function.__name__}.apply can find no position for {', '.join(bound.kwargs)}. Pass "
            "the arguments before it too, and give forward no keyword-only parameters."
        )
    return bound.args[1:] if takes_ctx else bound.args


def _is_among(value: Any, values: Sequence[Any]) -> bool:
    return any(other is value for other in values)  # `in` would compare the elements


def _count_writes(
    function: type[Function], ctx: FunctionCtx, inputs: list[Tensor], outputs: Sequence[Any]
) -> None:
    name = function.__name__
    try:
        for tensor in ctx._dirty_:
            if not (_is_among(tensor, inputs) and _is_among(tensor, outputs)):
                raise RuntimeError(f"{name} may mark dirty only inputs that it returns")
            if tensor._view is not None and len(outputs) > 1:
                raise RuntimeError(f"{name} writes to a view, so it may return only that")
            check_history(tensor, inputs)
    finally:  # `forward` has written, even if the call is now refused
        for tensor in [x for x in ctx._dirty_ if isinstance(x, Tensor)]:
            count_write(tensor)


def _is_differentiable(ctx: FunctionCtx, output: Any) -> bool:
    floats = isinstance(output, Tensor) and output.is_floating_point()
    return floats and not _is_among(output, ctx._non_differentiable_)


def _own_output(ctx: FunctionCtx, output: Any, inputs: list[Tensor]) -> Any:
    """An output is about to get a new history, so it must not be a tensor that has other uses."""
    if not isinstance(output, Tensor):
        return output
    if output.requires_grad and not (modes.grad_enabled and _is_differentiable(ctx, output)):
        # A view that `forward` made is like any other that is made under no_grad.
        return output if output._view and not _is_among(output, inputs) else output.detach()
    if _is_among(output, ctx._dirty_):
        return output
    if _is_among(output, inputs):
        with no_grad():
            output = output.view_as(output)
    if output._view is not None:
        output._view.restriction = "was returned by a custom Function"
        output._view.version = output._counter.version
        output._tangents = forward_mode.Tangents()  # only `jvp` may give it tangents, not its base
    return output


def _give_history(node: FunctionNode, inputs: list[Tensor], results: dict[int, Tensor]) -> None:
    for number, result in results.items():
        if _is_among(result, node.ctx._dirty_):
            position = next(place for place, input in enumerate(inputs) if input is result)
            rebase(result, node, position, number)
            result._grad = None  # PyTorch drops it here, though not after a built-in write
        else:
            attach(result, node, number)


def _give_tangents(
    function: type[Function],
    ctx: FunctionCtx,
    args: Sequence[Any],
    outputs: Sequence[Any],
    results: dict[int, Tensor],
) -> None:
    def tangent_for(arg: Any, tangent: Tensor | None) -> Tensor | None:
        if tangent is not None:
            return tangent.clone() if _is_among(arg, ctx._dirty_) else tangent  # `jvp` writes to it
        floats = isinstance(arg, Tensor) and arg.is_floating_point()
        return zeros_like(arg) if floats and ctx._materialize_ else None

    def rule(tangents: list[Tensor | None]) -> Grads:
        if not hasattr(function, "jvp"):
            raise NotImplementedError(
                f"{function.__name__} needs a static jvp(ctx, *tangents) method for forward mode, "
                "which cannot use its backward."
            )
        given = list(map(tangent_for, args, tangents))
        answer = function.jvp(ctx, *given)
        for arg, tangent in zip(args, given, strict=True):
            # The tangent of a view is a copy, so a write to it would not reach the base's.
            written = tangent is not None and tangent._version and not _is_among(arg, ctx._dirty_)
            if written and forward_mode.carrier_of(arg) is not arg:
                raise RuntimeError(
                    f"{function.__name__}.jvp wrote to the tangent of a view that forward did not "
                    "mark dirty. Return a new tensor instead."
                )
        answers = answer if isinstance(answer, tuple) else (answer,)
        if len(answers) != len(outputs) or not all(_fits(answers[n], results[n]) for n in results):
            got = [tuple(x.shape) if isinstance(x, Tensor) else x for x in answers]
            raise RuntimeError(
                f"{function.__name__}.jvp must return a tangent in the shape of each of its "
                f"{len(outputs)} outputs, but returned {got}"
            )
        for number in results:
            for arg, tangent in zip(args, given, strict=True):
                if tangent is not None:
                    output, returned = outputs[number], answers[number]
                    _check_follows(function, ctx, (arg, output), (tangent, returned))
        return [answers[number] for number in results]

    # A dirty input must keep its old tangents until `jvp` has seen those of every level.
    holders = {n: x.detach() if _is_among(x, ctx._dirty_) else x for n, x in results.items()}
    forward_mode.carry(args, list(holders.values()), rule)
    for number, output in enumerate(outputs):
        if _is_among(output, ctx._dirty_):
            forward_mode.overwrite_tangents(output, holders.get(number, output.detach()))


def _check_follows(
    function: type[Function],
    ctx: FunctionCtx,
    values: tuple[Any, Tensor],
    tangents: tuple[Tensor, Tensor | None],
) -> None:
    """What `forward` did to an input's memory, `jvp` must do to that of its tangent."""
    (input, output), (given, returned) = values, tangents
    if _is_among(input, ctx._dirty_):
        if output is input and not (returned is given and given._version):
            raise RuntimeError(
                f"{function.__name__}.forward writes to an input in place, so its jvp must write "
                "to that input's tangent in place too, and return it"
            )
    elif output is input or output._base is _root(input):
        itself = returned is given and input._base is None
        if returned is None or itself or _root(returned) is not _root(given):
            raise RuntimeError(
                f"{function.__name__}.forward returns an input or a view of it, so its jvp must "
                "return the same view of that input's tangent"
            )


def _root(tensor: Tensor) -> Tensor:
    return tensor if tensor._base is None else tensor._base


def _fits(tangent: Any, result: Tensor) -> bool:
    return tangent is None or (isinstance(tangent, Tensor) and tangent.shape == result.shape)


class _OnceDifferentiated(Op):
    """Its arguments are some gradients, and then a list of what a `backward` made of them."""

    label = "Error"

    def run(self, args: Args) -> tuple[Tensor, ...]:
        self.rules = [Rule(at, at, None, {}) for at in range(len(args) - 1)]
        self.n_outputs = len(args[-1])
        return tuple(grad.detach() for grad in args[-1])

    def backward(self, grads: Grads, wanted: Edges) -> Grads:
        raise RuntimeError(
            "cannot differentiate twice through a backward that is marked @once_differentiable. "
            "Write it with tensor ops, and remove the mark."
        )


def once_differentiable(fn: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a `backward` that autograd cannot follow, so that a second derivative raises.

    >>> class Double(torch.autograd.Function):
    ...     @staticmethod
    ...     def forward(ctx, x):
    ...         return x * 2
    ...     @staticmethod
    ...     @torch.autograd.function.once_differentiable
    ...     def backward(ctx, grad):
    ...         return torch.from_numpy(grad.numpy() * 2)
    >>> w = torch.ones(2, requires_grad=True)
    >>> torch.autograd.grad(Double.apply(w).sum(), w)
    (tensor([2., 2.]),)
    """

    @functools.wraps(fn)
    def backward(ctx: FunctionCtx, *grads: Any) -> Any:
        with no_grad():
            answer = fn(ctx, *grads)
        sources = [grad for grad in grads if isinstance(grad, Tensor) and grad.requires_grad]
        if not (modes.grad_enabled and sources):
            return answer
        answers = answer if isinstance(answer, tuple) else (answer,)
        tensors = [grad for grad in answers if grad is not None]
        results = iter(apply(_OnceDifferentiated, *sources, tensors) if tensors else ())
        return tuple(None if grad is None else next(results) for grad in answers)

    return backward


publish(__name__)
