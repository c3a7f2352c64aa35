import minigrad as torch


def divide(rule, checked=True):
    class Divide(torch.autograd.Function):
        @staticmethod
        def forward(ctx, a, b):
            ctx.save_for_backward(a, b)
            ctx.inputs = a, b
            return a / b

        @staticmethod
        def backward(ctx, grad):
            return rule(grad, *(ctx.saved_tensors if checked else ctx.inputs))

    return Divide


def clip_gradient(rule, value=lambda x, limit: x.clone(), per_call=True):
    class ClipGradient(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, limit):
            ctx.limit = ClipGradient.limit = limit
            return value(x, limit)

        @staticmethod
        def backward(ctx, grad):
            return rule(grad, ctx.limit if per_call else ClipGradient.limit)

    return ClipGradient


def clipped(grad, limit):
    return grad.clamp(-limit, limit), None


def hides_the_nan(x):
    x.register_hook(lambda grad: torch.where(grad.isnan(), 0.0, grad))
    return torch.where(x == 0, 1.0, x.sin() / x)


def flat_within(width):
    def sinc(x):
        small = x.abs() < width
        return torch.where(small, 1.0, x.sin() / torch.where(small, 1.0, x))

    return sinc


def sinc_by_mask(x):
    result, away = torch.ones_like(x), x != 0
    result[away] = x[away].sin() / x[away]
    return result


WRONG = {
    "10-predict-hooks": [
        {"seen": [4, 8, 12], "x.grad": [9, 17, 25]},
        {"seen": [4, 8, 10], "x.grad": [8, 16, 20]},
        {"seen": [4, 8, 10], "x.grad": [9, 10, 10]},
    ],
    "10-sinc": [
        hides_the_nan,
        flat_within(0.01),
        lambda x: (x + 1e-8).sin() / (x + 1e-8),
        lambda x: torch.where(x == 0, 1.0, x.sin() / (x + 1e-12)),
        lambda x: torch.where(x == 0, 1.0, x.sin() / x),
        lambda x: x.sin() / torch.where(x == 0, 1.0, x),
        lambda x: x.sin() / (x + 1e-8),
        lambda x: torch.where(x > 0, x.sin() / torch.where(x > 0, x, 1.0), 1.0),
    ],
    "10-divide": [
        divide(lambda grad, a, b: (grad / b, -a / b**2)),
        divide(lambda grad, a, b: (grad / b, grad * a / b**2)),
        divide(lambda grad, a, b: (grad / b, None)),
        divide(lambda grad, a, b: (grad / b, -grad * a / b**2), checked=False),
    ],
    "10-clip-gradient": [
        clip_gradient(lambda grad, limit: grad.clamp(-limit, limit)),
        clip_gradient(lambda grad, limit: (grad, None)),
        clip_gradient(lambda grad, limit: (grad.clamp(max=limit), None)),
        clip_gradient(lambda grad, limit: (grad.clamp_(-limit, limit), None)),
        clip_gradient(clipped, value=lambda x, limit: x.clamp(-limit, limit)),
        clip_gradient(clipped, value=lambda x, limit: x),
        clip_gradient(clipped, per_call=False),
    ],
}

RIGHT = {
    "10-sinc": [sinc_by_mask, flat_within(1e-6), lambda x: (x.sin() + (x == 0)) / (x + (x == 0))],
    "10-divide": [divide(lambda grad, a, b: (grad * b**-1, -(grad / b) * (a / b)))],
    "10-clip-gradient": [
        clip_gradient(lambda grad, limit: (grad.sign() * grad.abs().clamp(max=limit), None))
    ],
}
