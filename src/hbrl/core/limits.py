"""The limits on one axis of a robot, which the twin and the robot's node share."""

import math
from typing import NamedTuple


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
        position: Where the axis is. Outside its travel, it may only come back.
        limits: The axis's limits. Travel outranks acceleration where they conflict.
        dt: The tick's length.
    """
    change = limits.acceleration * dt
    wanted = 0.0 if math.isnan(wanted) else min(max(wanted, -limits.speed), limits.speed)
    wanted = min(max(wanted, speed - change), speed + change)
    down = _approach(position - limits.low, change, dt)
    up = _approach(limits.high - position, change, dt)
    return min(max(wanted, -down), up)


def _approach(room: float, change: float, dt: float) -> float:
    """Return the highest speed from which braking by `change` a tick stops within `room`.

    From v, an axis that brakes for n more ticks covers dt·((n + 1)·v - change·n·(n + 1)/2).
    """
    at_once = max(room, 0.0) / dt
    if at_once <= change or math.isinf(at_once):
        return at_once
    n = math.floor((math.sqrt(1.0 + 8.0 * at_once / change) - 1.0) / 2.0)
    return at_once / (n + 1) + change * n / 2.0
