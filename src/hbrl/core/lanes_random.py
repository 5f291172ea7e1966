"""Random numbers over lanes, with no state: each is a hash of a key, a cycle and a draw.

Any node can therefore make the draws of any cycle, whatever it has or has not seen before.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hbrl.core.lanes import Lanes, Words
from hbrl.core.lanes_math import cos, log, sin

DRAWS = 16
"""Independent draws that a key gives in one cycle, numbered from 0."""


class Dice(NamedTuple):
    """The randomness of one cycle."""

    key: Words
    cycle: int


def keys(seed: int, lives: Iterable[int], *purpose: int) -> Words:
    """Return a key for each of the numbered lives, unrelated to those for another purpose."""
    sequences = (np.random.SeedSequence(seed, spawn_key=(life, *purpose)) for life in lives)
    return np.array([sequence.generate_state(1)[0] for sequence in sequences], np.uint32)


def _mix(word: Words) -> Words:
    """Scramble 32 bits, with MurmurHash3's finalizer."""
    word = (word ^ (word >> 16)) * 0x85EBCA6B
    word = (word ^ (word >> 13)) * 0xC2B2AE35
    return word ^ (word >> 16)


def uniform(dice: Dice, draw: int) -> Lanes:
    """Draw from U[0, 1)."""
    counter = (dice.cycle * DRAWS + draw) & 0xFFFFFFFF
    # Without the second round, nearby keys would give one sequence, shifted in time.
    word = _mix(_mix(dice.key + counter) ^ dice.key)
    return (word >> 8).astype(np.float32) * 2.0**-24


def normal_pair(dice: Dice, draw: int) -> tuple[Lanes, Lanes]:
    """Draw twice from N(0, 1) by Box and Muller's method, using up `draw` and the next."""
    radius = np.sqrt(-2.0 * log(1.0 - uniform(dice, draw)))
    angle = 2 * math.pi * uniform(dice, draw + 1)
    return radius * cos(angle), radius * sin(angle)
