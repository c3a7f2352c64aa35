import minigrad as torch
from minigrad.func import hessian, jacfwd, jacrev, jvp
from tests.autograd.shared import function


def divide(rule):
    return function(
        torch,
        forward=lambda ctx, a, b: ctx.save_for_forward(a, b) or a / b,
        jvp=lambda ctx, *tangents: rule(*ctx.saved_tensors, *tangents),
    )


def banded_by_loops(f, x):
    result = torch.zeros(len(x), len(x))
    for start in range(3):
        speeds = torch.zeros_like(x)
        speeds[start::3] = 1
        _, tangent = jvp(f, (x,), (speeds,))
        for column in range(start, len(x), 3):
            rows = slice(max(column - 1, 0), column + 2)
            result[rows, column] = tangent[rows]
    return result


WRONG = {
    "12-predict-tangents": [{"a": 6.0, "b": 3.0, "c": 6.0}, {"a": 12.0, "b": 6.0, "c": None}],
    "12-divide": [
        divide(lambda a, b, da, db: da / b),
        divide(lambda a, b, da, db: da / b + a * db / b**2),
    ],
    "12-curvature": [
        lambda f, x, v: jvp(f, (x,), (v,))[1],
        lambda f, x, v: hessian(f)(x) @ v @ v,
    ],
    "12-banded-jacobian": [
        lambda f, x: jacfwd(f)(x),
        lambda f, x: jacrev(f)(x),
        lambda f, x: jvp(f, (x,), (torch.ones_like(x),))[1].diag(),
    ],
}

RIGHT = {
    "12-divide": [divide(lambda a, b, da, db: (da * b - a * db) / (b * b))],
    "12-curvature": [lambda f, x, v: jacfwd(jacfwd(lambda t: f(x + t * v)))(torch.tensor(0.0))],
    "12-banded-jacobian": [banded_by_loops],
}
