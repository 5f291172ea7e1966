"""A reward for any mobile base: metres driven forward, less a cost for near obstacles and bumps."""

import math
from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats

JUMP = 1.0
"""Metres between two poses beyond which the odometry was reset, and the robot has not moved."""


class Pose(NamedTuple):
    """Metres, and radians."""

    x: float
    y: float
    heading: float


def progress(before: Pose, after: Pose) -> float:
    """Return Δposition · heading. Turning on the spot earns nothing, and backing up loses."""
    dx, dy = after.x - before.x, after.y - before.y
    if math.hypot(dx, dy) > JUMP:
        return 0.0
    return dx * math.cos(after.heading) + dy * math.sin(after.heading)


def nearness(ranges: Floats, shortest: float, longest: float, near: float) -> float:
    """Return max(0, 1 − distance/near) for a scan's nearest obstacle.

    By REP 117, −inf is too close to measure, and NaN or a value outside the limits is no reading.
    """
    if np.isneginf(ranges).any():
        return 1.0
    valid = ranges[(ranges > 0) & (ranges >= shortest) & (ranges <= longest)]
    return 1.0 - float(valid.min(initial=near)) / near
