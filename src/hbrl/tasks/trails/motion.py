"""Where the robot is, and how an action moves it."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from hbrl.core.lanes import Lanes
from hbrl.core.lanes_math import clip, cos, polynomial, sin, wrap
from hbrl.core.lanes_random import Dice, uniform
from hbrl.macro.decision import Action
from hbrl.tasks.trails.arena import Arena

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
