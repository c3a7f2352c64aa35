"""The quick ways and the general ways give the same results."""

import numpy as np
import pytest

import minigrad as torch
from minigrad.core import Observer, op, watching
from tests.optable import ROWS
from tests.optable.facts import disagreements, observe


def test_the_op_table_comes_out_the_same_the_general_way(monkeypatch):
    calls = [call for row in ROWS.values() for call in list(row.calls)[::12]]
    quick = [observe(torch, call) for call in calls]
    monkeypatch.setattr(op, "ready_arrays", lambda *args: None)
    monkeypatch.setattr(op, "is_plain", lambda grad: False)
    for call, facts in zip(calls, quick, strict=True):
        assert list(disagreements(call, facts, observe(torch, call))) == []


def test_a_saved_tensor_whose_data_changed_shape_is_explained():
    w = torch.ones(3, requires_grad=True)
    y = w * w
    w.data = torch.ones(5)
    with pytest.raises(RuntimeError, match=r"\(3,\) and \(5,\) do not broadcast"):
        y.sum().backward()


# Gradients travel as bare arrays where nobody can see them. These are the places where one can.


def test_both_terms_of_a_sum_get_one_and_the_same_gradient():
    a, b = torch.ones(2, requires_grad=True), torch.ones(2, requires_grad=True)
    first, second = torch.autograd.grad(((a + b) * 2).sum(), [a, b])
    assert first is second


@pytest.mark.parametrize(
    "f",
    [
        lambda a, b: a + b,
        lambda a, b: (a + 1) + b.clone(),
        lambda a, b: a.add(b, alpha=1.0),
        lambda a, b: a - (0 - b),
        lambda a, b: a.sum() + b.sum(),
    ],
)
@pytest.mark.parametrize("shape", [(), (1,), (2, 3)])
def test_two_leaves_never_share_the_memory_of_a_grad(f, shape):
    a, b = (torch.ones(shape, requires_grad=True) for _ in range(2))
    for rounds in 1, 2:
        (f(a, b) * 3).sum().backward()
        assert a.grad.eq(3 * rounds).all() and b.grad.eq(3 * rounds).all()
    assert a.grad.data_ptr() != b.grad.data_ptr()


def test_a_grad_is_never_the_memory_of_the_gradient_that_was_given():
    x, given = torch.ones(2, requires_grad=True), torch.ones(2)
    (x + 1).clone().backward(given)
    x.grad.zero_()
    assert given.tolist() == [1, 1]


class Noisy(torch.autograd.Function):
    forward = staticmethod(lambda ctx, x: x * 1)
    backward = staticmethod(lambda ctx, grad: divide_by_zero(grad))


def divide_by_zero(value):
    np.ones(1) / 0
    return value


def packed(x):
    with torch.autograd.graph.saved_tensors_hooks(lambda t: t, divide_by_zero):
        return x.sin()


def hooked(register):
    return lambda x: (y := x * 2, register(x, y))[0]


@pytest.mark.parametrize(
    "f",
    [
        Noisy.apply,
        packed,
        hooked(lambda x, y: y.register_hook(divide_by_zero)),
        hooked(lambda x, y: y.grad_fn.register_prehook(divide_by_zero)),
        hooked(lambda x, y: y.grad_fn.register_hook(lambda *_: divide_by_zero(None))),
        hooked(lambda x, y: x.register_post_accumulate_grad_hook(lambda _: divide_by_zero(None))),
    ],
)
def test_backward_is_silent_but_the_readers_numpy_keeps_its_settings(f):
    x = torch.zeros(1, requires_grad=True)
    with np.errstate(all="raise"):
        x.sqrt().backward()
        assert x.grad.item() == float("inf")
        with pytest.raises(FloatingPointError):
            f(x).backward()
        assert set(np.geterr().values()) == {"raise"}


@pytest.mark.parametrize("options", [{}, {"nesterov": True}, {"dampening": 0.5}])
def test_a_step_with_momentum_is_the_same_while_a_tool_watches(options):
    def trained():
        w = torch.linspace(-1, 1, 5, requires_grad=True)
        optimizer = torch.optim.SGD([w], lr=0.1, momentum=0.9, **options)
        for _ in range(3):
            optimizer.zero_grad()
            (w * w).sum().backward()
            optimizer.step()
        return w.tolist(), w._version, optimizer.state[w]["momentum_buffer"].tolist()

    with watching(Observer()):
        slow = trained()
    assert trained() == slow


def test_backward_hears_of_a_write_to_the_velocity():
    w = torch.ones(2, requires_grad=True)
    optimizer = torch.optim.SGD([w], lr=0.1, momentum=0.9)
    w.sum().backward()
    optimizer.step()
    y = torch.ones(2, requires_grad=True) * optimizer.state[w]["momentum_buffer"]
    optimizer.step()
    with pytest.raises(RuntimeError, match=r"(?s)inplace operation.*optimizer\.step"):
        y.sum().backward()


def halves(x):
    return torch.stack([x, x * 2]).unbind()


ROW_LOOPS = {
    "rows": lambda x, w: sum((x[i] * w[i]).sum() for i in range(70)),
    "columns, stacked": lambda x, w: (torch.stack([x[:, i] for i in range(70)]) * w).sum(),
    "overlapping": lambda x, w: sum((x[i : i + 3] * w[i]).sum() for i in range(60)),
    "beside the whole": lambda x, w: sum((x[i] * w[i]).sum() for i in range(9)) + (x * w).sum(),
    "beside a shared term": lambda x, w: sum(x[i].sum() for i in range(9)) + ((x + w) * 2).sum(),
    "of a piece": lambda x, w: sum((y[i] * w[i]).sum() for y in halves(x) for i in range(9)),
}


@pytest.mark.parametrize("loss", ROW_LOOPS.values(), ids=ROW_LOOPS)
def test_a_loop_over_rows_adds_up_as_it_does_with_a_tensor_of_zeros_for_each(loss):
    def gradients():
        torch.manual_seed(0)
        x = torch.randn(70, 70, requires_grad=True)
        w = (torch.randn(70, 70).round() * -1).requires_grad_()  # some are -0
        loss(x * 1, w).backward()
        return x.grad.cpu().numpy().tobytes(), w.grad.cpu().numpy().tobytes()

    with watching(Observer()):
        slow = gradients()
    assert gradients() == slow


def test_a_hook_on_a_rows_node_sees_that_rows_gradient():
    x, seen = torch.ones(70, 70, requires_grad=True), []
    rows = [x[i] for i in range(9)]
    rows[6].grad_fn.register_hook(lambda inputs, outputs: seen.append(inputs[0].sum().item()))
    sum(row.sum() for row in rows).backward()
    assert (seen, x.grad.sum().item()) == ([70], 630)


def test_a_loop_over_rows_makes_only_a_few_arrays_of_the_whole_size(monkeypatch):
    x, shapes, zeros = torch.ones(100, 100, requires_grad=True, device="cpu"), [], np.zeros
    loss = sum(x[i].sum() for i in range(100))
    monkeypatch.setattr(
        np, "zeros", lambda shape, *rest: shapes.append(shape) or zeros(shape, *rest)
    )
    loss.backward()
    assert x.grad.eq(1).all() and 0 < shapes.count((100, 100)) < 8
