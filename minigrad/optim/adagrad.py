"""Adagrad: steps that shrink for the elements that have had large gradients."""

from minigrad._public import never_calls
from minigrad._tensor import Tensor
from minigrad.ops import full_like, tensor
from minigrad.optim.optimizer import Group, Optimizer, Params, check_non_negative, options_in


@never_calls("_init_group")
class Adagrad(Optimizer):
    """Divide each element's gradient by the root of the sum of all its squares so far."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        numbers = options_in(locals(), "lr lr_decay eps weight_decay initial_accumulator_value")
        check_non_negative(**numbers)
        flags = options_in(locals(), "foreach maximize differentiable fused")
        super().__init__(params, numbers | flags)
        for group in self.param_groups:  # as in PyTorch, there is state before the first step
            for param in group["params"]:
                self.__start(param)

    def __start(self, param: Tensor) -> None:
        total = full_like(param, self.defaults["initial_accumulator_value"])
        self.state[param] = {"step": tensor(0.0), "sum": total}

    def _update_(self, param: Tensor, grad: Tensor, group: Group) -> None:
        if not self.state[param]:  # its group was added later
            self.__start(param)
        state = self.state[param]
        lr = group["lr"] / (1 + float(state["step"]) * group["lr_decay"])
        state["step"] += 1
        if group["weight_decay"]:
            grad = grad.add(param, alpha=group["weight_decay"])
        size = state["sum"].addcmul_(grad, grad).sqrt().add_(group["eps"])
        param.addcdiv_(grad, size, value=-lr)
