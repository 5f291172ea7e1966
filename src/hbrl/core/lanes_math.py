"""Elementary functions over lanes, good to one part in 100,000, and random numbers.

The C library's functions take one number at a time, and differ in their last bit between machines.
A random number has no state, and is a hash of a key, a cycle and a draw. Any node can therefore
make the draws of any cycle, whatever it has or has not seen before.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hbrl.core.lanes import Lanes, Words, from_bits, power_of_two, to_bits

_LN2 = math.log(2)
_TURN = 2 * math.pi
_SINE = tuple((-1) ** (n // 2) * _TURN**n / math.factorial(n) for n in (11, 9, 7, 5, 3, 1))
_ATANH = tuple(1 / n for n in (9, 7, 5, 3, 1))


def clip(x: Lanes, low: float, high: float) -> Lanes:
    """Keep x within [low, high]."""
    clipped: Lanes = np.minimum(np.maximum(x, low), high)
    return clipped


def polynomial(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    """Evaluate by Horner's rule, highest power first."""
    total = coefficients[0] * x + coefficients[1]
    for coefficient in coefficients[2:]:
        total = total * x + coefficient
    return total


def log(x: Lanes) -> Lanes:
    """Return ln x as n·ln 2 + 2·atanh((m − 1)/(m + 1)), where x = 2ⁿ·m > 0 and 1 ≤ m < 2."""
    bits = to_bits(x)
    whole = (bits >> 23).astype(np.float32) - 127.0
    m = from_bits((bits & 0x007FFFFF) | 0x3F800000)
    s = (m - 1.0) / (m + 1.0)
    return whole * _LN2 + 2.0 * s * polynomial(_ATANH, s * s)


def wrap(angle: Lanes) -> Lanes:
    """Bring an angle in radians into [−π, π]."""
    wrapped: Lanes = angle - _TURN * np.rint(angle * (1 / _TURN))
    return wrapped


def sin(angle: Lanes) -> Lanes:
    """Return the sine, from its series within a quarter turn of zero."""
    turns = angle * (1 / _TURN)
    turns = turns - np.rint(turns)
    folded: Lanes = np.maximum(np.minimum(turns, 0.5 - turns), -0.5 - turns)
    return folded * polynomial(_SINE, folded * folded)


def cos(angle: Lanes) -> Lanes:
    """Return the cosine."""
    return sin(angle + math.pi / 2)


def sigmoid(x: Lanes) -> Lanes:
    """Return σ(x) = 1/(1 + e⁻ˣ). Stopping at ±30 keeps its products clear of slow denormals.

    With −x = n·ln 2 + r and n whole, e⁻ˣ is close to 2ⁿ·(12 + r² + 6r)/(12 + r² − 6r).
    """
    power = clip(x, -30.0, 30.0) * (-1 / _LN2)
    n = np.rint(power)
    f = power - n  # r/ln 2
    even, odd = 12 / _LN2**2 + f * f, 6 / _LN2 * f
    result: Lanes = (even - odd) / ((even - odd) + power_of_two(n) * (even + odd))
    return result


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
