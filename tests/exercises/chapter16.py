import minigrad as torch
from minigrad.exercises.chapter16 import WAITS


class ForgetsTheProductRule(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x.sigmoid()

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensors[0].sigmoid()


class SavesTheSigmoidToo(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x, x.sigmoid())
        return x * x.sigmoid()

    @staticmethod
    def backward(ctx, grad):
        x, s = ctx.saved_tensors
        return grad * (s + x * s * (1 - s))


class HidesTheSigmoid(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        ctx.s = x.sigmoid()
        return x * ctx.s

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.s * (1 + ctx.saved_tensors[0] * (1 - ctx.s))


class FromExp(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x / (1 + (-x).exp())

    @staticmethod
    def backward(ctx, grad):
        (x,) = ctx.saved_tensors
        e = (-x).exp()
        return grad * (1 + e + x * e) / (1 + e) ** 2


def asks_equal(grad, limit):
    length = grad.norm()
    return grad if torch.equal(length.clamp(max=limit), length) else grad * (limit / length)


def selects_by_mask(grad, limit):
    length = grad.norm().view(1)
    return grad * (limit / length[length > limit]).prod()


WRONG = {
    "16-who-waits": [WAITS | {"x[x > 0]": False}, WAITS | {"x.sum()": True}],
    "16-parameter": [
        lambda values, device, dtype: torch.tensor(values, dtype=dtype, requires_grad=True),
        lambda values, device, dtype: torch.tensor(values, dtype=dtype).requires_grad_().to(device),
        lambda values, device, dtype: torch.tensor(values, requires_grad=True).to(device, dtype),
        lambda values, device, dtype: torch.tensor(values, requires_grad=True),
        lambda values, device, dtype: torch.tensor(values).to(device, dtype),
    ],
    "16-clip-without-waiting": [
        asks_equal,
        selects_by_mask,
        lambda grad, limit: grad.mul_((limit / grad.norm()).clamp(max=1)),
        lambda grad, limit: grad * (limit / grad.norm(dim=0)).clamp(max=1),
        lambda grad, limit: grad * (limit / (grad.norm() + 0.1)).clamp(max=1),
        lambda grad, limit: grad * min(1, limit / grad.norm()),
        lambda grad, limit: grad * (limit / max(grad.norm().item(), limit)),
        lambda grad, limit: grad * (limit / grad.norm()),
        lambda grad, limit: grad.clamp(-limit, limit),
        lambda grad, limit: grad / grad.norm() * grad.norm().clamp(max=limit),
    ],
    "16-fused-silu": [
        HidesTheSigmoid.apply,
        lambda x: x * x.sigmoid(),
        ForgetsTheProductRule.apply,
        SavesTheSigmoidToo.apply,
    ],
}

RIGHT = {
    "16-parameter": [
        lambda values, device, dtype: torch.tensor(values).to(device, dtype).requires_grad_(),
        lambda values, device, dtype: torch.nn.Parameter(
            torch.tensor(values).to(device=device).to(dtype)
        ),
        lambda values, device, dtype: (
            torch.as_tensor(values, dtype, device).requires_grad_().to(device)
        ),
    ],
    "16-clip-without-waiting": [
        lambda grad, limit: grad * limit / grad.norm().clamp(min=limit),
        lambda grad, limit: torch.where(grad.norm() > limit, grad * limit / grad.norm(), grad),
        lambda grad, limit: grad * (limit / (grad.norm() + 1e-6)).clamp(max=1),
    ],
    "16-fused-silu": [FromExp.apply],
}
