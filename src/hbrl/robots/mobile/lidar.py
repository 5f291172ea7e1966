"""The twin's lidar: rays that march through the map's distance field, and hit round obstacles."""

import math
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.core.randomness import mix
from hbrl.robots.mobile.routes import Walls, in_cells


class Rays(NamedTuple):
    """One entry for each ray. `cos` and `sin` give its direction in the robot's frame."""

    ranges: Floats
    cos: Floats
    sin: Floats
    right: Floats
    """This and the next two are room to work in."""
    up: Floats
    going: Integers


def ray_angle(ray: int, c: Any) -> float:
    """Return a ray's direction in the lidar's own frame."""
    return float(c.lidar_span * ((ray + 0.5) / c.rays - 0.5))


def march(rays: Rays, walls: Walls, x: float, y: float, heading: float, reach: float) -> None:
    """Find how far each ray goes from (x, y) to a wall, or some length beyond `reach`.

    All rays take a stride in turn, so that the processor never waits for one look-up to end before
    it starts the next, and never has to guess when a ray ends.
    """
    lengths, right, up, going, frame = rays.ranges, rays.right, rays.up, rays.going, walls.frame
    column, row = in_cells(frame, x, y)
    cos, sin = math.cos(heading), math.sin(heading)
    cos, sin = frame.cos * cos + frame.sin * sin, frame.cos * sin - frame.sin * cos
    # A lidar at the robot's edge may be pushed into a wall, and that wall may be the border.
    column = min(max(column, 1.0), walls.strides.shape[1] - 1.0)
    row = min(max(row, 1.0), walls.strides.shape[0] - 1.0)
    first, last = 0.5 * walls.strides[int(row), int(column)], reach / frame.cell + 2.0
    for ray in range(len(lengths)):
        right[ray] = cos * rays.cos[ray] - sin * rays.sin[ray]
        up[ray] = sin * rays.cos[ray] + cos * rays.sin[ray]
        lengths[ray], going[ray] = first, ray
    count = len(lengths)
    while count:
        kept = np.uint64(0)
        for place in range(count):
            one = np.uint64(going[place])  # Unsigned, so that numba checks for no negative index.
            length = lengths[one]
            at = (
                np.uint64(int(row + length * up[one])),
                np.uint64(int(column + length * right[one])),
            )
            stride = 0.5 * walls.strides[at]
            lengths[one], going[kept] = length + stride, one
            kept += np.uint64((stride > 0.0) & (length + stride < last))
        count = int(kept)
    for ray in range(len(lengths)):  # back to where it entered its last cell
        length = lengths[ray]
        across = _inside(column + length * right[ray], right[ray])
        lengths[ray] = (length - min(across, _inside(row + length * up[ray], up[ray]))) * frame.cell


def _inside(place: float, direction: float) -> float:
    """Return how far a ray has come since it last crossed a whole number on one axis."""
    fraction = place - float(np.floor(place))
    return (fraction if direction > 0.0 else 1.0 - fraction) / (abs(direction) + 1e-12)


def hit_circle(rays: Rays, ahead: float, left: float, radius: float) -> None:
    """Shorten the rays that hit a circle, whose centre is given from the lidar."""
    ranges, cos, sin = rays.ranges, rays.cos, rays.sin
    for ray in range(len(ranges)):
        along, across = ahead * cos[ray] + left * sin[ray], left * cos[ray] - ahead * sin[ray]
        inside = radius * radius - across * across
        length = along - math.sqrt(max(inside, 0.0))
        hits = (inside > 0.0) & (length > 0.0) & (length < ranges[ray])
        ranges[ray] = length if hits else ranges[ray]


def spoil(ranges: Floats, key: int, c: Any) -> None:
    """Add the noise, drop some rays, and make those that are out of range infinite."""
    for ray in range(len(ranges)):
        bits = mix(key, ray)
        # The sum of three uniform numbers is nearly normal, and far cheaper.
        three = (bits & 0x7FFF) + (bits >> 15 & 0x7FFF) + (bits >> 30 & 0x7FFF)
        noisy = ranges[ray] + c.range_noise * (three / 0x4000 - 3.0)
        lost = (bits >> 45 < c.dropout * 2**18) | (ranges[ray] > c.lidar_range)
        ranges[ray] = math.inf if lost else noisy
