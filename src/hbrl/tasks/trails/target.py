"""The target: where it appears, and when the robot has reached it. The retina cannot see it."""

from typing import NamedTuple

import numpy as np

from hbrl.core.lanes import Lanes
from hbrl.core.lanes_math import cos, sin
from hbrl.core.lanes_random import Dice, uniform
from hbrl.tasks.trails.arena import Arena
from hbrl.tasks.trails.motion import LONGEST_STEP, Pose

TARGET_RADIUS = 30.0
CORNER_AHEAD, CORNER_ASIDE = 60.0, 20.0
"""Where the retina's two front corners are, in cm from the robot's centre."""


class Target(NamedTuple):
    """Its centre, in cm."""

    x: Lanes
    y: Lanes


def place_target(arena: Arena, trail: int, dice: Dice, draw: int = 4) -> Target:
    """Put a target anywhere on a trail's centre line."""
    line = arena.lines[trail]
    point = (uniform(dice, draw) * line.shape[1]).astype(np.uint32)
    return Target(np.take(line[0], point), np.take(line[1], point))


def reach(arena: Arena, pose: Pose, target: Target, trail: int, dice: Dice) -> tuple[Lanes, Target]:
    """Return the reward and the next target: 1 and a new one if a front corner touches this one."""
    c, s = cos(pose.heading), sin(pose.heading)
    dx, dy = target.x - pose.x, target.y - pose.y
    beyond = dx * c + dy * s - CORNER_AHEAD
    aside = np.maximum(dy * c - dx * s, dx * s - dy * c) - CORNER_ASIDE
    touched = beyond * beyond + aside * aside <= TARGET_RADIUS**2
    new = place_target(arena, trail, dice, 0)
    kept = Target(np.where(touched, new.x, target.x), np.where(touched, new.y, target.y))
    return touched.astype(np.float32), kept


def par_rate(length: float) -> float:
    """Return the targets a cycle at full speed along a loop: the next is half a lap away."""
    return LONGEST_STEP / (length / 2)
