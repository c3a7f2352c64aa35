"""Optimizers and schedules against PyTorch: paths, state dicts and printing."""

import inspect

import numpy as np
import pytest
import torch

import minigrad
from tests.nn import models

SETTINGS = [
    ("SGD", {}),
    ("SGD", {"momentum": 0.9, "dampening": 0.3, "weight_decay": 0.1}),
    ("SGD", {"momentum": 0.8, "nesterov": True, "maximize": True, "weight_decay": 0.1}),
    ("RMSprop", {}),
    ("RMSprop", {"alpha": 0.8, "eps": 0.01, "weight_decay": 0.1, "momentum": 0.5}),
    ("RMSprop", {"centered": True, "maximize": True}),
    ("Adam", {}),
    ("Adam", {"betas": (0.3, 0.5), "eps": 0.01, "weight_decay": 0.1, "amsgrad": True}),
    ("Adam", {"weight_decay": 0.1, "decoupled_weight_decay": True, "maximize": True}),
    ("AdamW", {}),
    ("AdamW", {"weight_decay": 0.5, "amsgrad": True}),
    ("AdamW", {"fused": True}),
    ("SGD", {"foreach": True, "momentum": 0.5}),
    ("Adagrad", {}),
    ("Adagrad", {"lr_decay": 0.1, "weight_decay": 0.1, "initial_accumulator_value": 2.0}),
    ("Adagrad", {"eps": 0.1, "maximize": True}),
    ("Adadelta", {}),
    ("Adadelta", {"rho": 0.5, "eps": 0.01, "weight_decay": 0.1, "maximize": True}),
]
SCHEDULES = [
    ("LambdaLR", [lambda epoch: 0.9**epoch]),
    ("LambdaLR", [[lambda epoch: epoch / 3, lambda epoch: 1]]),
    ("StepLR", [3]),
    ("MultiStepLR", [[0, 2, 5, 5], 0.3]),
    ("ExponentialLR", [0.9]),
    ("LinearLR", []),
    ("LinearLR", [1.0, 0.0, 7]),
    ("CosineAnnealingLR", [4]),
    ("CosineAnnealingLR", [5, 0.003]),
]


def descend(library, name, options, set_to_none):
    """Two groups and a schedule; `b` sits out some steps, and `idle` all of them."""
    a, b, idle = (
        library.tensor(values, dtype=library.float64, requires_grad=True)
        for values in ([[1.0, -2.0, 0.5]], 3.0, [1.0])
    )
    groups = [{"params": [a, idle]}, {"params": b, "lr": 0.02, "label": "slow"}]
    optimizer = getattr(library.optim, name)(groups, lr=0.1, **options)
    path = []
    for step in range(8):
        optimizer.zero_grad(set_to_none)
        ((3 * a).sin().sum() * (b if step % 3 else 1)).backward()
        optimizer.step()
        optimizer.param_groups[0]["lr"] *= 0.9
        path.append([*a[0].tolist(), b.item(), idle.item(), *a.grad[0].tolist()])
    return path, optimizer


@pytest.mark.parametrize("set_to_none", [True, False])
@pytest.mark.parametrize(("name", "options"), SETTINGS)
def test_optimizers(name, options, set_to_none):
    path, ours = descend(minigrad, name, options, set_to_none)
    their_path, theirs = descend(torch, name, options, set_to_none)
    np.testing.assert_allclose(path, their_path, rtol=1e-9)

    assert repr(ours.state_dict()) == repr(theirs.state_dict())
    assert repr(ours) == repr(theirs)


@pytest.mark.parametrize("path", [*minigrad.optim.__all__, *minigrad.optim.lr_scheduler.__all__])
def test_signatures(path):
    def signature(library):
        found = getattr(library.optim, path, None) or getattr(library.optim.lr_scheduler, path)
        if inspect.ismodule(found):
            return found.__name__.partition(".")[2]
        return [(p.name, p.kind, p.default) for p in inspect.signature(found).parameters.values()]

    assert signature(minigrad) == signature(torch)


def test_named_parameters():
    ours, theirs = (
        library.optim.SGD(library.nn.Linear(1, 1).named_parameters())
        for library in (minigrad, torch)
    )
    assert (repr(ours), repr(ours.state_dict())) == (repr(theirs), repr(theirs.state_dict()))


@pytest.mark.parametrize("name", ["Adagrad", "Adadelta", "RMSprop"])
def test_training_with_a_schedule(name, device):
    def losses(library, device):
        model, _, loader = models.prepare(library, models.mlp, device)
        optimizer = getattr(library.optim, name)(model.parameters())
        scheduler = library.optim.lr_scheduler.StepLR(optimizer, 1, 0.7)
        curve = []
        for _ in range(3):
            curve += models.train(library, model, optimizer, loader, epochs=1)
            scheduler.step()
        return curve

    np.testing.assert_allclose(losses(minigrad, device), losses(torch, "cpu"), rtol=1e-4)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("line_search_fn", [None, "strong_wolfe"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lr": 0.01, "max_iter": 4},
        {"lr": 30, "max_iter": 3, "max_eval": 9},
        {"history_size": 2},
    ],
    ids=str,
)
def test_lbfgs_evaluates_the_loss_at_the_same_points(options, line_search_fn, seed):
    def history(library):
        start = np.random.default_rng(seed).normal(size=(2, 2))
        a, b, idle = (library.tensor(v, requires_grad=True) for v in (start, start[0], start[1]))
        settings = {"max_iter": 6, "line_search_fn": line_search_fn} | options
        optimizer, seen = library.optim.LBFGS([a, idle, b], **settings), []

        def closure():
            optimizer.zero_grad()
            loss = ((a @ b - 1) ** 2).sum() + (3 * a).sin().sum() + 0.1 * (a * a).sum()
            loss.backward()
            seen.append(loss.item())
            return loss

        returned = [optimizer.step(closure).item() for _ in range(2)]
        state = optimizer.state[a]
        return [*seen, *returned, *b.tolist(), state["func_evals"], state["n_iter"]]

    np.testing.assert_allclose(history(minigrad), history(torch), rtol=1e-6)


def two_groups(library):
    a, b = (library.ones(1, requires_grad=True) for _ in range(2))
    optimizer = library.optim.SGD([{"params": a}, {"params": b, "lr": 0.7}], lr=0.1)
    optimizer.step()
    return optimizer


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("how", ["plain", "chained", "jumping", "loaded", "last_epoch"])
@pytest.mark.parametrize(("name", "args"), SCHEDULES)
def test_schedules_give_the_same_rates_to_the_last_digit(name, args, how):
    def history(library):
        optimizer, kinds = two_groups(library), library.optim.lr_scheduler
        scheduler, seen = getattr(kinds, name)(optimizer, *args), []
        other = kinds.ExponentialLR(optimizer, 0.8)
        for epoch in range(14):
            seen.append(repr([scheduler.get_last_lr(), optimizer]))
            scheduler.step(*[2 * epoch] if how == "jumping" else [])
            if how == "chained":
                other.step()
            if how == "loaded":
                state, rates = scheduler.state_dict(), optimizer.state_dict()
                scheduler = getattr(kinds, name)(optimizer, *args)
                optimizer.load_state_dict(rates)
                scheduler.load_state_dict(state)
            if how == "last_epoch" and epoch in (1, 6):
                scheduler = getattr(kinds, name)(optimizer, *args, last_epoch=epoch)
        return [*seen, repr(scheduler.state_dict())]

    assert history(minigrad) == history(torch)


@pytest.mark.parametrize("mode", ["min", "max"])
@pytest.mark.parametrize(
    "options",
    [
        {"patience": 1},
        {"patience": 0, "cooldown": 2, "min_lr": [0.01, 0.2], "factor": 0.5},
        {"patience": 1, "threshold": 0.3, "threshold_mode": "abs", "eps": 0.005},
        {"patience": 2, "threshold": 0.3},
    ],
    ids=str,
)
def test_plateaus(options, mode):
    def history(library):
        optimizer = two_groups(library)
        scheduler = library.optim.lr_scheduler.ReduceLROnPlateau(optimizer, mode, **options)
        for score in np.random.default_rng(0).normal(size=30).cumsum():
            scheduler.step(library.tensor(score))
            yield repr([scheduler.state_dict(), optimizer])

    assert list(history(minigrad)) == list(history(torch))


@pytest.mark.parametrize(
    "code",
    [
        "optim.Adam([w], fused=True, foreach=True)",
        "optim.Adadelta([w], rho=1.5)",
        "optim.Adagrad([w], initial_accumulator_value=-1)",
        "optim.LBFGS([w]).step()",
        "optim.LBFGS([w], line_search_fn='x').step(lambda: w.sum().backward() or w.sum())",
        "optim.LBFGS([{'params': w}, {'params': w.detach()}])",
        "kinds.StepLR([w], 1)",
        "kinds.StepLR(sgd, 1, last_epoch=3)",
        "kinds.LRScheduler(sgd)",
        "kinds.LambdaLR(sgd, [abs, abs])",
        "kinds.LinearLR(sgd, 0)",
        "kinds.LinearLR(sgd, 1, 2)",
        "kinds.ReduceLROnPlateau(sgd, factor=1)",
        "kinds.ReduceLROnPlateau(sgd, 'best')",
        "kinds.ReduceLROnPlateau(sgd).step()",
        "kinds.StepLR(sgd, 1).step()",
        "kinds.StepLR(sgd, 1).get_lr()",
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_same_errors_and_warnings(code):
    def failure(library):
        w, optim = library.ones(1, requires_grad=True), library.optim
        with pytest.raises(Exception) as caught:
            eval(code, {"w": w, "optim": optim, "kinds": optim.lr_scheduler, "sgd": optim.SGD([w])})
        return caught.type

    assert failure(minigrad) is failure(torch)
