import collections
import functools
import gc
import itertools
import random
import weakref

import numpy as np
import pytest

import minigrad
from tests.autograd.shared import LikePyTorch, leaf, vector

DERIVATIVES = ["grad", "jacrev", "jacfwd", "jvp", "vjp"]
Pair = collections.namedtuple("Pair", "first second")


def derivative(torch, name, f):
    """The derivative of a function from one number to one number, by the named transform."""
    if name == "jvp":
        return lambda x: torch.func.jvp(f, (x,), (torch.ones_like(x),))[1]
    if name == "vjp":
        return lambda x: torch.func.vjp(f, x)[1](torch.ones_like(x))[0]
    return getattr(torch.func, name)(f)


def lists(tree):
    if isinstance(tree, dict):
        return {key: lists(value) for key, value in tree.items()}
    return type(tree)(map(lists, tree)) if isinstance(tree, list | tuple) else tree.tolist()


class TestNesting(LikePyTorch):
    @pytest.mark.parametrize("names", list(itertools.product(DERIVATIVES[:4], repeat=3)), ids=str)
    def test_three_deep(self, torch, names):
        f = lambda x: x**4 + (2 * x - 4).exp()
        for name in names:
            f = derivative(torch, name, f)
        result = f(torch.tensor(2.0))
        assert result.item() == 56 and not result.requires_grad

    @pytest.mark.parametrize("inner", DERIVATIVES)
    @pytest.mark.parametrize("outer", DERIVATIVES)
    def test_levels_are_not_confused(self, torch, outer, inner):
        def f(x):  # x * d/dy (x * y * y) at y = x, which is 2 x**3
            return x * derivative(torch, inner, lambda y: x * y * y)(x)

        def g(x):  # x * d/dy (x + y), which is x
            return x * derivative(torch, inner, lambda y: x + y)(x)

        assert derivative(torch, outer, f)(torch.tensor(2.0)).item() == 24
        assert derivative(torch, outer, g)(torch.tensor(2.0)).item() == 1

    @pytest.mark.parametrize("name", DERIVATIVES)
    def test_a_result_is_tracked_only_by_what_is_tracked_outside(self, torch, name):
        x, w = torch.tensor(2.0), torch.tensor(3.0, requires_grad=True)
        assert not derivative(torch, name, lambda a: a**3)(x).requires_grad
        assert not derivative(torch, name, lambda a: a**3 + w)(x).requires_grad
        assert not derivative(torch, name, lambda a: a + a)(w).requires_grad
        with torch.no_grad():
            assert not derivative(torch, name, lambda a: a**3 * w)(w).requires_grad
        derivative(torch, name, lambda a: a**3 * w)(x).backward()
        assert w.grad.item() == 12
        assert torch.autograd.grad(derivative(torch, name, lambda a: a**3)(w), w)[0].item() == 18
        assert not x.requires_grad and x.grad is None

    def test_a_tangent_is_tracked_apart_from_its_primal(self, torch):
        x, v = torch.tensor(2.0), torch.tensor(1.0, requires_grad=True)
        slope, curvature = torch.func.jvp(torch.func.grad(lambda a: a**3), (x,), (v,))
        assert not slope.requires_grad
        assert torch.autograd.grad(curvature, v)[0].item() == 12

    def test_grad_inside_a_dual_level(self, torch):
        forward_ad = torch.autograd.forward_ad
        with forward_ad.dual_level():
            x = forward_ad.make_dual(torch.tensor(2.0), torch.tensor(10.0))
            slope = torch.func.grad(lambda a: a**3)(x)
            assert forward_ad.unpack_dual(slope).tangent.item() == 120

    def test_under_no_grad(self, torch):
        with torch.no_grad():
            for outer, inner in itertools.product(DERIVATIVES, repeat=2):
                f = derivative(torch, outer, derivative(torch, inner, lambda a: a**3))
                assert f(torch.tensor(2.0)).item() == 12

    @pytest.mark.parametrize("name", DERIVATIVES)
    def test_with_vmap_on_either_side(self, torch, name):
        vmap, xs = torch.func.vmap, torch.tensor([1.0, 2.0])
        assert vmap(derivative(torch, name, lambda a: a**3))(xs).tolist() == [3, 12]
        total = derivative(torch, name, lambda a: vmap(lambda x: (a * x) ** 2)(xs).sum())
        assert total(torch.tensor(3.0)).item() == 30


class TestArguments(LikePyTorch):
    def test_grad_of_containers(self, torch):
        def f(scale, tree, pair, *, shift):
            return scale * (tree["w"][0] * pair.second).sum() + shift, {"half": pair.first / 2}

        x = vector(torch, 1, 2)
        args = (3, {"w": [x], "unused": x}, Pair(x, x * 10))
        transform = torch.func.grad_and_value(f, argnums=(-1, 1), has_aux=True)
        (pair, tree), (value, aux) = transform(*args, shift=1)
        assert pair.first.tolist() == [0, 0] and pair.second.tolist() == [3, 6]
        assert lists(tree) == {"w": [[30, 60]], "unused": [0, 0]}
        assert value.item() == 151 and lists(aux) == {"half": [0.5, 1]}
        assert not value.requires_grad and not aux["half"].requires_grad
        assert lists(torch.func.grad(f, 1, True)(*args, shift=1)) == (lists(tree), lists(aux))

    @pytest.mark.parametrize("name", ["jacrev", "jacfwd"])
    def test_jacobian_of_containers(self, torch, name):
        def f(a, b):
            return {"product": a * b[0], "sum": a.sum()}, a + 1

        transform = getattr(torch.func, name)(f, argnums=(0, 1), has_aux=True)
        blocks, aux = transform(vector(torch, 1, 2), [vector(torch, 3)])
        assert lists(blocks) == {
            "product": ([[3, 0], [0, 3]], [[[1], [2]]]),
            "sum": ([1, 1], [[0]]),
        }
        assert aux.tolist() == [2, 3]

    @pytest.mark.parametrize("name", ["jacrev", "jacfwd"])
    def test_jacobian_shapes(self, torch, name):
        jacobian = getattr(torch.func, name)
        J = jacobian(lambda m: m.t())(torch.ones(2, 3))
        assert J.shape == (3, 2, 2, 3) and J[2, 1, 1, 2] == 1 and J.sum() == 6
        assert jacobian(lambda a: a * 2)(torch.ones(0)).shape == (0, 0)

    def test_hessian_of_two_arguments(self, torch):
        hessian = torch.func.hessian(lambda a, b: (a**3 * b).sum(), argnums=(0, 1))
        blocks = hessian(vector(torch, 1, 2), vector(torch, 3))
        assert lists(blocks) == (([[18, 0], [0, 36]], [[3], [12]]), ([[3, 12]], [[0]]))

    def test_a_pullback_can_be_used_again(self, torch):
        x, w = vector(torch, 1, 2), leaf(torch, 3)
        y, pullback, aux = torch.func.vjp(lambda a, b: ([a * b * w], a), x, x, has_aux=True)
        assert lists((y, aux)) == ([[3, 12]], [1, 2])
        assert pullback([x])[0].requires_grad
        assert not pullback([x], create_graph=False)[0].requires_grad
        assert lists(pullback([x], retain_graph=False, create_graph=False)) == ([3, 12], [3, 12])
        with pytest.raises(RuntimeError):
            pullback([x])

    def test_jvp_of_an_independent_output(self, torch):
        x = vector(torch, 1, 2)
        result = torch.func.jvp(lambda a: ((a * a, x), a), (x,), (x,), has_aux=True)
        assert lists(result) == (([1, 4], [1, 2]), ([2, 8], [0, 0]), [1, 2])

    @pytest.mark.parametrize(
        ("error", "call"),
        [
            (RuntimeError, lambda F, x: F.grad(abs)(x)),
            (RuntimeError, lambda F, x: F.grad(abs)(x[:1])),
            (RuntimeError, lambda F, x: F.grad(lambda a: 1.0)(x)),
            (RuntimeError, lambda F, x: F.grad(lambda a: (a.sum(), a))(x)),
            (RuntimeError, lambda F, x: F.grad(sum, has_aux=True)(x)),
            (RuntimeError, lambda F, x: F.grad(sum)(x.long())),
            (ValueError, lambda F, x: F.grad(abs)(1.0)),
            (RuntimeError, lambda F, x: F.grad(sum, 1)(x)),
            (RuntimeError, lambda F, x: F.grad(sum, (0, 0))(x)),
            (RuntimeError, lambda F, x: F.grad(sum, ())(x)),
            (RuntimeError, lambda F, x: F.grad(lambda a: a.mul_(2).sum())(x)),
            (RuntimeError, lambda F, x: F.grad(lambda a: a.mul_(2).sum())(x.requires_grad_() * 1)),
            (RuntimeError, lambda F, x: F.vjp(lambda a: a.argmax(), x)),
            (RuntimeError, lambda F, x: F.vjp(lambda a: (a, a), x)[1]([x, x])),
            (RuntimeError, lambda F, x: F.vjp(abs, x)[1](x[:1])),
            (RuntimeError, lambda F, x: F.jvp(abs, x, x)),
            (ValueError, lambda F, x: F.jvp(abs, (x.long(),), (x,))),
            (ValueError, lambda F, x: F.jacfwd(abs)(x.long())),
            (RuntimeError, lambda F, x: F.jvp(abs, (x,), (x[:1],))),
            (RuntimeError, lambda F, x: F.jvp(abs, (1.0,), (1.0,))),
            (RuntimeError, lambda F, x: F.jvp(lambda a: x, (x,), (x,), strict=True)),
            (ValueError, lambda F, x: F.vmap(abs, 1)(x)),
            (ValueError, lambda F, x: F.vmap(abs, (None,))(x)),
            (ValueError, lambda F, x: F.vmap(abs, (0, 0))(x)),
            (ValueError, lambda F, x: F.vmap(abs, (0, None))(x)),
            (ValueError, lambda F, x: F.vmap(pow)(x, 3)),
            (ValueError, lambda F, x: F.vmap(pow)(x, x[:1])),
            (ValueError, lambda F, x: F.vmap(lambda a: 3)(x)),
            (ValueError, lambda F, x: F.vmap(abs, out_dims=None)(x)),
            (ValueError, lambda F, x: F.vmap(lambda a: (a, a), out_dims=(0,))(x)),
            (IndexError, lambda F, x: F.vmap(abs, out_dims=1)(x)),
            (ValueError, lambda F, x: F.vmap(abs, chunk_size=0)(x)),
            (RuntimeError, lambda F, x: F.vmap(abs, randomness="some")(x)),
            (RuntimeError, lambda F, x: F.vmap(lambda a, b: b.add_(a), (0, None))(x, x.clone())),
        ],
    )
    def test_refusals(self, torch, error, call):
        with pytest.raises(error):
            call(torch.func, vector(torch, 1, 2))


class TestVmap(LikePyTorch):
    def test_dims(self, torch):
        def f(tree, scale, *, shift):
            return {"sum": tree["a"] + tree["b"][0] * scale + shift, "same": tree["c"]}

        m = torch.arange(6.0).view(2, 3)
        mapped = torch.func.vmap(f, ({"a": -1, "b": 0, "c": None}, None), {"sum": 1, "same": None})
        result = mapped({"a": m, "b": [m.t()], "c": m}, 10, shift=1)
        assert result["sum"].equal(m * 11 + 1) and result["same"].equal(m)

    def test_nested(self, torch):
        vmap, x = torch.func.vmap, torch.tensor([1, 2])
        table = vmap(vmap(torch.mul, (None, 0)), (0, None), chunk_size=1)(x, x + 2)
        assert table.tolist() == [[3, 4], [6, 8]]

    def test_an_empty_batch(self, torch):
        assert torch.func.vmap(lambda a: a.outer(a), out_dims=1)(torch.ones(0, 3)).shape == (
            3,
            0,
            3,
        )

    def test_a_write_to_a_slice_reaches_the_batch(self, torch):
        x = torch.ones(2, 1)
        torch.func.vmap(lambda a: a.mul_(2))(x)
        assert x.tolist() == [[2], [2]]

    def test_randomness(self, torch):
        noise, x = lambda a: a * torch.rand(()), torch.ones(2)
        for transform in (torch.func.vmap, torch.func.jacfwd):
            with pytest.raises(RuntimeError, match="randomness"):
                transform(noise)(x)
        torch.manual_seed(0)
        first, second, third = torch.rand(3).tolist()
        torch.manual_seed(0)
        assert torch.func.vmap(noise, randomness="same")(x).tolist() == [first, first]
        assert torch.func.vmap(noise, randomness="different")(x).tolist() == [second, third]


class TestFunctionalCall(LikePyTorch):
    @pytest.fixture
    def tied(self, torch):
        model = torch.nn.Sequential(*(torch.nn.Linear(1, 1, bias=False) for _ in range(2)))
        model[1].weight = model[0].weight = torch.nn.Parameter(torch.tensor([[2.0]]))
        return model

    def test_per_sample_gradients(self, torch):
        model = torch.nn.Linear(2, 1)
        before = dict(model.named_parameters())
        weights = {"weight": torch.tensor([[1.0, 2.0]]), "bias": torch.tensor([0.0])}

        def loss(weights, x):
            return torch.func.functional_call(model, weights, (x,)).square().sum()

        grads = torch.func.vmap(torch.func.grad(loss), (None, 0))(weights, torch.eye(2))
        assert lists(grads) == {"weight": [[[2, 0]], [[0, 4]]], "bias": [[2], [4]]}
        assert all(p is before[name] and p.grad is None for name, p in model.named_parameters())

    def test_tied_weights(self, torch, tied):
        call, x, three = torch.func.functional_call, torch.ones(1), torch.tensor([[3.0]])
        assert call(tied, {"0.weight": three}, x, strict=True).item() == 9
        assert call(tied, {"0.weight": three}, x, tie_weights=False).item() == 6
        with pytest.raises(ValueError):
            call(tied, {"0.weight": three, "1.weight": three * 2}, x)
        assert tied(x).item() == 4

    def test_buffers_and_keywords(self, torch):
        class Scale(torch.nn.Module):
            def forward(self, *, x):
                return x * self.gain

        model = Scale()
        model.register_buffer("gain", torch.ones(1))
        dicts = ({}, {"gain": torch.tensor([5.0])})
        assert torch.func.functional_call(model, dicts, kwargs={"x": 2}).item() == 10

    def test_strict_does_not_count_a_parameter_that_is_none(self, torch):
        layer, x = torch.nn.Linear(1, 1, bias=False), torch.ones(1)
        given = {"weight": torch.ones(1, 1), "bias": x}
        assert torch.func.functional_call(layer, given, x).item() == 2
        with pytest.raises(RuntimeError):
            torch.func.functional_call(layer, given, x, strict=True)

    def test_a_plain_attribute_is_replaced_too(self, torch):
        class Scale(torch.nn.Module):
            def forward(self, x):
                return x * self.gain

        model = Scale()
        model.gain = torch.ones(1)
        assert torch.func.functional_call(model, {"gain": torch.tensor([5.0])}, 2).item() == 10
        assert model.gain.item() == 1

    def test_refusals_leave_the_module_as_it_was(self, torch, tied):
        call, x, three = torch.func.functional_call, torch.ones(1), torch.tensor([[3.0]])
        for error, arguments, options in [
            (RuntimeError, ({"0.weight": three}, torch.ones(5)), {}),
            (RuntimeError, ({}, x), {"strict": True}),
            (RuntimeError, ({"0.weight": three, "typo": x}, x), {"strict": True}),
            (ValueError, ([{"0.weight": three}] * 2, x), {}),
            (ValueError, (tied.named_parameters(), x), {}),
            (TypeError, ({"0.weight": 3}, x), {}),
            (AttributeError, ({"7.weight": three}, x), {}),
        ]:
            with pytest.raises(error):
                call(tied, *arguments, **options)
            assert tied(x).item() == 4


def test_a_loop_refuses_a_write_that_would_be_repeated():
    with pytest.raises(RuntimeError, match="wrote to an argument"):
        minigrad.func.jacfwd(lambda a: a.mul_(2))(minigrad.ones(2))


@pytest.mark.parametrize("name", DERIVATIVES)
def test_a_transform_leaves_no_graph_behind(name):
    buffers = []

    def f(x):
        y = x.exp()
        buffers.append(weakref.ref(y._array))
        return y.sin()

    gc.disable()
    try:
        result = derivative(minigrad, name, f)(minigrad.tensor(0.0))
        assert result.item() == pytest.approx(0.5403023) and buffers[0]() is None
    finally:
        gc.enable()


def test_left_out_names_say_so():
    with pytest.raises(AttributeError, match="leaves it out"):
        minigrad.func.linearize


def test_results_stay_on_the_device(device):
    x = minigrad.tensor([[1.0, 2.0]], device=device)
    H = minigrad.func.vmap(minigrad.func.hessian(lambda x: x.prod()))(x)
    assert H.tolist() == [[[0, 1], [1, 0]]] and H.device == x.device


def test_an_ensemble_runs_as_one_stack(torch=minigrad):
    nn, x = torch.nn, torch.arange(6.0).view(3, 2)
    models = [nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2)).eval() for _ in range(3)]
    state = torch.func.stack_module_state(models)
    outputs = torch.vmap(lambda *own: torch.func.functional_call(models[0], own, x))(*state)
    assert torch.equal(outputs, torch.stack([model(x) for model in models]))
    outputs.sum().backward()
    assert state[0]["0.weight"].grad.shape == (3, 2, 2) and models[0][0].weight.grad is None
    with pytest.raises(RuntimeError, match="all in eval mode"):
        torch.func.stack_module_state([models[0].train(), models[1]])


@pytest.mark.parametrize("layer", [lambda x, w, b: x @ w.T + b, minigrad.nn.functional.linear])
@pytest.mark.parametrize("seed", range(3))
def test_jacobians_by_slice_are_close_to_those_of_the_whole_batch(seed, layer, torch=minigrad):
    torch.manual_seed(seed)
    weight, bias, x = torch.randn(33, 31), torch.randn(33), torch.randn(64, 31)
    jacrev, vmap = torch.func.jacrev, torch.func.vmap
    by_slice = vmap(jacrev(lambda x: layer(x, weight, bias).tanh()))(x)
    whole = jacrev(lambda x: layer(x, weight, bias).tanh().sum(0))(x).movedim(1, 0)
    assert torch.allclose(by_slice, whole)


class Counting(minigrad.nn.Module):
    calls = 0

    def forward(self, x):
        self.calls += 1
        return x * self.calls


def test_vmap_refuses_a_side_effect_that_a_loop_would_repeat(device):
    x, total, seen = minigrad.ones(3, 2, device=device), minigrad.zeros((), device=device), []
    own = np.random.default_rng(0)
    for func in [
        lambda row: row + total.add_(1),
        lambda row: seen.append(1) or row,
        lambda row: row + random.random(),
        lambda row: row + np.random.rand(),
        lambda row: row + own.random(),
        minigrad.nn.Sequential(Counting()),
        minigrad.func.grad(functools.partial(lambda row: seen.append(1) or row.sum())),
    ]:
        with pytest.raises(RuntimeError, match="loops"):
            minigrad.vmap(func)(x)


def test_vmap_refuses_a_training_batch_norm_and_leaves_its_statistics(device):
    norm, x = minigrad.nn.BatchNorm1d(1).to(device), minigrad.rand(2, 2, 1, device=device)
    statistics = norm.running_mean, norm.running_var
    for func in (
        norm,
        lambda rows: minigrad.nn.functional.batch_norm(rows, *statistics, training=True),
    ):
        with pytest.raises(RuntimeError, match="eval"):
            minigrad.vmap(func)(x)
        assert [part.item() for part in statistics] == [0, 1]
    assert minigrad.vmap(norm.eval())(x).shape == x.shape


def test_vmap_allows_a_cache_and_writes_to_its_own_slices():
    cache, x = {}, minigrad.zeros(3, 2)
    minigrad.vmap(lambda row: row.add_(cache.setdefault("step", minigrad.ones(2))))(x)
    assert x.tolist() == [[1, 1]] * 3


def test_vmap_treats_a_generator_of_your_own_as_it_does_the_default():
    g = minigrad.Generator().manual_seed(0)
    noisy, x = lambda row: row + minigrad.rand((), generator=g), minigrad.zeros(3)
    assert len(set(minigrad.vmap(noisy, randomness="same")(x).tolist())) == 1
    assert len(set(minigrad.vmap(noisy, randomness="different")(x).tolist())) == 3
    with pytest.raises(RuntimeError, match="randomness="):
        minigrad.vmap(noisy)(x)


def test_a_pullback_made_under_no_grad_has_its_primals_history():
    x = minigrad.ones(1, requires_grad=True)
    with minigrad.no_grad():
        y, pullback = minigrad.func.vjp(lambda a: a * a, x)
    pullback(minigrad.ones(1))[0].sum().backward()
    assert not y.requires_grad and x.grad.item() == 2


def test_vmap_refuses_a_function_with_a_rule_of_its_own():
    class Ruled(minigrad.autograd.Function):
        forward = staticmethod(lambda x: 2 * x)
        setup_context = staticmethod(lambda ctx, inputs, output: None)
        vmap = staticmethod(lambda info, dims, x: (3 * x, dims[0]))

    with pytest.raises(NotImplementedError, match="Ruled has a vmap rule"):
        minigrad.vmap(Ruled.apply)(minigrad.ones(2))
    assert Ruled.apply(minigrad.ones(1)).item() == 2


@pytest.mark.parametrize("name", ["grad", "jacrev", "jacfwd", "hessian"])
def test_a_transform_differentiates_inside_inference_mode(name):
    derivative = getattr(minigrad.func, name)(lambda x: (x**3).sum())
    with minigrad.inference_mode():
        inside = minigrad.vmap(derivative)(minigrad.tensor([[1.0, 2.0]]))
    assert inside[0].tolist() == derivative(minigrad.tensor([1.0, 2.0])).tolist()
