"""Sorting."""

import minigrad as torch


def test_sorting_keeps_the_order_in_memory_so_that_contiguous_copies():
    values = torch.tensor([[2, 1], [4, 3]]).t().sort().values
    values[0].contiguous().zero_()
    assert values.tolist() == [[2, 4], [1, 3]]
