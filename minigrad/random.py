"""Random numbers: seeds and generators. After the same `manual_seed`, PyTorch draws the same."""

# ruff: noqa: F401, I001

from __future__ import annotations

from minigrad._public import publish
from minigrad._tensor import Tensor
from minigrad.backend import devices, dtypes
from minigrad.ops.creation.from_data import tensor
from minigrad.ops.random.factories import normal, rand, rand_like, randint, randn, randn_like
from minigrad.ops.random.factories import randperm
from minigrad.ops.random.stream import Stream, default_stream, fresh_seed


class Generator:
    """A source of random numbers of its own, which other draws do not disturb.

    >>> g = torch.Generator().manual_seed(0)
    >>> torch.rand(2, generator=g)
    tensor([0.4963, 0.7682])
    """

    def __init__(self, device: devices.device | str = "cpu") -> None:
        self.device = devices.device(device)
        self._stream = Stream(67280421310721)  # where a new generator starts in PyTorch

    def __copy__(self) -> Generator:
        return Generator(self.device).set_state(self.get_state())

    def manual_seed(self, seed: int) -> Generator:
        """Start again from `seed`, and return the generator."""
        if not isinstance(seed, int):
            raise RuntimeError(f"a seed must be an int, not {type(seed).__name__}; use int(seed)")
        if not -(2**63) <= seed < 2**64:
            raise ValueError(f"a seed must fit in 64 bits, and {seed} does not")
        self._stream.restart(seed % 2**64)
        return self

    def seed(self) -> int:
        """Start again from an unpredictable seed, and return that seed."""
        return self.manual_seed(fresh_seed()).initial_seed()

    def initial_seed(self) -> int:
        """Return the seed that the generator last started from."""
        return self._stream.seed

    def get_state(self) -> Tensor:
        """Return the generator's state as a uint8 tensor, for `set_state`."""
        return tensor(self._stream.save(), device="cpu")

    def set_state(self, new_state: Tensor) -> Generator:
        """Go back to a state from `get_state`, so that the same numbers follow."""
        is_bytes = isinstance(new_state, Tensor) and new_state.dtype is dtypes.uint8
        if not is_bytes or new_state.is_cuda:
            raise TypeError(
                "a random state is a uint8 tensor on the CPU; "
                "pass what get_rng_state() or get_state() returned"
            )
        self._stream.load(new_state._host())
        return self


default_generator = Generator()
default_generator._stream = default_stream


def manual_seed(seed: int) -> Generator:
    """Make the coming random numbers repeatable, and return the default generator.

    >>> _ = torch.manual_seed(0)
    >>> torch.rand(2)
    tensor([0.4963, 0.7682])
    """
    return default_generator.manual_seed(int(seed))


def seed() -> int:
    """Make the coming random numbers unpredictable, and return the seed chosen."""
    return default_generator.seed()


def initial_seed() -> int:
    """Return the seed that the default generator last started from."""
    return default_generator.initial_seed()


def get_rng_state() -> Tensor:
    """Return the default generator's state, for `set_rng_state`.

    >>> torch.get_rng_state().dtype
    torch.uint8
    """
    return default_generator.get_state()


def set_rng_state(new_state: Tensor) -> None:
    """Go back to a state from `get_rng_state`, so that the same numbers follow.

    >>> state = torch.get_rng_state()
    >>> first = torch.rand(2)
    >>> torch.set_rng_state(state)
    >>> torch.equal(first, torch.rand(2))
    True
    """
    default_generator.set_state(new_state)


_DRAWS = "normal rand rand_like randint randn randn_like randperm".split()
publish(__name__, "default_generator", *_DRAWS)
