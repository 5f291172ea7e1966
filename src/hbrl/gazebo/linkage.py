"""Where the passive joints between the lifts and the load stand, given the lifts' heights."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

BEARINGS = (0.0, math.tau / 3, 2 * math.tau / 3)
"""The angle of each lift around the load, in radians."""


class Support(NamedTuple):
    """The positions of one lift's passive joints."""

    swivel: tuple[float, float, float]
    """The ball joint's rotation vector in the lift's frame, in radians."""
    slide: float
    """How far the rod has slid out of its clamp, in metres."""


def supports(heights: Sequence[float], radius: float) -> list[Support]:
    """Solve the linkage for lifts at `heights` on a circle of `radius`, both in metres.

    The load lies in the plane through the supports, which rises by the tilt τ towards the bearing
    φ, and it does not twist. So each swivel turns by τ about the plane's level line. The plane
    stretches the supports' triangle by s = 1/cos τ along φ, and the three rods still meet at 120°
    if the one at bearing θ slides out by `radius·(s - 1)·(1/2 + cos(2φ + θ))`.
    """
    gradient = sum(map(cmath.rect, heights, BEARINGS)) / (1.5 * radius)
    slope, uphill = cmath.polar(gradient)
    tilt, stretch = math.atan(slope), math.hypot(1, slope)
    return [
        Support(
            (tilt * math.sin(uphill - bearing), -tilt * math.cos(uphill - bearing), 0.0),
            radius * (stretch - 1) * (0.5 + math.cos(2 * uphill + bearing)),
        )
        for bearing in BEARINGS
    ]
