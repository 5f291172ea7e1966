"""The retina: the floor's colour at 4×4 points ahead of the robot, one input a point and colour."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hbrl.core.lanes import Rows, look_up, zeros
from hbrl.core.lanes_math import cos, sin
from hbrl.robots.camera.floor import Arena, pixel_at
from hbrl.robots.camera.motion import Pose

AHEAD = (25.0, 35.0, 45.0, 55.0)
"""Each row's distance ahead of the robot's centre, in cm."""
LEFT = (-15.0, -5.0, 5.0, 15.0)
"""Each column's distance to the left, in cm."""
POINTS = len(AHEAD) * len(LEFT)
"""Points are numbered 4·row + column."""


def input_count(trails: int) -> int:
    """Return the number of inputs on a floor with so many trails."""
    return POINTS * (1 + trails)


def look(arena: Arena, pose: Pose, seen: NDArray[np.uint32]) -> None:
    """Fill `seen`, of shape (points, lives), with the colour at each point of the twin's retina."""
    c, s = cos(pose.heading), sin(pose.heading)
    for row, ahead in enumerate(AHEAD):
        x, y = pose.x + ahead * c, pose.y + ahead * s
        for column, left in enumerate(LEFT):
            seen[len(LEFT) * row + column] = pixel_at(arena, x - left * s, y + left * c)
    look_up(arena.pixels, seen)


def excite(seen: NDArray[np.uint32], x: Rows) -> None:
    """Set each input colours·point + colour to 1 if the point has that colour, and to 0 if not."""
    colours = len(x) // POINTS
    for colour in range(colours):
        for point in range(POINTS):
            x[colours * point + colour] = (seen[point] == colour).astype(np.float32)


def encode(colours: ArrayLike, trails: int) -> Rows:
    """Return the inputs, shape (inputs, lives), from 16 colours, or from 16 for each life."""
    seen = np.asarray(colours, np.uint32).reshape(POINTS, -1)
    x = zeros(input_count(trails), seen.shape[1])
    excite(seen, x)
    return x


def as_grids(weights: ArrayLike) -> NDArray[np.float64]:
    """Lay weights (..., inputs) out as (..., colours, 4, 4), with ahead up and left on the left."""
    rows = np.asarray(weights, float)
    grids = np.moveaxis(rows.reshape(*rows.shape[:-1], len(AHEAD), len(LEFT), -1), -1, -3)
    return grids[..., ::-1, ::-1]
