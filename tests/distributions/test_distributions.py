import math

import pytest

import minigrad as torch
from minigrad.distributions import Bernoulli, Categorical, Normal, Uniform


@pytest.mark.parametrize(
    ("make", "value", "density", "entropy"),
    [
        (lambda x: Normal(x, 2), 0.25, (8 * math.pi) ** -0.5, math.log(8 * math.pi * math.e) / 2),
        (lambda x: Uniform(x, 4.25), 1.0, 0.25, math.log(4)),
        (lambda x: Bernoulli(x), 0.0, 0.75, 2 * math.log(2) - 0.75 * math.log(3)),
        (lambda x: Bernoulli(logits=0 * x), 1.0, 0.5, math.log(2)),
        (lambda x: Categorical(x.expand(5)), 4, 0.2, math.log(5)),
        (lambda x: Categorical(logits=torch.stack([x, x - math.inf, x])), 2, 0.5, math.log(2)),
    ],
)
def test_densities_and_entropies_by_hand(make, value, density, entropy, device):
    distribution = make(torch.tensor(0.25, device=device))
    log_prob = distribution.log_prob(torch.tensor(value, device=device))
    assert log_prob.exp().item() == pytest.approx(density, rel=1e-5)
    assert distribution.entropy().item() == pytest.approx(entropy, rel=1e-5)


@pytest.mark.parametrize("make", [lambda p: Normal(p, p), lambda p: Uniform(p, 2), Bernoulli])
def test_samples_have_the_mean_and_the_spread(make, device):
    torch.manual_seed(0)
    p = torch.tensor([0.2, 0.7], device=device, requires_grad=True)
    distribution = make(p)
    drawn = distribution.sample((4000,))
    assert drawn.device == p.device and not drawn.requires_grad
    assert drawn.mean(0).tolist() == pytest.approx(distribution.mean.tolist(), abs=0.04)
    assert drawn.std(0).tolist() == pytest.approx(distribution.stddev.tolist(), abs=0.04)


def test_a_first_use_under_no_grad_does_not_cut_the_graph(device):
    torch.manual_seed(0)
    logits = torch.tensor([0.0, 1.0], device=device, requires_grad=True)
    coin = Bernoulli(logits=logits)
    coin.sample()
    assert coin.probs.requires_grad


def test_reinforce_learns_the_best_choice(device):
    torch.manual_seed(0)
    logits = torch.zeros(3, device=device, requires_grad=True)
    optimizer = torch.optim.SGD([logits], lr=2)
    for _ in range(20):
        policy = Categorical(logits=logits)
        actions = policy.sample((16,))
        optimizer.zero_grad()
        (-policy.log_prob(actions) * (actions == 1)).mean().backward()
        optimizer.step()
    assert Categorical(logits=logits).probs[1] > 0.9


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda t: Normal(t(0.0), t([1.0, -2.0])), "scale must be above 0, but one is -2"),
        (lambda t: Normal(t(math.nan), 1), "diverged"),
        (lambda t: Categorical(t([-1.0, 3.0])), "logits="),
        (lambda t: Categorical(t([1.0, 3.0])).log_prob(t(2)), "from 0 to 1, but one is 2"),
        (lambda t: Uniform(t([0.0, 2.0]), 3).log_prob(t(1.0)), "from low to high"),
    ],
)
def test_a_bad_value_is_named(call, words, torch_on_device):
    with pytest.raises(ValueError, match=words):
        call(torch_on_device.tensor)
