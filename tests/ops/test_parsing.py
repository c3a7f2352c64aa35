"""Making a tensor from Python data."""

import pytest

import minigrad as torch


def test_a_list_of_tracked_tensors_warns_that_it_drops_their_history():
    x = torch.tensor(2.0, requires_grad=True)
    with pytest.warns(UserWarning):
        assert not torch.tensor([x, x]).requires_grad
