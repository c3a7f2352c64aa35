"""The backward pass: its order, what it leaves behind, and how it ends."""

import gc
import sys
import threading
import weakref

import numpy as np
import pytest

import minigrad as torch


def leaf(*values):
    return torch.tensor(values, requires_grad=True)


@pytest.fixture
def no_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def test_a_chain_of_200_000_ops_runs_and_is_freed(no_collector):
    x = leaf(1.0)
    y = x
    for _ in range(100_000):
        y = y * 1.0 + x
    y.backward()
    assert x.grad.item() == 100_001
    bottom = weakref.ref(x)
    del x, y
    assert bottom() is None


def test_a_long_chain_of_writes_through_a_view_is_freed(no_collector):
    x = leaf(1.0, 2.0)
    y = x * 1
    for _ in range(5000):
        y[0].neg_()
    bottom = weakref.ref(x)
    del x, y
    assert bottom() is None


def self_referring(w):
    a = w * 1
    return a.add_(a.detach().clone() * w)


def saving_itself(w):
    a = w * 1
    b = a * w
    a.add_(b)  # the history of `a` has now saved `a`
    return w.exp()


def through_a_view(w):
    y = w * 1
    y[:1].tanh_()
    return y


def retaining(w):
    y = w.exp()
    y.retain_grad()
    y.register_hook(lambda grad: grad * 2)
    return torch.cat(y.split(1)[::-1]).sigmoid()


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("program", [self_referring, saving_itself, through_a_view, retaining])
def test_graphs_have_no_reference_cycles(program, backward, no_collector):
    w = leaf(0.5, 1.5)
    loss = program(w).sum()
    if backward:
        loss.backward(retain_graph=True)
    gone = weakref.ref(w)
    del w, loss
    assert gone() is None


def test_a_training_loop_leaves_nothing_behind(no_collector):
    model = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.ReLU(), torch.nn.Linear(4, 2))
    optimizer = torch.optim.Adam(model.parameters())

    def objects_after(steps):
        for _ in range(steps):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(torch.ones(1, 3)), torch.tensor([1])).backward()
            optimizer.step()
        return len(gc.get_objects())

    assert abs(objects_after(10) - objects_after(200)) < 50


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
@pytest.mark.parametrize("enabled", [True, False])
def test_an_interrupted_backward_leaves_the_grad_mode(error, enabled):
    def interrupt(grad):
        raise error

    x = leaf(1.0)
    y = x * 2
    y.register_hook(interrupt)
    with torch.set_grad_enabled(enabled):
        with pytest.raises(error):
            torch.autograd.grad(y, x, create_graph=not enabled)
        assert torch.is_grad_enabled() is enabled


def test_the_newest_ready_node_runs_first_and_a_leaf_as_soon_as_it_can():
    a, b, order = leaf(1.0), leaf(2.0), []
    old, new = a * 2, b * 3
    for name, tensor in {"a": a, "b": b, "old": old, "new": new}.items():
        tensor.register_hook(lambda grad, name=name: order.append(name))
    (old + new).backward()
    assert order == ["new", "b", "old", "a"]


def test_grad_runs_only_the_nodes_that_it_needs():
    a, b = leaf(1.0), leaf(2.0)
    side = b.exp()
    (grad,) = torch.autograd.grad(a * 3 + side, a)
    assert grad.item() == 3 and a.grad is None and b.grad is None
    side.backward()  # not freed, since it did not run
    assert b.grad == side


def test_backward_with_inputs_fills_only_those():
    a, b = leaf(1.0), leaf(2.0)
    middle = a * b
    (middle * 5).backward(inputs=[middle, b])
    assert (a.grad, b.grad.item(), middle.grad.item()) == (None, 5, 5)


def test_a_leaf_that_has_gained_history_is_an_error():
    x = leaf(1.0)
    y = x + 1
    x.requires_grad_(False).add_(leaf(2.0))
    with pytest.raises(RuntimeError, match="a leaf no more"):
        y.backward()


def test_a_leaf_that_is_frozen_after_the_forward_pass_gets_nothing():
    x = leaf(1.0)
    y = x + 1
    x.requires_grad_(False)
    y.backward()
    assert x.grad is None


def test_gradients_take_the_dtype_of_their_leaf():
    x = leaf(1.0, 2.0)
    (x * torch.ones(2, dtype=torch.float64)).sum().backward()
    assert x.grad.dtype is torch.float32


def test_create_graph_does_not_write_to_the_old_grad():
    x = leaf(3.0)
    (x * x).backward()
    first = x.grad
    with pytest.warns(UserWarning, match="create_graph"):
        (x * x).backward(create_graph=True)
    assert (first.item(), x.grad.item(), x.grad.requires_grad) == (6, 12, True)


def test_a_hook_may_not_change_the_shape():
    x = leaf(1.0, 2.0)
    x.register_hook(lambda grad: grad[:1])
    with pytest.raises(RuntimeError, match="hook"):
        x.sum().backward()


def test_threads_share_a_retained_graph_without_mixing_their_gradients():
    x = leaf(2.0)
    y = x
    for _ in range(300):
        y = y + x
    found = {}

    def run(weight):
        found[weight] = torch.autograd.grad(y, x, torch.tensor([weight]), retain_graph=True)[0]

    threads = [threading.Thread(target=run, args=(float(n),)) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert {n: grad.item() for n, grad in found.items()} == {n: 301 * n for n in range(4)}


def test_numpys_own_error_settings_are_neither_used_nor_changed():
    x, seen = leaf(0.0), []
    x.register_hook(lambda grad: seen.append(np.geterr()["divide"]))
    with np.errstate(all="raise"):
        (1 / x + x.log() + x.sqrt()).backward()
    assert seen == ["raise"]


def test_threads_that_add_to_one_grad_lose_nothing():
    w = torch.ones(200_000, requires_grad=True)  # large, so that NumPy lets other threads run

    def work():
        for _ in range(50):
            (w * 2).sum().backward()

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (w.grad == 400).all()


@pytest.mark.parametrize("create_graph", [False, True])
@pytest.mark.filterwarnings("ignore:backward")
def test_ctrl_c_at_any_call_leaves_the_grad_mode(create_graph):
    """Python delivers an interrupt as a function starts, so try each start in turn."""

    def finishes(allowed):
        calls = iter(range(allowed))

        def interrupt(frame, event, argument):
            if next(calls, None) is None:
                raise KeyboardInterrupt

        loss = torch.ones(2, requires_grad=True).sin().sum()
        with torch.set_grad_enabled(not create_graph):
            try:
                sys.settrace(interrupt)
                loss.backward(create_graph=create_graph)
                return True
            except KeyboardInterrupt:
                return False
            finally:
                sys.settrace(None)
                assert torch.is_grad_enabled() != create_graph

    assert next(allowed for allowed in range(1000) if finishes(allowed)) > 20
