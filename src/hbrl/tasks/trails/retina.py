"""The retina: the floor's colour at 4×4 points ahead of the robot, one input a point and colour."""

from collections.abc import Sequence

import numpy as np

from hbrl.core.lanes import Rows, Words, zeros
from hbrl.core.lanes_math import cos, sin
from hbrl.tasks.trails.arena import Arena, colour_at
from hbrl.tasks.trails.motion import Pose

AHEAD = (25.0, 35.0, 45.0, 55.0)
"""Each row's distance ahead of the robot's centre, in cm."""
LEFT = (-15.0, -5.0, 5.0, 15.0)
"""Each column's distance to the left, in cm."""
POINTS = len(AHEAD) * len(LEFT)
"""Points are numbered 4·row + column."""


def input_count(trails: int) -> int:
    """Return the number of inputs on a floor with so many trails."""
    return POINTS * (1 + trails)


def excite(x: Rows, point: int, colour: Words) -> None:
    """Set input colours·point + colour to 1, and the point's other inputs to 0."""
    colours = len(x) // POINTS
    for each in range(colours):
        x[colours * point + each] = (colour == each).astype(np.float32)


def sense(arena: Arena, pose: Pose, x: Rows) -> None:
    """Fill the inputs x, of shape (inputs, lives), with what the twin's retina sees."""
    c, s = cos(pose.heading), sin(pose.heading)
    for point in range(POINTS):
        ahead, left = AHEAD[point // len(LEFT)], LEFT[point % len(LEFT)]
        colour = colour_at(arena, pose.x + ahead * c - left * s, pose.y + ahead * s + left * c)
        excite(x, point, colour)


def encode(colours: Sequence[int], trails: int) -> Rows:
    """Return one life's inputs, shape (inputs, 1), from the colour seen at each point."""
    x = zeros(input_count(trails), 1)
    for point, colour in enumerate(colours):
        excite(x, point, np.array([colour], np.uint32))
    return x
