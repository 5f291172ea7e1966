"""Elementary functions over lanes, good to one part in 100,000.

The C library's versions take one number at a time, and differ in their last bit between machines.
"""

import math

import numpy as np

from hbrl.core.lanes import Lanes, from_bits, to_bits

_LN2 = math.log(2)
_TURN = 2 * math.pi
_SINE = tuple((-1) ** (n // 2) * _TURN**n / math.factorial(n) for n in (11, 9, 7, 5, 3, 1))
_ATANH = tuple(1 / n for n in (9, 7, 5, 3, 1))
_NO_FRACTION = 1.5 * 2**23  # a float32 this large has no bits left for a fraction


def clip(x: Lanes, low: float, high: float) -> Lanes:
    """Keep x within [low, high]."""
    clipped: Lanes = np.minimum(np.maximum(x, low), high)
    return clipped


def nearest(x: Lanes) -> Lanes:
    """Round to a whole number, for |x| < 2²²."""
    return (x + _NO_FRACTION) - _NO_FRACTION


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
    return angle - _TURN * nearest(angle * (1 / _TURN))


def sin(angle: Lanes) -> Lanes:
    """Return the sine, from its series within a quarter turn of zero."""
    turns = angle * (1 / _TURN)
    turns = turns - nearest(turns)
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
    n = nearest(power)
    two_to_n = from_bits((n + 127.0).astype(np.uint32) << 23)
    f = power - n  # r/ln 2
    even, odd = 12 / _LN2**2 + f * f, 6 / _LN2 * f
    result: Lanes = (even - odd) / ((even - odd) + two_to_n * (even + odd))
    return result
