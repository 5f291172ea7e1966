"""A reward for any mobile base: metres driven forward, less a cost for near obstacles and bumps."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.core.arrays import Floats

JUMP = 1.0
"""Metres between two poses beyond which the odometry was reset, and the robot has not moved."""
BODY_SPREAD = 0.1
"""Metres by which a lidar's noise may move the readings of one distance."""
BODY_PROOF = 2.0
"""Metres driven plus radians turned, after which an obstacle would have changed its distance."""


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


def readings(ranges: Floats, shortest: float, longest: float) -> Floats:
    """Return a scan's distances, with NaN where a ray has hit nothing or has no reading.

    By REP 117, −inf is too close to measure, and NaN or a value outside the limits is no reading.
    """
    valid = np.isfinite(ranges) & (ranges > 0) & (ranges >= shortest) & (ranges <= longest)
    return np.where(np.isneginf(ranges), 0.0, np.where(valid, ranges, np.nan))


def nearness(distances: Floats, near: float) -> float:
    """Return max(0, 1 − distance/near) for the nearest of a scan's `readings`."""
    return 1.0 - float(np.nanmin(distances, initial=near)) / near


class BodyRays:
    """Finds the rays of a lidar that hit the robot itself, and so would cost in every scan.

    Such a ray is near in at least half of the scans, and its distance has never changed by more
    than `BODY_SPREAD`, although the robot has moved by `BODY_PROOF`.
    """

    def __init__(self, near: float) -> None:
        self._near = near
        self._least: Floats
        self._most: Floats
        self._reset(0)

    def move(self, before: Pose, after: Pose) -> None:
        """Note a step of the odometry."""
        turn = math.remainder(after.heading - before.heading, math.tau)
        if math.isfinite(step := abs(progress(before, after)) + abs(turn)):
            self._moved += step

    def see(self, distances: Floats) -> None:
        """Note a scan's `readings`."""
        if len(distances) != len(self._hits):
            self._reset(len(distances))
        self._scans += 1
        self._hits += distances < self._near
        self._least, self._most = np.fmin(self._least, distances), np.fmax(self._most, distances)

    def mask(self) -> NDArray[np.bool_]:
        """Say of each ray whether it hits the body."""
        steady = self._most - self._least <= BODY_SPREAD
        return steady & (2 * self._hits >= self._scans) & (self._moved >= BODY_PROOF)

    def _reset(self, rays: int) -> None:
        self._moved, self._scans, self._hits = 0.0, 0, np.zeros(rays, np.int64)
        self._least = self._most = np.full(rays, np.nan)
