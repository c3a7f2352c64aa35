"""What a script asks before it chooses a device."""

import minigrad as torch
import minigrad.accelerator
import minigrad.backends
import minigrad.mps
import minigrad.xpu
from tests import cupy_standin


def test_no_accelerator_but_cuda_is_available():
    for module in torch.backends.mps, torch.backends.cudnn, torch.mps, torch.xpu:
        assert module.is_available() is False
    assert not torch.backends.mps.is_built()


def test_the_accelerator_is_the_gpu(cuda):
    assert torch.accelerator.is_available() and torch.accelerator.device_count() == 1
    assert torch.ones(1, device=torch.accelerator.current_accelerator()).is_cuda
    torch.accelerator.synchronize()


def test_without_a_gpu_there_is_no_accelerator():
    with cupy_standin.installed({"cupy": None}):
        assert not torch.accelerator.is_available()
        assert torch.accelerator.current_accelerator() is None
