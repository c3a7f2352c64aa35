"""Tensors in the hands of `copy`, NumPy, DLPack and matplotlib."""

import copy

import numpy as np
import pytest

import minigrad as torch


def leaf(*values):
    return torch.tensor(values, requires_grad=True)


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


@pytest.mark.parametrize(("dtype", "seen"), [("float32", 5), ("float64", 1)])
def test_calling_the_class_shares_an_array_of_its_own_dtype(dtype, seen):
    array = np.ones(2, dtype)
    tensor = torch.Tensor(array)
    array[0] = 5
    assert tensor[0] == seen
