"""The limits on one axis of a robot, which the twin and the robot's node share."""

import math
from typing import NamedTuple

import numpy as np


class Limits(NamedTuple):
    """What an axis may do, in metres (or radians) and seconds."""

    speed: float = math.inf
    acceleration: float = math.inf
    low: float = -math.inf
    high: float = math.inf


def limited(wanted: float, speed: float, position: float, limits: Limits, dt: float) -> float:
    """Return the speed nearest to `wanted` that an axis may hold for the next `dt` seconds.

    Args:
        wanted: The commanded speed. NaN means stop.
        speed: The speed that this function gave a tick ago.
        position: Where the axis is. Outside its travel, it may only come back. NaN means stop.
        limits: The axis's limits. Travel outranks acceleration where they conflict.
        dt: The tick's length.
    """
    wanted = 0.0 if math.isnan(wanted) else min(max(wanted, -limits.speed), limits.speed)
    down, up = _within(position - limits.low, dt), _within(limits.high - position, dt)
    if not math.isinf(limits.acceleration):
        change = limits.acceleration * dt
        wanted = min(max(wanted, speed - change), speed + change)
        down, up = _approach(down, change), _approach(up, change)
    return min(max(wanted, -down), up)


def _within(room: float, dt: float) -> float:
    """Return the speed that covers `room` in one tick."""
    # A loop works out the reciprocal once, where it would divide every time.
    return room * (1.0 / dt) if room > 0.0 else 0.0


def _approach(at_once: float, change: float) -> float:
    """Return the highest speed from which braking by `change` a tick stops within dt·`at_once`.

    From v, an axis that brakes for n more ticks covers dt·((n + 1)·v - change·n·(n + 1)/2).
    """
    if at_once <= change or math.isinf(8.0 * at_once / change):
        return at_once
    n = float(np.floor((math.sqrt(1.0 + 8.0 * at_once / change) - 1.0) / 2.0))
    return at_once / (n + 1.0) + change * n / 2.0
