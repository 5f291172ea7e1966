"""An arctangent in plain arithmetic: the C library's takes one number at a time."""

import math

_TAN_EIGHTH = math.sqrt(2.0) - 1.0
"""tan(π/8)."""
_SERIES = (
    -0.3333333333333325,
    0.19999999999898324,
    -0.1428571426608229,
    0.11111109635603796,
    -0.09090852527088296,
    0.07691054614825626,
    -0.06649607953399536,
    0.05736296959351681,
    -0.04483218628992735,
    0.022748939747747648,
)
"""(atan(r)/r - 1)/r² in powers of r², lowest first, interpolated at Chebyshev points."""


def arctangent(rise: float, run: float) -> float:
    """Return atan(rise/run) to one part in 10¹⁵, for rise ≥ 0 and run > 0.

    The angle is measured from the nearest of 0, π/4 and π/2, where its tangent r ≤ tan(π/8).
    """
    if rise <= _TAN_EIGHTH * run:
        base = 0.0
    elif run <= _TAN_EIGHTH * rise:
        base, rise, run = math.pi / 2, -run, rise
    else:
        base, rise, run = math.pi / 4, rise - run, rise + run
    r = rise / run
    a, x = _SERIES, r * r
    x2 = x * x
    x4 = x2 * x2
    # Estrin's scheme: its terms need not wait for each other, as Horner's must.
    low = (a[0] + a[1] * x) + (a[2] + a[3] * x) * x2
    high = (a[4] + a[5] * x) + (a[6] + a[7] * x) * x2 + (a[8] + a[9] * x) * x4
    return base + (r + r * x * (low + high * x4))
