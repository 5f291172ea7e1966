"""The way back to a start, for real lifts."""

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.tasks.lifting.twin import LiftingConstants

GAIN = 4.0
"""Speed per metre left, in 1/s, near the start. It is stable with up to 0.3 s of delay."""


def homeward(gaps: Floats, tolerance: float, c: LiftingConstants) -> Floats | None:
    """Return commands, (robots, 1), that close each lift's gap, or None once all are closed.

    Speeds are in proportion to the gaps, so the tilt stays between its first and its last value.
    """
    widest = float(np.abs(gaps).max())
    if widest < tolerance:
        return None
    braking = (c.max_acceleration * widest) ** 0.5
    speed = min(c.max_speed, braking, min(GAIN, 0.5 / c.dt) * widest)
    return (gaps * (speed / widest))[:, None]
