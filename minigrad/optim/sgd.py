"""SGD: gradient descent, with or without momentum."""

from typing import Any

from minigrad._public import never_calls
from minigrad._tensor import Tensor
from minigrad.backend.arrays import QUIET
from minigrad.core import Args, observers
from minigrad.core.modes import rare
from minigrad.core.op import ready_arrays
from minigrad.core.writes import count_write
from minigrad.ops import full_like
from minigrad.optim.optimizer import Group, Optimizer, Params, check_non_negative, options_in


@never_calls("_init_group")
class SGD(Optimizer):
    """Gradient descent: `param -= lr * grad`. With `momentum`, past gradients keep pushing.

    >>> w = torch.tensor([1.0, 2.0], requires_grad=True)
    >>> optimizer = torch.optim.SGD([w], lr=0.1)
    >>> (w * w).sum().backward()
    >>> optimizer.step()
    >>> w
    tensor([0.8000, 1.6000], requires_grad=True)
    """

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening != 0):
            raise ValueError(
                "nesterov=True needs a momentum above 0 and a dampening of 0, "
                f"but got {momentum} and {dampening}."
            )
        check_non_negative(lr=lr, momentum=momentum, weight_decay=weight_decay)
        rule = options_in(locals(), "lr momentum dampening weight_decay nesterov")
        flags = options_in(locals(), "maximize foreach differentiable fused")
        super().__init__(params, rule | flags)

    def _update_(self, param: Tensor, grad: Tensor, group: Group) -> None:
        if group["weight_decay"]:
            grad = grad.add(param, alpha=group["weight_decay"])
        if not group["momentum"]:
            param.add_(grad, alpha=-group["lr"])
            return
        state, share = self.state[param], float(1 - group["dampening"])
        if state.get("momentum_buffer") is None:  # the first gradient is not dampened
            state["momentum_buffer"], share = full_like(grad, -0.0), 1  # adding -0 changes nothing
        options = float(group["lr"]), float(group["momentum"]), share, group["nesterov"]
        _take_step(param, state["momentum_buffer"], grad, options)


def _glide(
    param: Any, velocity: Any, grad: Any, lr: float, momentum: float, share: float, nesterov: bool
) -> None:
    """A step with momentum. It works on tensors and on bare arrays."""
    velocity *= momentum
    velocity += grad if share == 1 else share * grad
    param -= lr * (grad + momentum * velocity if nesterov else velocity)


def _take_step(param: Tensor, velocity: Tensor, grad: Tensor, options: Args) -> None:
    """Check the three tensors once, and not for each op: a small model waits for the checks."""
    is_usual = not (observers or rare or param._counter.inference or velocity._counter.inference)
    arrays = ready_arrays((param, velocity, grad)) if is_usual else None
    # A stride of 0 is left to the ops, which refuse to write to an expanded tensor.
    if arrays and arrays[0].shape == arrays[1].shape == arrays[2].shape and all(arrays[0].strides):
        QUIET.copy().run(_glide, *arrays, *options)
        count_write(param)
        velocity._counter.version += 1  # the same, without looking for the reader's line again
        velocity._counter.last_write = param._counter.last_write
    else:
        _glide(param, velocity, grad, *options)
