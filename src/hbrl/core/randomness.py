"""Random numbers that depend on a seed and on the work's identity, and on nothing else.

A *key* names a piece of work, such as `mix(mix(seed, STARTS), episode)`. The same key gives the
same numbers in Python and in compiled code, in any process and in any order.
"""

import math

import numpy as np
from numpy.typing import NDArray

from hbrl.core.compiling import compiled_as

Random = NDArray[np.int64]
"""A stream of random numbers: its key, and how many it has given."""

STARTS, CHOICES, LEARNING, TESTS = range(4)
"""What a run's keys are for. Each purpose draws from its own branch of the seed."""


_STEP, _FIRST, _SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
_WORD = 2**64 - 1


def _mix_words(key: int, value: int) -> int:
    """Do what `mix` does, in machine words, which wrap around by themselves."""
    bits = np.uint64(key) + np.uint64(value + 1) * np.uint64(_STEP)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(_FIRST)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(_SECOND)
    return int(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1)))


@compiled_as(_mix_words)
def mix(key: int, value: int) -> int:
    """Derive a 63-bit key from a key and a number, both not negative (SplitMix64)."""
    bits = (int(key) + (int(value) + 1) * _STEP) & _WORD
    bits = (bits ^ (bits >> 30)) * _FIRST & _WORD
    bits = (bits ^ (bits >> 27)) * _SECOND & _WORD
    return (bits ^ (bits >> 31)) >> 1


def fraction(key: int) -> float:
    """Read a key that `mix` made as a number in [0, 1)."""
    return (key >> 10) * 2.0**-53


def stream(key: int) -> Random:
    """Open the stream that `key` names."""
    return np.array([key, 0], dtype=np.int64)


def uniform(random: Random, low: float, high: float) -> float:
    """Draw from [low, high)."""
    random[1] += 1
    return low + (high - low) * fraction(mix(random[0], random[1]))


def integer(random: Random, count: int) -> int:
    """Draw one of 0, 1, ..., count - 1."""
    return int(uniform(random, 0.0, count))


def normal(random: Random) -> float:
    """Draw from the standard normal distribution (Box-Muller)."""
    radius = math.sqrt(-2.0 * math.log(1.0 - uniform(random, 0.0, 1.0)))
    return radius * math.cos(uniform(random, 0.0, 2.0 * math.pi))
