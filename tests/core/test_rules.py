"""Small rules of the engine, each of which one line upholds. The answers are PyTorch's."""

import weakref

import pytest

import minigrad
from tests.autograd.shared import LikePyTorch, leaf, vector


class TestMemory(LikePyTorch):
    def test_an_alias_starts_where_its_source_does(self, torch):
        tail = torch.arange(4.0)[1:]
        for alias in tail.detach(), tail.data:
            assert (alias.storage_offset(), alias[1:].tolist()) == (1, [2, 3])

    def test_a_result_lies_in_memory_as_its_first_operand_does(self, torch):
        turned, plain = torch.ones(2, 3).t(), torch.ones(3, 2)
        assert ((turned + plain).stride(), (plain + turned).stride()) == ((1, 3), (2, 1))

    def test_a_tensor_is_saved_in_the_layout_that_it_has_now(self, torch):
        x, factor = torch.ones(2, 2, requires_grad=True), torch.tensor([[1.0, 2.0], [3.0, 4.0]])
        x * factor
        (x * factor.t_()).sum().backward()
        assert x.grad.tolist() == [[1, 3], [2, 4]]

    def test_a_number_too_large_for_float16_still_counts(self, torch):
        x = torch.tensor([2.0**-10], dtype=torch.float16, requires_grad=True)
        y = x * 2.0**17
        y.backward(x.detach())
        assert (y.item(), x.grad.item()) == (128, 128)


class TestBackward(LikePyTorch):
    def test_a_leaf_gets_its_gradient_before_other_nodes_run(self, torch):
        a, b, order = leaf(torch, 1), leaf(torch, 2), []
        first_use = b * 1  # the node of `b` is now the oldest of all
        old, new = a * 2, b * 3
        for name, tensor in {"a": a, "b": b, "old": old, "new": new}.items():
            tensor.register_hook(lambda grad, name=name: order.append(name))
        (old + new).backward()
        assert order == ["new", "b", "old", "a"] and first_use.requires_grad

    def test_grad_stops_at_its_input(self, torch):
        x = leaf(torch, 0)
        middle = x.exp()
        assert torch.autograd.grad(middle * 2, middle)[0].item() == 2
        middle.backward()  # not freed, since it did not run
        assert x.grad.item() == 1

    def test_two_outputs_of_one_node_both_retain_their_gradients(self, torch):
        a, b = leaf(torch, 2, 3).unbind()
        a.retain_grad()
        b.retain_grad()
        (a * b).backward()
        assert (a.grad.item(), b.grad.item()) == (3, 2)

    def test_a_retained_gradient_is_summed_out_of_place(self, torch):
        y = leaf(torch, 1) + 1
        y.retain_grad()
        y.backward()
        first = y.grad
        y.backward()
        assert (first.item(), y.grad.item()) == (1, 2)

    def test_a_second_derivative_notices_a_write_to_a_saved_result(self, torch):
        x, weight = leaf(torch, 0), leaf(torch, 1)
        y = x.exp()
        (slope,) = torch.autograd.grad(y, x, weight, create_graph=True)
        y.detach().add_(1)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            torch.autograd.grad(slope, weight)

    def test_a_pack_hook_runs_without_grad(self, torch):
        seen = []

        def pack(tensor):
            seen.append(torch.is_grad_enabled())
            return tensor

        with torch.autograd.graph.saved_tensors_hooks(pack, lambda tensor: tensor):
            leaf(torch, 1).sin()
        assert seen == [False]

    def test_inference_mode_false_records(self, torch):
        with torch.no_grad(), torch.inference_mode(False):
            assert (leaf(torch, 1) * 2).requires_grad

    @pytest.mark.parametrize("how", ["freed", "overwritten", "freed write to a view"])
    def test_the_node_of_a_chosen_input_runs_and_so_misses_what_it_saved(self, torch, how):
        x = torch.ones(2, requires_grad=True)
        h = x.sin()
        if how == "freed write to a view":
            h[:1].add_(1)
        x.detach().mul_(2) if how == "overwritten" else h.sum().backward()
        assert torch.autograd.grad((h * 2).sum(), h)[0].tolist() == [2, 2]  # `grad` stops short
        with pytest.raises(RuntimeError):
            (h * 2).sum().backward(inputs=[h])

    def test_the_node_of_a_chosen_input_calls_its_hooks_and_its_function(self, torch):
        calls = []

        class Double(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                return x * 2

            @staticmethod
            def backward(ctx, grad):
                calls.append("backward")
                return grad * 2

        x = torch.ones(2, requires_grad=True)
        h = Double.apply(x)
        h.grad_fn.register_prehook(lambda grads: calls.append("before"))
        h.grad_fn.register_hook(lambda inputs, grads: calls.append("after"))
        torch.autograd.grad(h.sum(), h)
        assert calls == []
        h.sum().backward(inputs=[h])
        assert calls == ["before", "backward", "after"] and x.grad is None

    def test_a_copied_gradient_must_fit_a_leaf_whose_data_changed_shape(self, torch):
        x = torch.ones(3, requires_grad=True)
        loss = (x + 1).sum()
        x.data = torch.ones(5)
        with pytest.raises(RuntimeError):
            loss.backward()
        x.data = torch.ones(2, 3)
        loss.backward()
        assert x.grad.tolist() == [[1, 1, 1]] * 2

    def test_detach_in_place_stops_a_node_that_saved_the_tensor(self, torch):
        y = 3 * leaf(torch, 2)
        square = y * y
        y.detach_()
        with pytest.raises(RuntimeError, match="detached in-place"):
            square.sum().backward()

    def test_set_grad_enabled_can_be_entered_again(self, torch):
        seen, off = [], torch.set_grad_enabled(False)
        for _ in range(2):
            with off:
                with off:
                    seen.append(torch.is_grad_enabled())
                seen.append(torch.is_grad_enabled())
            seen.append(torch.is_grad_enabled())
        assert seen == [False, True, True] * 2


class TestWritesToViews(LikePyTorch):
    def test_a_view_made_under_no_grad_refuses_a_tracked_write(self, torch):
        base = leaf(torch, 1, 2) * 1
        with torch.no_grad():
            view = base[:1]
        with pytest.raises(RuntimeError, match="(made under|created in) no_grad"):
            view.mul_(2)

    def test_backward_frees_what_the_write_saved(self, torch):
        packed = weakref.WeakSet()

        def pack(tensor):
            packed.add(fetch := tensor.clone().detach)
            return fetch

        base = leaf(torch, 1, 2) * 1
        with torch.autograd.graph.saved_tensors_hooks(pack, lambda fetch: fetch()):
            base[:1].sin_()
        assert len(packed) == 1
        base.sum().backward()
        assert len(packed) == 0

    def test_retain_grad_leaves_the_old_value_at_the_write(self, torch):
        view = (leaf(torch, 1, 2) * 1)[:1]
        view.retain_grad()
        before = view + 1
        view.mul_(2)
        before.backward()
        assert view.grad is None


class TestTangents(LikePyTorch):
    def test_a_tangent_is_dropped_when_its_level_ends(self, torch):
        forward_ad = torch.autograd.forward_ad
        with forward_ad.dual_level():
            y = forward_ad.make_dual(vector(torch, 1), vector(torch, 1)) * 2
            tangent = weakref.ref(forward_ad.unpack_dual(y).tangent)
            assert tangent() is not None
        assert tangent() is None and y.item() == 2

    def test_a_tangent_has_the_dtype_of_its_result(self, torch):
        x = torch.ones(1)
        y, tangent = torch.func.jvp(lambda a: a + vector(torch, 1), (x,), (x,))
        assert y.dtype == tangent.dtype == torch.float64

    def test_the_tangent_of_a_write_can_be_differentiated(self, torch):
        x = leaf(torch, 3)
        _, slope = torch.func.jvp(lambda a: (a * 1).pow_(2), (x,), (vector(torch, 1),))
        assert (slope.item(), torch.autograd.grad(slope, x)[0].item()) == (6, 2)


def test_elements_that_share_a_cell_have_their_own_tangents():
    x, v = minigrad.ones(1).expand(2), minigrad.tensor([1.0, 10.0])  # PyTorch refuses this x
    assert minigrad.func.jvp(lambda a: a[1] * 1, (x,), (v,))[1].item() == 10
