"""Random numbers as NumPy arrays: the numbers that PyTorch draws on the CPU from the same seed.

Both libraries get 32-bit words from the same Mersenne Twister. What differs is how words become
uniform or normal numbers, and this file does that in PyTorch's way.
"""

from __future__ import annotations  # or an annotation would load `np.random`

import math
import os
from functools import cached_property
from typing import Any

import numpy as np

from minigrad.backend import Array

# The layout of PyTorch's saved state, so that a state saved by one library loads in the other.
STATE = np.dtype(
    {
        "names": ["seed", "left", "seeded", "position", "words", "spare", "has_spare"],
        "formats": ["<u8", "<i4", "<i4", "<u8", "(624,)<u8", "<f8", "<i4"],
        "offsets": [0, 8, 12, 16, 24, 5024, 5040],
        "itemsize": 5056,
    }
)


# For a uniform number: the bits drawn, a mask for those kept, their signed type, and the step
# between two numbers. The constants are arrays, because NumPy is slower with numbers.
_SINGLE: Any = 32, np.array(2**24 - 1, np.uint32), np.int32, np.array(2**-24, np.float32)
_DOUBLE: Any = 64, np.array(2**53 - 1, np.uint64), np.int64, np.array(2**-53, np.float64)


def fresh_seed() -> int:
    """Return a seed that nobody can predict."""
    return int.from_bytes(os.urandom(8))


class Stream:
    """A seeded sequence of random numbers. Each method takes the next `n`, as a flat array."""

    def __init__(self, seed: int) -> None:
        self.restart(seed)

    def restart(self, seed: int) -> None:
        self.seed = seed
        self.spare: float | None = None  # normals come in pairs; an unused one waits here
        self.__dict__.pop("twister", None)

    @cached_property
    def twister(self) -> np.random.RandomState:
        # Made at the first draw, because NumPy takes a while to load `np.random`.
        return np.random.RandomState(self.seed % 2**32)

    def words(self, n: int, bits: int) -> Array:
        """Unsigned integers of 32 or 64 bits."""
        kind: Any = np.uint32 if bits == 32 else np.uint64
        if n > 1000:
            return self.twister.randint(0, 2**bits, n, dtype=kind)
        # `randint` spends longer on its arguments than on a few words.
        words = self.twister._bit_generator.random_raw(n * bits // 32)
        return words.astype(kind) if bits == 32 else words[::2] << 32 | words[1::2]

    def uniform(self, n: int, dtype: Any = np.float64) -> Array:
        """Numbers in [0, 1): 53 random binary digits for float64, else 24, as float32."""
        bits, kept, signed, step = _DOUBLE if dtype == np.float64 else _SINGLE
        words = self.words(n, bits)
        words &= kept
        # The top bit is now clear, and signed integers turn into floats faster.
        numbers = words.view(signed).astype(step.dtype)
        numbers *= step
        return numbers

    def integers(self, n: int, low: int, high: int) -> Array:
        """Integers in [low, high)."""
        span = high - low
        offsets = self.words(n, 64 if span >= 2**28 else 32) % span
        return offsets.astype(np.int64) + low

    def permutation(self, n: int) -> Array:
        """0 to n - 1 in random order: each place in turn swaps with itself or a later one."""
        order = np.arange(n, dtype=np.int64)
        for start in range(0, n - 1, 2**14):  # some turns at a time, so that little else is held
            choices = np.arange(n - start, max(n - start - 2**14, 1), -1, dtype=np.uint32)
            swap_ahead(order[start:], self.words(len(choices), 32) % choices)
        return order

    def normal_in_pairs(self, n: int) -> Array:
        """Standard normals in float64, for a small or non-contiguous tensor."""
        waiting = [] if self.spare is None else [self.spare]
        drawn = self.uniform(2 * math.ceil((n - len(waiting)) / 2))
        drawn[::2], drawn[1::2] = box_muller(np.log1p(-drawn[1::2]), drawn[::2])
        numbers = np.append(waiting, drawn) if waiting else drawn
        self.spare = float(numbers[n]) if len(numbers) > n else None
        return numbers[:n]

    def normal_in_blocks(self, n: int, dtype: Any) -> Array:
        """Standard normals for a contiguous tensor of 16 elements or more, made 16 at a time."""
        rest = n % 16
        # PyTorch draws for the places after the last whole block too, except in float16.
        numbers = self.uniform(n - rest if dtype == np.float16 else n, dtype)[: n - rest]
        blocks = numbers.reshape(-1, 2, 8)
        blocks[:, 0], blocks[:, 1] = box_muller(np.log(1 - blocks[:, 0]), blocks[:, 1])
        if rest:  # one more block fills the last 16 places
            return np.concatenate([numbers[: n - 16], self.normal_in_blocks(16, dtype)])
        return numbers

    def save(self) -> Array:
        """Everything that decides the coming numbers, as bytes."""
        twister = self.twister.get_state(legacy=False)["state"]
        state = np.zeros(1, STATE)
        state["seed"], state["seeded"], state["words"] = self.seed, True, twister["key"]
        state["position"], state["left"] = twister["pos"], 625 - twister["pos"]
        state["spare"], state["has_spare"] = self.spare or 0.0, self.spare is not None
        return state.view(np.uint8)

    def load(self, saved: Array) -> None:
        """Go back to the moment of a `save`."""
        advice = "pass what get_rng_state() or get_state() returned"
        if saved.size != STATE.itemsize:
            raise RuntimeError(
                f"a random state has {STATE.itemsize} bytes, but this has {saved.size}; {advice}"
            )
        state = np.frombuffer(saved.tobytes(), STATE)[0]
        if not (state["seeded"] and 1 <= state["left"] <= 624):
            raise RuntimeError(f"these bytes are not a random state; {advice}")
        words, position = state["words"].astype(np.uint32), 625 - int(state["left"])
        self.twister.set_state(("MT19937", words, position, 0, 0.0))
        self.seed = int(state["seed"])
        self.spare = float(state["spare"]) if state["has_spare"] else None


def swap_ahead(values: Array, steps: Array) -> None:
    """For each i in turn, swap `values[i]` with `values[i + steps[i]]`. Many turns need no loop.

    A turn takes what the last one to visit its partner left there, if there was one. And it leaves
    what its own place held, which is found in the same way.
    """
    n, bits, cells = len(steps), len(steps).bit_length(), values.data
    if n <= 200:
        for i, step in enumerate(steps.tolist()):
            cells[i], cells[i + step] = cells[i + step], cells[i]
        return
    held = np.arange(n, dtype=np.int64)  # whose first value each place holds, as its turn comes
    visits = np.sort((held + steps) << bits | held)  # by place, then by turn
    places, turns = visits >> bits, visits & (2**bits - 1)
    near = places.searchsorted(n)
    held[places[:near]] = turns[:near]  # the last visitor's, whose own is still to be looked up
    unknown = np.flatnonzero(held.take(held) != held)
    while unknown.size:  # each round follows the chain of visitors twice as far
        held[unknown] = further = held.take(held.take(unknown))
        unknown = unknown.compress(held.take(further) != further)
    taken, left = values.take(places), values.take(held).take(turns)
    again = np.flatnonzero(places[1:] == places[:-1])  # visits that another one follows
    taken[again + 1] = left.take(again)
    values[places], values[turns] = left, taken


def box_muller(log_u: Array, v: Array) -> tuple[Array, Array]:
    """Turn uniform u and v into two independent normal numbers: a random point's x and y."""
    radius = np.sqrt(-2 * log_u)
    angle = 2 * math.pi * v
    return radius * np.cos(angle), radius * np.sin(angle)


default_stream = Stream(fresh_seed())
