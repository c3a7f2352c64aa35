"""Custom Functions, hooks, views, writes and forward mode, in every combination."""

import itertools
from contextlib import nullcontext

import pytest
import torch

import minigrad

pytestmark = pytest.mark.filterwarnings("ignore")

# What `forward` returns, and so what a right `jvp` does to the tangent.
FORWARDS = {
    "new": lambda x: x * 2,
    "itself": lambda x: x,
    "view": lambda x: x[:],
    "written": lambda x: x.mul_(2),
}
INPUTS = {
    "leaf": lambda w: w,
    "computed": lambda w: w * 1,
    "view": lambda w: (w * 1)[:],
    "constant": lambda w: w.detach().clone(),
}
CONTEXTS = {
    "plain": lambda t: nullcontext(),
    "no_grad": lambda t: t.no_grad(),
    "hooks": lambda t: t.autograd.graph.saved_tensors_hooks(
        lambda x: x.detach().clone(), lambda x: x
    ),
}
AFTERWARDS = {
    "nothing": lambda x, y: None,
    "write to input": lambda x, y: x.detach().add_(1),
    "write to output": lambda x, y: y.add_(1),
}


def attempt(action):
    try:
        return action()
    except Exception as error:
        return type(error).__name__


def facts(x):
    return x.tolist(), x.requires_grad, x.is_leaf, type(x.grad_fn).__name__, x._base is not None


def function(t, forward, saved, seen, jvp=None):
    class Custom(t.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            y = FORWARDS[forward](x)
            if forward == "written":
                ctx.mark_dirty(x)
            ctx.save_for_backward(x if saved == "input" else y)
            return y

        @staticmethod
        def backward(ctx, grad):
            (kept,) = ctx.saved_tensors
            seen.append((kept.tolist(), kept.requires_grad, kept.is_leaf))
            return grad * kept

        @staticmethod
        def jvp(ctx, tangent):
            return FORWARDS[jvp](tangent)

    return Custom


def backward_story(t, forward, saved, input, context, afterwards):
    w, seen = t.tensor([1.0, 2.0], requires_grad=True), []
    x = INPUTS[input](w)
    with CONTEXTS[context](t):
        y = attempt(lambda: function(t, forward, saved, seen).apply(x))
    if isinstance(y, str):
        return y
    story = [facts(y), facts(x), attempt(lambda: AFTERWARDS[afterwards](x, y) is None)]
    story.append(attempt(lambda: y.sum().backward()))
    return story, seen, None if w.grad is None else w.grad.tolist()


@pytest.mark.parametrize(
    "case", list(itertools.product(FORWARDS, ["input", "output"], INPUTS, CONTEXTS)), ids="-".join
)
def test_a_function_in_backward(case):
    for afterwards in AFTERWARDS:
        assert backward_story(minigrad, *case, afterwards) == backward_story(
            torch, *case, afterwards
        )


@pytest.mark.parametrize(
    "case", list(itertools.product(FORWARDS, FORWARDS, ["whole", "part"])), ids="-".join
)
def test_a_function_in_forward_mode(case):
    def story(t, forward, jvp, input):
        ad = t.autograd.forward_ad
        with ad.dual_level():
            base = ad.make_dual(t.tensor([1.0, 2.0]), t.tensor([3.0, 4.0])).clone()
            y = function(t, forward, "input", [], jvp).apply(base if input == "whole" else base[1:])
            return [ad.unpack_dual(x).tangent.tolist() for x in (y, base)]

    refused = case[0] != "written" and case[1:] == ("written", "part")  # a listed difference
    expected = "RuntimeError" if refused else attempt(lambda: story(torch, *case))
    assert attempt(lambda: story(minigrad, *case)) == expected


@pytest.mark.parametrize("answer", [lambda g: None, lambda g: g * 2, lambda g: 0, "ones"])
@pytest.mark.parametrize("where", ["unused piece", "leaf", "computed"])
def test_a_hook_that_no_gradient_reaches(where, answer):
    def story(t):
        class Drop(t.autograd.Function):
            forward, backward = (
                staticmethod(lambda ctx, x: x * 1),
                staticmethod(lambda ctx, g: None),
            )

        w, seen = t.ones(2, requires_grad=True), []
        used, unused = (w * 2).unbind()
        watched = {"unused piece": unused, "leaf": w, "computed": used}[where]
        reply = (lambda g: t.ones(watched.shape)) if answer == "ones" else answer
        watched.register_hook(lambda g: seen.append(g is None) or reply(g))
        loss = used if where == "unused piece" else Drop.apply(used)
        return attempt(loss.backward), seen, w.grad is None

    assert story(minigrad) == story(torch)


@pytest.mark.parametrize("name", ["vjp", "jvp", "vhp", "hvp", "jacobian", "hessian"])
@pytest.mark.parametrize("power", [1, 2, 3])
@pytest.mark.parametrize("create_graph", [False, True])
def test_strict_and_constant_derivatives(name, power, create_graph):
    def story(t):
        x = t.tensor([1.0, 2.0], requires_grad=True)
        f = [None, lambda x: x.sum(), lambda x: (x * x).sum(), lambda x: (x * x * x).sum()][power]
        v = () if name in ("jacobian", "hessian") else (t.ones(() if name == "vjp" else 2),)
        getattr(t.autograd.functional, name)(f, x, *v, create_graph=create_graph, strict=True)

    assert attempt(lambda: story(minigrad)) == attempt(lambda: story(torch))


@pytest.mark.parametrize("dual", ["input", "out", "view of out", "neither"])
def test_out_in_forward_mode(dual):
    def story(t):
        with t.autograd.forward_ad.dual_level():
            both = t.autograd.forward_ad.make_dual(t.ones(2), t.ones(2))
            out = {"out": both, "view of out": both[:]}.get(dual, t.zeros(2))
            return t.mul(both if dual == "input" else t.ones(2), 2, out=out).tolist()

    assert attempt(lambda: story(minigrad)) == attempt(lambda: story(torch))
