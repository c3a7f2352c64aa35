"""Utilities for training: clipping gradients, and all parameters as one vector."""

from collections.abc import Iterable, Iterator

from minigrad._public import publish
from minigrad._tensor import Tensor
from minigrad.core import no_grad, notify, warn
from minigrad.nn.utils import rnn as rnn
from minigrad.ops import cat, stack, tensor
from minigrad.ops.arguments import check_tensor
from minigrad.ops.spellings import public


def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """Scale all gradients by one factor so that, as one vector, their norm is at most `max_norm`.

    Returns the norm that they had before.

    >>> w = torch.zeros(2, requires_grad=True)
    >>> w.grad = torch.tensor([30.0, 40.0])
    >>> torch.nn.utils.clip_grad_norm_([w], max_norm=1.0), w.grad
    (tensor(50.), tensor([0.6000, 0.8000]))
    """
    params = [parameters] if isinstance(parameters, Tensor) else list(parameters)
    if not params and isinstance(parameters, Iterator):
        warn(
            "Nothing is clipped: the generator of parameters is empty or used up. "
            "Call model.parameters() afresh each time."
        )
    notify("grads_clipped", params, max_norm)
    grads = [param._grad for param in params if param._grad is not None]
    if not grads:
        return tensor(0.0)
    with no_grad():
        total = stack([grad.norm(float(norm_type)) for grad in grads]).norm(float(norm_type))
        if error_if_nonfinite and not total.isfinite():
            raise RuntimeError(f"The gradients' norm is {total.item()}: it cannot be clipped.")
        # Clamping, where an `if` would do, saves a GPU from stopping to report the norm.
        factor = (max_norm / (total + 1e-6)).clamp(max=1.0)
        for grad in grads:
            grad.mul_(factor)
    return total


def clip_grad_value_(
    parameters: Tensor | Iterable[Tensor], clip_value: float, foreach: bool | None = None
) -> None:
    """Limit each element of each gradient to ±`clip_value`, in place."""
    params = [parameters] if isinstance(parameters, Tensor) else list(parameters)
    notify("grads_clipped", params, clip_value)
    with no_grad():
        for param in params:
            if param._grad is not None:
                param._grad.clamp_(-float(clip_value), float(clip_value))


@public
def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    """Flatten the parameters and join them."""
    return cat([parameter.reshape(-1) for parameter in parameters])


@public
def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor]) -> None:
    """Make each parameter's `.data` its part of `vec`. They share memory from then on."""
    check_tensor(vec, "vec")
    start = 0
    for parameter in parameters:
        parameter.data = vec[start : start + parameter.numel()].view_as(parameter).data
        start += parameter.numel()


publish(__name__, "rnn")
