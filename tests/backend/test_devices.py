"""The default device."""

import numpy as np

import minigrad as torch


def test_factories_and_layers_follow_the_default_device(cuda):
    on_cpu = torch.ones(2)
    torch.set_default_device("cuda")
    try:
        made = [torch.ones(2), torch.tensor([1]), torch.rand(2), torch.as_tensor(np.ones(2))]
        made += [torch.arange(2), torch.nn.Linear(1, 1).weight]
        left = [torch.ones_like(on_cpu), torch.from_numpy(np.ones(2)), torch.get_rng_state()]
        left += [torch.ones(2, device="cpu"), torch.as_tensor(on_cpu) * 2]
        assert torch.get_default_device() == torch.device("cuda:0")
    finally:
        torch.set_default_device(None)
    assert all(x.is_cuda for x in made) and not any(x.is_cuda for x in [*left, torch.ones(1)])
