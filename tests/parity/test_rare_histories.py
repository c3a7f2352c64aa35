"""What hooks and version counters show after the rarer kinds of indexing and writing."""

import pytest
import torch

import minigrad
from tests.parity.test_features_meeting import attempt

pytestmark = pytest.mark.filterwarnings("ignore")


def agrees(program):
    expected = attempt(lambda: program(torch))
    assert expected not in ("NameError", "AttributeError")  # a slip in the test
    assert attempt(lambda: program(minigrad)) == expected


def name_of(node):
    return type(node).__name__


@pytest.mark.parametrize("shape", [(2, 3), (2, 0)])
@pytest.mark.parametrize("before", ["...", ":", "0"])
def test_a_slice_of_everything_may_still_be_a_node(shape, before):
    def program(t):
        names = {"x": t.ones(shape, requires_grad=True)}
        slices = ":", "-3:", "-9:", ":3", ":9", "0:", "2:", ":-1", "::1", "::2", ":0", "0:3:1"
        return [name_of(eval(f"x[{before}, {part}]", names).grad_fn) for part in slices]

    assert program(minigrad) == program(torch)


INDICES = "... :1 0 0,0 :,0 [0] :,[0] 1:,[0] [0],[1] True m m[0] :,m[0] m[0],m[0]"
VALUES = """0.5 a.sum() a[0] a[:1] a[0,:1] a[:1,:1] a[:,:1] a[None] a[None,:1]
    a[0,0].double() a[0,:1].double() a[0,0].long() b[0,0] b[0,:1]"""


@pytest.mark.parametrize("index", INDICES.split())
def test_an_assignment_takes_and_refuses_the_same_values(index):
    def program(t, value):
        a = t.tensor([[1.0, 2.0], [3.0, 4.0]], requires_grad=True)
        b, m, sent = a * 1, t.tensor([[True, False], [True, True]]), []
        exec(f"b[{index}] = {value}", {"a": a, "b": b, "m": m})
        b.grad_fn.register_hook(lambda grads, _: sent.extend(grads))
        b.sum().backward()
        nodes = [b.grad_fn, *[node for node, _ in b.grad_fn.next_functions if node]]
        sent = [grad.tolist() for grad in sent if grad is not None]
        return b.tolist(), list(map(name_of, nodes)), sent, a.grad.tolist()

    for value in VALUES.split():
        ours, theirs = (attempt(lambda t=t, v=value: program(t, v)) for t in (minigrad, torch))
        assert ours == theirs, value


@pytest.mark.parametrize("value", [2.5, 1e30, float("nan")])
def test_one_value_under_a_mask_must_fit_the_dtype(value):
    def program(t):
        x = t.zeros(2, dtype=t.int64)
        x[t.tensor([True, False])] = t.tensor([value])
        return x.tolist()

    agrees(program)


@pytest.mark.parametrize("shape", [(), (1,), (2,), (1, 2), (1, 1, 2), (1, 1, 1)])
def test_index_put_drops_no_leading_ones(shape):
    agrees(lambda t: t.zeros(2, 2).index_put_((t.tensor([0]),), t.ones(shape)).tolist())


DIRTIED = {
    "leaf": lambda w: w,
    "view of a leaf": lambda w: w[:2],
    "piece": lambda w: (w * 1).split(1)[0],
    "view": lambda w: (w * 1)[:2],
}
RETURNED = {"itself": lambda x: x, "another": lambda x: x * 1, "both": lambda x: (x, x * 1)}


@pytest.mark.parametrize("dirtied", DIRTIED)
@pytest.mark.parametrize("returned", RETURNED)
def test_a_refused_function_has_still_written(dirtied, returned):
    def program(t):
        class Double(t.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                ctx.mark_dirty(x.mul_(2))
                return RETURNED[returned](x)

        x = DIRTIED[dirtied](t.ones(3, requires_grad=True))
        return attempt(lambda: name_of(Double.apply(x).grad_fn)), x._version

    assert program(minigrad) == program(torch)


def test_an_empty_view_of_a_written_base_has_a_constant_gradient():
    def program(t):
        base = t.ones(3, requires_grad=True) * 1
        view = base[3:]
        base.detach().sin_()
        (grad,) = t.autograd.grad((view * view).sum(), base, create_graph=True)
        return grad.tolist(), grad.requires_grad

    assert program(minigrad) == program(torch)


@pytest.mark.parametrize("write", ["sigmoid_", "exp_", "tanh_", "sin_"])
@pytest.mark.parametrize("keeps_the_view", [True, False])
def test_a_second_derivative_passes_the_hooks_of_a_written_view(write, keeps_the_view):
    def program(t):
        x = t.tensor([0.5, 1.0, 2.0], dtype=t.float64, requires_grad=True)
        base = x * 1
        view = getattr(base[:2], write)()
        node = view.grad_fn
        view.register_hook(lambda grad: grad * 10)
        if not keeps_the_view:
            del view
        (grad,) = t.autograd.grad(base.sum(), x, create_graph=True)
        return name_of(node), t.autograd.grad(grad.sum(), x)[0].tolist()

    (node, ours), (expected, theirs) = program(minigrad), program(torch)
    assert (node, ours) == (expected, pytest.approx(theirs))


WRITES = """F.elu(x,inplace=True) F.elu(x,-1.,True) F.leaky_relu(x,inplace=True)
    F.leaky_relu(x,0.,True) F.leaky_relu(x,-1.,True) F.relu6(x,True) F.silu(x,True)
    F.dropout(x,inplace=True) x.square_()
    x.clamp_min_(0) x.clamp_max_(x*0) x.lerp_(x*2,0.3) t.bmm(x.detach(),x.detach(),out=x)"""


@pytest.mark.parametrize("write", WRITES.split())
@pytest.mark.parametrize("is_view", [True, False])
@pytest.mark.parametrize("recording", [True, False])
@pytest.mark.parametrize("overwritten", [True, False])
def test_a_write_names_and_saves_in_its_own_node_alone(write, is_view, recording, overwritten):
    def program(t):
        t.manual_seed(0)
        leaf = t.tensor([[[-1.0, 2.0], [0.5, -3.0]]], requires_grad=True)
        base = leaf + 0
        x = base[...] if is_view else base
        earlier = x.grad_fn
        with t.set_grad_enabled(recording):
            eval(write, {"t": t, "F": t.nn.functional, "x": x})
        if overwritten:
            x.detach().add_(1)
        outcome = attempt(base.sum().backward) or leaf.grad.double().mul(1e4).round().tolist()
        return earlier.name(), name_of(x.grad_fn), outcome

    agrees(program)


def test_the_hooks_of_one_piece_run_together():
    def program(t):
        pieces, calls = t.ones(2, requires_grad=True).unbind(), []
        for turn, number in enumerate([1, 0, 1, 0]):
            pieces[number].register_hook(lambda _, turn=turn: calls.append(turn))
        sum(pieces).backward()
        return calls

    assert program(minigrad) == program(torch)


@pytest.mark.parametrize("name", ["var_mean", "std_mean"])
def test_the_mean_of_a_pair_is_used_up_as_its_spread_is(name):
    def program(t):
        _, mean = getattr(t, name)(t.arange(3.0, requires_grad=True))
        return [attempt(mean.backward) for _ in range(2)]

    assert program(minigrad) == program(torch)


@pytest.mark.parametrize("part", [slice(2, None), slice(0), slice(None, None, 2)])
def test_a_written_view_may_be_packed_into_memory_of_its_own(part):
    def program(t):
        x = t.arange(4.0, dtype=t.float64, requires_grad=True)
        base = x * 1
        with t.autograd.graph.saved_tensors_hooks(lambda x: x.detach().clone(), lambda x: x):
            base[part].sigmoid_()
        base.sum().backward()
        return x.grad.tolist()

    assert program(minigrad) == pytest.approx(program(torch))


@pytest.mark.parametrize("part", [":", "::1", "0:9:1", "1::1", "::2", "::t.tensor(1)"])
def test_a_lone_slice_is_always_a_node(part):
    for t in minigrad, torch:
        result = eval(f"t.ones(3, requires_grad=True)[{part}]", {"t": t})
        assert name_of(result.grad_fn) == "SliceBackward0"


@pytest.mark.parametrize("other", ["x[0]", "x[:, :1]", "x[None]", "x.T", "x[0, 0]", "2"])
@pytest.mark.parametrize("row", ["x[:, 1]", "x[0, :1].expand(3)", "x.diagonal()"])
def test_a_row_with_gaps_gives_the_same_layout(row, other):
    def program(t):
        result = eval(f"{row} * {other}", {"x": t.arange(9.0).view(3, 3)})
        return result.tolist(), result.is_contiguous(), result.stride()[-2:]

    assert program(minigrad) == program(torch)


def test_momentum_refuses_an_expanded_parameter():
    def program(t):
        weight = t.zeros(1).expand(3).requires_grad_()
        weight.grad = t.ones(3)
        return t.optim.SGD([weight], momentum=0.9).step()

    assert attempt(lambda: program(minigrad)) == attempt(lambda: program(torch)) == "RuntimeError"


def test_only_a_tensor_can_be_marked_dirty():
    for t in minigrad, torch:

        class Careless(t.autograd.Function):
            @staticmethod
            def forward(ctx, x, factor):
                ctx.mark_dirty(factor)
                return x * factor

        with pytest.raises(RuntimeError):
            Careless.apply(t.ones(2, requires_grad=True), 2)


@pytest.mark.parametrize("stop", [-1, 2, 3, 9])
def test_a_slice_may_end_at_anything_that_stands_for_an_integer(stop):
    class Stop:
        def __index__(self):
            return stop

    def program(t):
        result = t.ones(2, 3, requires_grad=True)[:, : Stop()]
        return tuple(result.shape), name_of(result.grad_fn)

    assert program(minigrad) == program(torch)
