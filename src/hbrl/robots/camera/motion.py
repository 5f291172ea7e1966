"""Where the robot is and how it moves; where its target appears, and when that is reached."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from hbrl.core.lanes import Lanes
from hbrl.core.lanes_math import Dice, clip, cos, polynomial, sin, uniform, wrap
from hbrl.macro.mind import Action
from hbrl.robots.camera.floor import Arena

RADIUS = 20.0
"""The robot's, in cm."""
LONGEST_STEP = 10.0
"""In cm a cycle."""
SHARPEST_TURN = math.radians(30)
"""In radians a cycle, to either side."""
CYCLE_SECONDS = 0.3
"""How long a robot holds each action."""


class Pose(NamedTuple):
    """The robot's centre in cm, and its heading in radians anticlockwise from the x axis."""

    x: Lanes
    y: Lanes
    heading: Lanes


Motion: TypeAlias = Callable[[Arena, Pose, Action], Pose]


def random_pose(arena: Arena, dice: Dice) -> Pose:
    """Place the robot anywhere that it fits, from draws 1 to 3."""
    return Pose(
        RADIUS + (arena.width - 2 * RADIUS) * uniform(dice, 1),
        RADIUS + (arena.height - 2 * RADIUS) * uniform(dice, 2),
        2 * math.pi * (uniform(dice, 3) - 0.5),
    )


def displacement(action: Action) -> tuple[Lanes, Lanes]:
    """Return an action's turn to the left in radians, and its step in cm."""
    return (action.turn - 0.5) * (2 * SHARPEST_TURN), action.speed * LONGEST_STEP


def turn_then_advance(arena: Arena, pose: Pose, action: Action) -> Pose:
    """Move as in the paper: turn on the spot, then go straight."""
    turn, step = displacement(action)
    return _advance(arena, pose, pose.heading + turn, step, turn)


def drive_arc(arena: Arena, pose: Pose, action: Action) -> Pose:
    """Move as a robot does on one `Twist`: along an arc, whose chord is step·sin(φ)/φ long.

    The chord points φ, half of the turn, to the left of the old heading.
    """
    turn, step = displacement(action)
    half = 0.5 * turn
    chord = step * polynomial((1 / 120, -1 / 6, 1.0), half * half)
    return _advance(arena, pose, pose.heading + half, chord, turn)


def _advance(arena: Arena, pose: Pose, direction: Lanes, distance: Lanes, turn: Lanes) -> Pose:
    """Go in a direction, sliding along any wall in the way."""
    return Pose(
        clip(pose.x + distance * cos(direction), RADIUS, arena.width - RADIUS),
        clip(pose.y + distance * sin(direction), RADIUS, arena.height - RADIUS),
        wrap(pose.heading + turn),
    )


MOTIONS: dict[str, Motion] = {"paper": turn_then_advance, "arc": drive_arc}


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
