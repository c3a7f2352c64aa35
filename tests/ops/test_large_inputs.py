"""Large inputs take quicker ways, which must give what the plain ways give."""

import numpy as np
import pytest

import minigrad as torch
from minigrad.backend import arrays, division
from minigrad.ops.random.stream import swap_ahead


@pytest.mark.parametrize("seed", range(20))
def test_swaps_without_a_loop(seed):
    rng, turns = np.random.default_rng(seed), seed * 70 + 1
    n = turns + rng.choice([0, 1, 3000])
    reach = rng.choice([2, 5, n])  # near partners make long chains
    steps = np.minimum(rng.integers(0, reach, turns), n - 1 - np.arange(turns))
    values = rng.permutation(n).astype(np.int64)
    wanted = values.tolist()
    for i, step in enumerate(steps):
        wanted[i], wanted[i + step] = wanted[i + step], wanted[i]
    swap_ahead(values, steps)
    assert values.tolist() == wanted


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize("different", [3, 50, 10**6])
@pytest.mark.parametrize("dim", [0, 1])
def test_topk_is_the_start_of_the_stable_sort(dim, different, largest):
    x = torch.tensor(np.random.default_rng(0).integers(0, different, (70, 90))).float()
    for k in 1, 5, 35:
        wanted = x.sort(dim, descending=largest).indices.narrow(dim, 0, k)
        assert torch.equal(x.topk(k, dim, largest).indices, wanted)


@pytest.mark.parametrize("shape", [(20, 300), (30, 20, 10), (5000,), (4, 3)])
def test_adding_at_any_kind_of_key(shape):
    rng, every = np.random.default_rng(0), slice(None)
    first, last = rng.integers(-shape[0], shape[0], (40, 1)), rng.integers(0, shape[-1], 7)
    between = (every,) * (len(shape) - 2)
    keys = [(first,), (first[:, 0],), (first[:0],), (np.array(1),)]
    keys += [(first, *between, last), (every, *between, last)] if len(shape) > 1 else []
    for key in keys:
        got, wanted = np.zeros(shape), np.zeros(shape)
        for values in rng.normal(size=got[key].shape), np.array(2.0):
            arrays.add_at(got, key, values)
            np.add.at(wanted, key, values)
        np.testing.assert_allclose(got, wanted, atol=1e-12)


@pytest.mark.parametrize("scale", [1, 1e5, 1e9])
def test_division_that_rounds_has_numpys_bits(scale):
    rng = np.random.default_rng(0)
    b = rng.choice([0.1, -0.1, 0.3, 3, -7, 0.5], 4000).astype(np.float32)
    near_multiples = (rng.integers(-50, 50, 4000) * scale * b).astype(np.float32)
    for a in near_multiples, (rng.normal(size=4000) * scale).astype(np.float32):
        for by in b, 0.1, np.float32(-3):
            assert division.fmod(a, by).tobytes() == np.fmod(a, by).tobytes()
            if scale < 1e5:  # beyond that, NumPy's own float32 quotient is rounded
                assert division.floor_divide(a, by).tobytes() == (a // by).tobytes()


@pytest.mark.parametrize("exponent", [-3, -2, -1, 0, 1, 2, 3, 4, 5, 7.0])
def test_whole_powers(exponent):
    values = np.array([-np.inf, -2.5, -1, -0.0, 0, 0.3, 2, np.inf, np.nan])
    with np.errstate(all="ignore"):
        wanted = np.power(values, np.full(9, float(exponent)))
    np.testing.assert_allclose((torch.tensor(values) ** exponent).numpy(), wanted, rtol=1e-14)


def test_a_matrix_times_many_columns_keeps_one_gradient_for_the_matrix():
    w, x = torch.rand(60, 50, requires_grad=True), torch.rand(40, 50, 1, requires_grad=True)
    with torch.debug.track_memory() as memory:
        (w @ x).sum().backward()
    torch.testing.assert_close(w.grad, x.detach().sum(0).T.expand(60, 50))
    assert memory.peak < 5 * 4 * w.numel()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_lerp_counts_from_the_nearer_end_to_the_last_bit(dtype):
    values = [-np.inf, -2.5, -0.0, 0.0, 0.3, 0.5, 1.0, np.inf, np.nan]
    start, end, weight = np.random.default_rng(0).choice(values, (3, 3000)).astype(dtype)
    with np.errstate(all="ignore"):
        gap = end - start
        wanted = np.where(abs(weight) < 0.5, start + weight * gap, end - gap * (1 - weight))
    got = torch.lerp(*map(torch.tensor, (start, end, weight))).numpy()
    np.testing.assert_array_equal(got, wanted)
    assert (np.signbit(got) == np.signbit(wanted))[wanted == 0].all()


@pytest.mark.parametrize("count", [1, 4096, 4097])
@pytest.mark.parametrize("culprit", [-1, 3])
def test_one_bad_index_is_found_among_few_or_many(count, culprit):
    index = torch.arange(count) % 3
    assert torch.equal(torch.arange(3).gather(0, index), index)
    index[-1] = culprit
    with pytest.raises(RuntimeError, match=f"index {culprit} is out of bounds"):
        torch.arange(3).gather(0, index)
