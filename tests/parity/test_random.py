"""The same seed gives PyTorch's numbers, and leaves the generator where PyTorch's would be."""

import math

import numpy as np
import pytest
import torch

import minigrad


def outcome(library, code, seed=0, dtype="float32"):
    names = {"torch": library, "dtype": getattr(library, dtype), "inf": math.inf, "nan": math.nan}
    names["w"] = library.tensor([0.25, 0.5], requires_grad=True)
    names["p"] = library.tensor(np.arange(1, 36).reshape(5, 7) % 9 / 8, dtype=names["dtype"])
    library.manual_seed(seed)
    return eval(code, names)


def assert_same(code, seed, dtype, roundings=0):
    ours, theirs = (outcome(library, code, seed, dtype) for library in (minigrad, torch))
    assert (ours.stride(), ours.requires_grad) == (theirs.stride(), theirs.requires_grad)
    ours, theirs = ours.detach().numpy(), theirs.detach().numpy()
    tolerance = roundings and roundings * np.finfo(theirs.dtype).eps
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, strict=True)
    assert minigrad.rand(3).tolist() == torch.rand(3).tolist()
    assert minigrad.randn(3).tolist() == torch.randn(3).tolist()


SEEDS = [0, 1, 1337, 2147483647, 2**40 + 5, -1]
FLOATS = ["float16", "float32", "float64"]


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    "code",
    [
        "torch.rand(5000, dtype=dtype)",
        "torch.rand((), dtype=dtype, requires_grad=True)",
        "torch.rand(size=(2, 0), dtype=dtype)",
        "torch.rand_like(p.t())",
        "torch.rand(4, dtype=dtype, generator=torch.Generator())",
        "torch.rand(4, dtype=dtype, generator=torch.Generator().manual_seed(9))",
        "torch.empty(2, 3, 4, dtype=dtype).permute(1, 2, 0)[:, ::2].uniform_()",
        "torch.randint(-3, 90, (4, 5), dtype=dtype)",
        "torch.randperm(50, dtype=dtype)",
        "torch.bernoulli(p)",
        "torch.bernoulli(p.t())",
        "p.t().bernoulli(0.3)",
        "p.t().bernoulli_(0.3)",
        "torch.empty(7, 5).t().bernoulli_(p[0])",
        "torch.empty(50, dtype=torch.int64).bernoulli_()",
        "torch.empty((), dtype=dtype).bernoulli_()",
        "torch.multinomial(p, 1)",
        "torch.multinomial(p, 1, True)",
        "torch.multinomial(p, 4)",
        "p.t().multinomial(3)",
        "p[0].multinomial(7)",
        "torch.multinomial(p, 40, replacement=True)",
        "torch.multinomial(p[1], num_samples=40, replacement=True)",
        "torch.multinomial(p[:0], 2)",
        "torch.multinomial(p[:0], 2, True)",
    ],
)
def test_bit_for_bit(code, dtype):
    for seed in SEEDS:
        assert_same(code, seed, dtype)


@pytest.mark.parametrize(
    "code",
    [
        "torch.empty(999).uniform_(-0.3, 0.77)",
        "torch.empty(99).uniform_(to=3)",
        "torch.empty(99).uniform_(1, 1 + 2e-7)",
        "torch.randn(15)",
        "torch.randint(10, (700,))",
        "torch.randint(3, size=())",
        "torch.randint(high=3, size=[5])",
        "torch.randint(2, high=9, size=[5])",
        "torch.randint(2**28 - 1, (9,))",
        "torch.randint(2**28, (9,))",
        "torch.randint(-2**63, 2**63 - 1, (9,))",
        "torch.randint(256, (9,), dtype=torch.uint8)",
        "torch.randint(2, (9,), dtype=torch.bool)",
        "torch.randperm(0)",
        "torch.randperm(1)",
        "torch.randperm(1000)",
        "torch.randperm(40000)",
        "torch.bernoulli(w)",
    ],
)
def test_bit_for_bit_in_the_default_dtype(code):
    for seed in SEEDS:
        assert_same(code, seed, "float32")


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    "code",
    [
        *(f"torch.randn({n}, dtype=dtype)" for n in [0, 1, 2, 15, 16, 17, 32, 1000]),
        "torch.cat([torch.randn(n, dtype=dtype) for n in (1, 0, 20, 1, 3, 2)])",
        "torch.randn_like(p.t())",
        "p.uniform_(-0.3, 0.77)",
        "p.normal_(0.5, 0.02)",
        "p[:, ::2].normal_(std=2)",
        "torch.normal(1, 2, (3, 7), dtype=dtype, requires_grad=True)",
        "torch.normal(p)",
        "torch.normal(p.t(), 0.5)",
        "torch.normal(2.0, p)",
        "torch.normal(p[0], p)",
        "torch.normal(w, w.to(dtype))",
    ],
)
def test_to_within_rounding(code, dtype):
    """PyTorch's own last digits depend on the processor's sine and fused multiply-add."""
    for seed in SEEDS:
        assert_same(code, seed, dtype, roundings=8)


@pytest.mark.parametrize(
    "code",
    [
        "torch.rand(2, dtype=torch.int64)",
        "torch.randn(2, dtype=torch.bool)",
        "torch.rand()",
        "torch.rand(-1)",
        "torch.rand(2, generator=3)",
        "torch.rand(2, colour=3)",
        "w.uniform_()",
        "p.uniform_(2, 1)",
        "p.uniform_(0, 1e39)",
        "p.uniform_(0, nan)",
        "p.normal_(0, -1)",
        "p.bernoulli_(2)",
        "p.bernoulli_(torch.ones(2, 5, 7))",
        "(p * nan).bernoulli()",
        "p.long().bernoulli()",
        "torch.ones(1).expand(3).uniform_()",
        "torch.randint(3, 3, (2,))",
        "torch.randint(3, 2)",
        "torch.randint(1, 3, 2)",
        "torch.randint(3.0, (2,))",
        "torch.randint(257, (2,), dtype=torch.uint8)",
        "torch.randint(3, (2,), dtype=torch.bool)",
        "torch.randint(3, (2,), requires_grad=True)",
        "torch.randperm(-1)",
        "torch.randperm(2.0)",
        "torch.randperm(3000, dtype=torch.float16)",
        "torch.normal(0, 1)",
        "torch.normal(0, 1, size=3)",
        "torch.normal(w, -w)",
        "torch.normal(w, -1)",
        "torch.normal(w.long(), 1)",
        "torch.normal(w, 1, size=(2,))",
        "torch.normal(w, 1, dtype=dtype)",
        "torch.multinomial(w, 3)",
        "torch.multinomial(w, 0)",
        "torch.multinomial(w * 0, 1)",
        "torch.multinomial(-w, 2, True)",
        "torch.multinomial(w * inf, 1)",
        "torch.multinomial(p.long(), 1)",
        "torch.multinomial(p[None], 1)",
        "torch.multinomial(p[:, :0], 1, True)",
        "torch.manual_seed(2**64)",
        "torch.Generator().manual_seed(1.5)",
        "torch.set_rng_state(p)",
        "torch.set_rng_state(torch.ones(3, dtype=torch.uint8))",
        "torch.set_rng_state(torch.zeros(5056, dtype=torch.uint8))",
    ],
)
def test_the_same_error(code):
    with pytest.raises((RuntimeError, TypeError, ValueError)) as theirs:
        outcome(torch, code)
    with pytest.raises(theirs.type):
        outcome(minigrad, code)


@pytest.mark.parametrize("drawn", [0, 1, 623, 624, 625])
@pytest.mark.parametrize(("source", "target"), [(minigrad, torch), (torch, minigrad)])
def test_a_state_saved_by_one_library_loads_in_the_other(source, target, drawn):
    source.manual_seed(2**40 + 1)
    source.rand(drawn)
    source.randn(drawn % 2)  # leaves a spare normal waiting
    target.set_rng_state(target.tensor(source.get_rng_state().numpy()))
    assert target.initial_seed() == 2**40 + 1
    assert target.randn(3).tolist() == source.randn(3).tolist()


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "int32", "uint8", "bool"])
@pytest.mark.parametrize(
    "draw",
    [
        "x.random_()",
        "x.random_(2)",
        "x.T.random_(0, to=2)",
        "t.randint_like(x.T, 2)",
        "t.randint_like(x, 1, 2)",
    ],
)
def test_whole_numbers_drawn_for_a_tensor(draw, dtype):
    def drawn(t):
        t.manual_seed(0)
        result = eval(draw, {"t": t, "x": t.zeros(3, 4, dtype=getattr(t, dtype))})
        return result.tolist(), str(result.dtype), t.rand(1).item()

    assert drawn(minigrad) == drawn(torch)


@pytest.mark.parametrize("n", [2**17, 2**17 + 5, 3 * 2**16 + 17])
@pytest.mark.parametrize(
    "draw", ["uniform_(-1, 2)", "normal_(1, 2)", "bernoulli_(0.3)", "random_(9)"]
)
def test_large_tensors_which_are_drawn_in_pieces(draw, n):
    def drawn(t):
        t.manual_seed(0)
        return np.append(eval(f"t.empty({n}).{draw}").numpy(), t.rand(1).item())

    np.testing.assert_allclose(drawn(minigrad), drawn(torch), atol=1e-5)
