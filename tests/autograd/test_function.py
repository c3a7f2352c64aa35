import gc
import weakref

import pytest

import minigrad
from tests.autograd.shared import LikePyTorch, cube, function, leaf, vector


class TestFunction(LikePyTorch):
    def test_ctx_first(self, torch):
        x = leaf(torch, 1, 2)
        y = cube(torch)(x)
        assert repr(y) == "tensor([1., 8.], dtype=torch.float64, grad_fn=<CubeBackward>)"
        assert y.grad_fn.saved_tensors[0] is x
        assert y.grad_fn.next_functions[0][0].variable is x
        y.backward(vector(torch, 1, 10))
        assert x.grad.tolist() == [3, 120]

    def test_setup_context_sees_inputs_defaults_and_output(self, torch):
        def setup_context(ctx, inputs, output):
            ctx.scale = inputs[1]
            ctx.save_for_backward(output)

        Exp = function(
            torch,
            forward=lambda x, scale=2: (x * scale).exp(),
            setup_context=setup_context,
            backward=lambda ctx, g: (g * ctx.saved_tensors[0] * ctx.scale, None),
        )
        x = leaf(torch, 0)
        assert torch.autograd.grad(Exp.apply(x, 5), x)[0].item() == 5
        assert torch.autograd.grad(Exp.apply(x), x)[0].item() == 2
        assert torch.autograd.grad(Exp.apply(x, scale=3), x)[0].item() == 3
        assert torch.autograd.gradgradcheck(Exp.apply, (x, 3))
        assert torch.func.grad(lambda x: Exp.apply(x, 3).sum())(x.detach()).item() == 3

    def test_a_keyword_needs_a_position(self, torch):
        Scale = function(torch, forward=lambda ctx, x, shift=0, scale=1: x * scale + shift)
        assert Scale.apply(vector(torch, 1), shift=leaf(torch, 2)).requires_grad
        with pytest.raises(TypeError):
            Scale.apply(vector(torch, 1), scale=leaf(torch, 2))
        Scale = function(torch, forward=lambda ctx, x, *, scale: x * scale)
        with pytest.raises(TypeError):
            Scale.apply(vector(torch, 1), scale=leaf(torch, 2))

    def test_several_outputs(self, torch):
        seen = []

        def backward(ctx, *grads):
            seen.extend(None if g is None else g.tolist() for g in grads)
            return grads[0] * 2 + grads[2] * 3

        Many = function(
            torch, forward=lambda ctx, x: (x * 2, "word", x * 3, x.argmax()), backward=backward
        )
        x = leaf(torch, 1, 2)
        double, word, triple, index = Many.apply(x)
        assert word == "word" and not index.requires_grad and double.grad_fn is triple.grad_fn
        triple.sum().backward()
        assert seen == [[0, 0], None, [1, 1], 0] and x.grad.tolist() == [3, 3]

    def test_mark_non_differentiable(self, torch):
        def forward(ctx, x):
            sign = x.sign()
            ctx.mark_non_differentiable(sign)
            return x.abs(), sign

        Polar = function(torch, forward=forward, backward=lambda ctx, g, zeros: g + zeros)
        x = leaf(torch, -2)
        size, sign = Polar.apply(x)
        assert size.requires_grad and not sign.requires_grad
        assert torch.autograd.grad(size, x)[0].item() == 1

    def test_marking_a_list_is_refused(self, torch):
        Listed = function(torch, forward=lambda ctx, x: ctx.mark_non_differentiable([x]) or x)
        with pytest.raises(RuntimeError, match="mark_non_differentiable"):
            Listed.apply(leaf(torch, 1))

    def test_a_dirty_input_without_a_derivative_comes_back_detached(self, torch):
        def forward(ctx, x, differentiable):
            ctx.mark_dirty(x)
            if not differentiable:
                ctx.mark_non_differentiable(x)
            return x.mul_(2)

        Double, h = function(torch, forward=forward), leaf(torch, 1) * 1
        assert not Double.apply(h, False).requires_grad
        with torch.no_grad():
            assert not Double.apply(h, True).requires_grad
        assert h.item() == 4 and h.requires_grad

    def test_needs_input_grad(self, torch):
        seen = []

        def forward(ctx, a, b, c):
            seen.append(ctx.needs_input_grad)
            return a + b

        Add = function(torch, forward=forward)
        assert Add.apply(vector(torch, 1), leaf(torch, 1), 3).requires_grad
        assert not Add.apply(vector(torch, 1), vector(torch, 1), 3).requires_grad
        with torch.no_grad():
            assert not Add.apply(leaf(torch, 1), leaf(torch, 1), 3).requires_grad
        assert seen[:2] == [(False, True, False), (False, False, False)]

    @pytest.mark.parametrize("create_graph", [False, True])
    def test_grad_mode_inside(self, torch, create_graph):
        seen = []

        def note(ctx, x):
            seen.append(torch.is_grad_enabled())
            return x * 1

        x = leaf(torch, 1)
        y = function(torch, forward=note, backward=note).apply(x)
        torch.autograd.grad(y, x, create_graph=create_graph)
        assert seen == [False, create_graph]

    def test_grad_mode_survives_an_error(self, torch):
        with pytest.raises(ZeroDivisionError):
            function(torch, forward=lambda ctx, x: 1 / 0).apply(leaf(torch, 1))
        assert torch.is_grad_enabled()

    def test_mark_dirty_through_a_view(self, torch):
        def forward(ctx, x):
            ctx.mark_dirty(x)
            return x.mul_(5)

        Scale = function(torch, forward=forward, backward=lambda ctx, g: g * 5)
        x = leaf(torch, 1, 2, 3)
        h = x * 1
        view = h[1:]
        assert Scale.apply(view) is view
        assert type(h.grad_fn).__name__ == "CopySlices"
        h.sum().backward()
        assert h.tolist() == [1, 10, 15] and x.grad.tolist() == [1, 5, 5]

    def test_a_dirty_tensor_loses_its_grad(self, torch):
        def forward(ctx, x):
            ctx.mark_dirty(x)
            return x.mul_(2)

        h = leaf(torch, 1) * 1
        h.retain_grad()
        h.sum().backward()
        assert h.mul_(2).grad is not None
        assert function(torch, forward=forward).apply(h).grad is None

    def test_mark_dirty_bumps_the_version(self, torch):
        def forward(ctx, x):
            ctx.mark_dirty(x)
            x.detach().numpy()[:] = 0
            return x

        h = leaf(torch, 1) * 1
        y = h.sin()
        function(torch, forward=forward).apply(h)
        with pytest.raises(RuntimeError, match="inplace|in-place"):
            y.backward()

    def test_a_dirty_input_must_be_returned(self, torch):
        Lost = function(torch, forward=lambda ctx, x: ctx.mark_dirty(x) or x.mul_(2) + 1)
        with pytest.raises(RuntimeError):
            Lost.apply(leaf(torch, 1) * 1)

    def test_saved_tensors_are_checked_and_freed(self, torch):
        h = leaf(torch, 2) * 1
        y = cube(torch)(h)
        h.add_(1)
        with pytest.raises(RuntimeError, match="inplace|in-place"):
            y.backward()
        y = cube(torch)(leaf(torch, 2))
        y.backward()
        with pytest.raises(RuntimeError, match="second time"):
            y.backward()

    def test_only_tensors_and_none_can_be_saved(self, torch):
        Save = function(torch, forward=lambda ctx, x, extra: ctx.save_for_backward(extra) or x * 1)
        y = Save.apply(leaf(torch, 1), None)
        assert y.grad_fn.saved_tensors == (None,)
        with pytest.raises(TypeError):
            Save.apply(leaf(torch, 1), 3)

    def test_a_saved_output_makes_no_cycle(self, torch):
        def forward(ctx, x):
            ctx.save_for_backward(result := x.exp())
            return result

        Exp = function(torch, forward=forward)
        gc.disable()
        try:
            output = weakref.ref(Exp.apply(leaf(torch, 1)))
            assert output() is None
        finally:
            gc.enable()

    def test_a_gradient_is_summed_and_cast_to_fit(self, torch):
        Spread = function(
            torch, forward=lambda ctx, x: x.float().repeat(3, 1), backward=lambda ctx, g: g
        )
        x = leaf(torch, 1, 2)
        Spread.apply(x).sum().backward()
        assert x.grad.tolist() == [3, 3] and x.grad.dtype == torch.float64

    def test_returning_none_leaves_grad_alone(self, torch):
        x = leaf(torch, 1)
        cube(torch, backward=lambda x, g: None)(x * 2).backward()
        assert x.grad is None

    def test_double_backward(self, torch):
        x = leaf(torch, 2)
        (slope,) = torch.autograd.grad(cube(torch)(x), x, create_graph=True)
        assert torch.autograd.grad(slope, x)[0].item() == 12

    def test_once_differentiable(self, torch):
        backward = torch.autograd.function.once_differentiable(lambda ctx, g: g * 2)
        Double = function(torch, forward=lambda ctx, x: x * 2, backward=backward)
        x = leaf(torch, 3)
        (slope,) = torch.autograd.grad(Double.apply(x) ** 2, x, create_graph=True)
        assert slope.item() == 24
        with pytest.raises(RuntimeError, match="once_differentiable"):
            slope.backward()

    def test_a_missing_backward(self, torch):
        with pytest.raises(NotImplementedError):
            function(torch, forward=lambda ctx, x: x * 2).apply(leaf(torch, 1)).backward()

    def test_backward_may_run_backward(self, torch):
        def backward(x, g):
            with torch.enable_grad():
                x = x.detach().requires_grad_()
                (x**3).backward(g)
            return x.grad

        x = leaf(torch, 2)
        (cube(torch, backward)(x) * 2).backward()
        assert x.grad.item() == 24

    def test_jvp_replaces_the_tangents_of_forward(self, torch):
        forward_ad = torch.autograd.forward_ad
        with forward_ad.dual_level():
            x = forward_ad.make_dual(vector(torch, 2), vector(torch, 1))
            y = cube(torch, jvp=lambda x, t: t * 100)(x)
            assert forward_ad.unpack_dual(y).tangent.item() == 100

    def test_jvp_gets_zeros_for_a_tensor_and_none_for_a_number(self, torch):
        seen = []

        def jvp(ctx, a, b, c):
            seen.extend([a.tolist(), b.tolist(), c])
            return a + b, a - b

        Both = function(torch, forward=lambda ctx, a, b, c: (a + b, a - b), jvp=jvp)
        forward_ad = torch.autograd.forward_ad
        with forward_ad.dual_level():
            b = forward_ad.make_dual(vector(torch, 2), vector(torch, 7))
            results = Both.apply(vector(torch, 1), b, 3)
            assert [forward_ad.unpack_dual(y).tangent.item() for y in results] == [7, -7]
        assert seen == [[0], [7], None]

    def test_jvp_gets_none_for_an_index(self, torch):
        seen = []
        Pick = function(
            torch, forward=lambda ctx, x, i: x[i], jvp=lambda ctx, t, i: seen.append(i) or t[:1]
        )
        forward_ad = torch.autograd.forward_ad
        with forward_ad.dual_level():
            x = forward_ad.make_dual(vector(torch, 2, 3), vector(torch, 1, 1))
            Pick.apply(x, torch.tensor([0]))
        assert seen == [None]

    def test_a_rule_must_return_tensors(self, torch):
        f = cube(torch, backward=lambda x, g: 12.0, jvp=lambda x, t: 12.0)
        with pytest.raises(RuntimeError):
            f(leaf(torch, 2)).backward()
        forward_ad = torch.autograd.forward_ad
        with forward_ad.dual_level(), pytest.raises(RuntimeError):
            f(forward_ad.make_dual(vector(torch, 2), vector(torch, 1)))

    def test_jvp_of_a_dirty_input(self, torch):
        Scale = function(
            torch,
            forward=lambda ctx, x: ctx.mark_dirty(x) or x.mul_(5),
            jvp=lambda ctx, t: t.mul_(5),
        )
        forward_ad = torch.autograd.forward_ad
        with forward_ad.dual_level():
            x = forward_ad.make_dual(vector(torch, 2), vector(torch, 1)) * 1
            assert forward_ad.unpack_dual(Scale.apply(x)).tangent.item() == 5

    def test_forward_over_reverse(self, torch):
        forward_ad = torch.autograd.forward_ad
        with forward_ad.dual_level():
            x = forward_ad.make_dual(leaf(torch, 2), vector(torch, 10))
            (slope,) = torch.autograd.grad(cube(torch)(x), x)
            assert forward_ad.unpack_dual(slope).tangent.item() == 120


@pytest.mark.parametrize("backward", [lambda x, g: (g, g), lambda x, g: g[:1], lambda x, g: ()])
def test_a_wrong_number_or_shape_of_gradients_names_the_function(backward):
    with pytest.raises(RuntimeError, match="Cube"):
        cube(minigrad, backward)(leaf(minigrad, 1, 2)).sum().backward()
