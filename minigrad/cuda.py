"""The GPU: whether there is one, waiting for it, and its memory. minigrad uses one, `cuda:0`."""

from minigrad._public import publish
from minigrad._tensor.legacy import LegacyType
from minigrad.backend import DeviceLike, devices, dtypes, gpu, library_for
from minigrad.random import default_generator


class FloatTensor(metaclass=LegacyType):
    """The old way to make a float32 tensor on the GPU, from data or from sizes."""

    dtype, is_cuda = dtypes.float32, True


class LongTensor(metaclass=LegacyType):
    """The old way to make an int64 tensor on the GPU, from data or from sizes."""

    dtype, is_cuda = dtypes.int64, True


def is_available() -> bool:
    """Whether CuPy, a driver and a card are all there. If not, `.cuda()` says which is missing.

    >>> device = "cuda" if torch.cuda.is_available() else "cpu"
    >>> torch.ones(2, device=device).sum().item()
    2.0
    """
    try:
        gpu.library()
    except RuntimeError:
        return False
    return True


def device_count() -> int:
    """The number of GPUs that minigrad can use: 1 or 0."""
    return int(is_available())


def synchronize(device: DeviceLike | None = None) -> None:
    """Wait until the GPU has done all the work that it was given.

    >>> if torch.cuda.is_available():
    ...     torch.cuda.synchronize()
    """
    _check(device)
    gpu.synchronize()


def manual_seed_all(seed: int) -> None:
    """Seed the GPU's generator, if there is a GPU. In minigrad it is the CPU's generator too."""
    if is_available():
        default_generator.manual_seed(int(seed))


manual_seed = manual_seed_all


def memory_allocated(device: DeviceLike | None = None) -> int:
    """The bytes that tensors hold on the GPU now, each storage rounded up to a multiple of 512."""
    if gpu.pool.blocks is None:
        return 0
    _check(device)
    return int(gpu.pool.blocks.used_bytes())


def memory_reserved(device: DeviceLike | None = None) -> int:
    """The bytes taken from the driver: those in use, and those kept for the next tensors."""
    if gpu.pool.blocks is None:
        return 0
    _check(device)
    return int(gpu.pool.blocks.total_bytes())


def max_memory_allocated(device: DeviceLike | None = None) -> int:
    """The highest `memory_allocated()` since the start, or since `reset_peak_memory_stats()`."""
    return max(gpu.pool.peak, memory_allocated(device))


def reset_peak_memory_stats(device: DeviceLike | None = None) -> None:
    """Start `max_memory_allocated()` again from what is in use now."""
    gpu.pool.peak = memory_allocated(device)


def empty_cache() -> None:
    """Give the memory that no tensor holds back to the driver, for other programs to use."""
    if gpu.pool.blocks is not None:
        gpu.pool.blocks.free_all_blocks()


def _check(device: DeviceLike | None) -> None:
    place = devices.CUDA if device is None else devices.device(device)
    if place.type != "cuda":
        raise ValueError(f"this function is about the GPU, but got the device '{place}'")
    library_for(place)  # refuses a second GPU


publish(__name__)
