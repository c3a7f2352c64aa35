import pytest

import minigrad
from tests.autograd.shared import LikePyTorch, cube, leaf, vector


class TestSavedTensors(LikePyTorch):
    def test_saved_attributes(self, torch):
        a, b = leaf(torch, 2), leaf(torch, 3)
        product, power = a * b, a.exp()
        assert product.grad_fn._saved_self is a and product.grad_fn._saved_other is b
        saved = power.grad_fn._saved_result
        assert saved is not power and saved.data_ptr() == power.data_ptr()
        assert saved.grad_fn is power.grad_fn
        assert not hasattr(power.grad_fn, "_saved_self")

    def test_only_what_is_needed_is_saved(self, torch):
        y = leaf(torch, 2) * vector(torch, 3)
        assert y.grad_fn._saved_self is None and y.grad_fn._saved_other.item() == 3

    def test_reading_a_freed_or_overwritten_tensor_raises(self, torch):
        freed, overwritten = leaf(torch, 2).exp(), leaf(torch, 2).exp()
        freed.backward()
        overwritten.detach().zero_()
        for y in (freed, overwritten):
            with pytest.raises(RuntimeError):
                y.grad_fn._saved_result

    def test_hooks_pack_once_and_unpack_on_each_use(self, torch):
        log = []

        def pack(tensor):
            log.append("pack")
            return tensor.tolist()

        def unpack(values):
            log.append("unpack")
            return vector(torch, *values)

        x = leaf(torch, 2)
        with torch.autograd.graph.saved_tensors_hooks(pack, unpack):
            y = x.square()
        y = y.sin() * 0 + y
        assert log == ["pack"]
        y.backward(retain_graph=True)
        y.backward()
        assert log == ["pack", "unpack", "unpack"] and x.grad.item() == 8

    def test_backward_uses_what_unpack_returns(self, torch):
        x = leaf(torch, 2)
        with torch.autograd.graph.saved_tensors_hooks(lambda t: None, lambda _: vector(torch, 5)):
            y = cube(torch)(x)
        assert torch.autograd.grad(y, x)[0].item() == 75

    def test_the_innermost_hooks_win(self, torch):
        outer, inner = [], []
        hooks = torch.autograd.graph.saved_tensors_hooks
        x = leaf(torch, 2)
        with hooks(outer.append, print):
            with hooks(inner.append, print):
                x.sin()
            x.cos()
            x.cos()
        assert (len(outer), len(inner)) == (2, 1)

    def test_an_unpacked_tensor_regains_its_history(self, torch):
        x = leaf(torch, 0)
        with torch.autograd.graph.saved_tensors_hooks(lambda t: t.detach().clone(), lambda t: t):
            y = (x * 3).exp() + x**2
        (slope,) = torch.autograd.grad(y, x, create_graph=True)
        assert torch.autograd.grad(slope, x)[0].item() == 11

    def test_a_copying_hook_makes_a_write_harmless(self, torch):
        x = leaf(torch, 2)
        h = x * 1
        with torch.autograd.graph.saved_tensors_hooks(lambda t: t.detach().clone(), lambda t: t):
            y = h**2
        h.zero_()
        assert torch.autograd.grad(y, x)[0].item() == 4

    def test_unpack_must_return_a_tensor(self, torch):
        with torch.autograd.graph.saved_tensors_hooks(lambda t: 1, lambda t: t):
            y = leaf(torch, 2).sin()
        with pytest.raises(TypeError):
            y.backward()


def test_save_on_cpu(device):
    x = minigrad.tensor([2.0], device=device, requires_grad=True)
    with minigrad.autograd.graph.save_on_cpu():
        y = x * x
    assert y.grad_fn._saved_self.device == x.device
    y.backward()
    assert x.grad.item() == 4 and x.grad.device == x.device


def test_asking_for_pinned_memory_changes_nothing(device):
    x = minigrad.tensor([3.0], device=device, requires_grad=True)
    with minigrad.autograd.graph.save_on_cpu(pin_memory=True):
        y = x * x
    y.backward()
    assert x.grad.tolist() == [6]
