"""What nodes show, what they save, and what tensors share."""

import copy
import subprocess
import sys

import numpy as np
import pytest

import minigrad as torch
from minigrad.extend import Op


def leaf(*values):
    return torch.tensor(values, requires_grad=True)


@pytest.mark.parametrize(
    ("take", "memory", "counter", "graph"),
    [
        (lambda x: x.clone(), False, False, True),
        (lambda x: x[1:], True, True, True),
        (lambda x: x.detach(), True, True, False),
        (lambda x: x.data, True, False, False),
    ],
)
def test_the_table_of_what_is_shared(take, memory, counter, graph, device):
    x = torch.ones(3, device=device, requires_grad=True) * 2
    other = take(x)
    assert (other.grad_fn is not None) == graph
    with torch.no_grad():
        other += 1
    assert (x[-1].item() == 3, x._version == 1) == (memory, counter)


def test_nodes_are_named_and_linked_as_in_pytorch():
    x = leaf(1.0)
    y = 2 * x
    (accumulate, _), constant = y.grad_fn.next_functions
    assert type(y.grad_fn).__name__ == y.grad_fn.name() == "MulBackward0"
    assert repr(y.grad_fn).startswith("<MulBackward0 object at 0x")
    assert constant == (None, 0) and accumulate.variable is x
    assert (x + x).grad_fn.next_functions == ((accumulate, 0), (accumulate, 0))


def test_a_piece_is_known_by_its_output_number():
    _, second = leaf(1.0, 2.0).unbind()
    assert second.exp().grad_fn.next_functions == ((second.grad_fn, 1),)


def test_only_what_a_needed_gradient_uses_is_saved():
    x, constant = leaf(2.0) * 1, torch.tensor([3.0])
    y, z = x * constant, x * constant
    x.add_(1)  # only the constant's gradient would need x
    y.backward(retain_graph=True)
    constant.add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        z.backward()


def test_an_index_tensor_is_saved_too():
    index = torch.tensor([0])
    y = leaf(1.0, 2.0)[index]
    index += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.backward()


@pytest.mark.parametrize("create_graph", [False, True])
def test_assigning_data_reaches_a_saved_input_even_after_it_is_dropped(create_graph):
    x, factor = leaf(2.0), torch.tensor([3.0])
    y = x * factor
    factor.data = torch.tensor([10.0])
    del factor
    assert torch.autograd.grad(y, x, create_graph=create_graph)[0].item() == 10


def test_assigning_data_leaves_a_saved_result():
    x = leaf(0.0)
    y = x.exp()
    y.data = torch.tensor([7.0])
    y.backward()
    assert (x.grad.item(), y._version) == (1, 0)


def test_an_overwritten_infinity_gets_a_gradient_of_zero():
    x = leaf(1.0, 2.0)
    y = x * 1
    y[0] = 0.0
    y.backward(torch.tensor([torch.inf, 1.0]))
    assert x.grad.tolist() == [0, 1]


@pytest.mark.parametrize("write", ["x.add_(torch.ones(2, 3))", "x.mul_('2')", "x[[0, 9]] = 1"])
def test_a_refused_write_changes_nothing(write):
    x = leaf(1.0, 2.0, 3.0) * 1
    node = x.grad_fn
    with pytest.raises((RuntimeError, TypeError, IndexError)):
        exec(write, {"x": x, "torch": torch})
    assert (x.tolist(), x._version, x.grad_fn) == ([1, 2, 3], 0, node)


def test_tensors_that_are_copied_together_still_share_memory():
    base = torch.arange(6.0).reshape(2, 3)
    whole, column = copy.deepcopy([base, base[:, 1]])
    column += 10
    assert (whole[1, 1].item(), base[1, 1].item(), column.stride()) == (14, 4, (3,))


def test_numpy_cannot_drop_the_graph_in_silence():
    x, array = leaf(1.0, 2.0), np.ones(2)
    with pytest.raises(TypeError):
        array * x
    with pytest.raises(RuntimeError, match="detach"):
        x * array
    assert (np.float64(2) * x).grad_fn.name() == "MulBackward0"


def test_dlpack_shares_memory_both_ways():
    x = torch.zeros(2)
    assert np.from_dlpack(x).ctypes.data == x.data_ptr()
    array = np.zeros(2)
    assert torch.from_dlpack(array).data_ptr() == array.ctypes.data


def test_matplotlib_plots_tensors():
    from matplotlib.figure import Figure

    (line,) = Figure().subplots().plot(torch.arange(3), torch.arange(3.0) ** 2)
    assert line.get_xydata().tolist() == [[0, 0], [1, 1], [2, 4]]


def test_importing_loads_nothing_that_is_not_needed_yet():
    program = "import sys, minigrad; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "minigrad.core.backward" in loaded
    assert not loaded & {"cupy", "torch", "numpy.random", "minigrad.nn", "minigrad.viz"}


@pytest.mark.parametrize(("dtype", "seen"), [("float32", 5), ("float64", 1)])
def test_calling_the_class_shares_an_array_of_its_own_dtype(dtype, seen):
    array = np.ones(2, dtype)
    tensor = torch.Tensor(array)
    array[0] = 5
    assert tensor[0] == seen


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"d_x": lambda self, grad: grad}, r"Twice.d_x is not named after one of \['input'\]"),
        ({"d_input": lambda self, grad, output: grad}, r"names \['output'\], but may name only"),
    ],
)
def test_a_misspelt_rule_is_refused(rules, message):
    with pytest.raises(TypeError, match=message):
        type("Twice", (Op,), {"forward": lambda self, input: 2 * input, **rules})
