"""The twin in a robot's terms: twists and poses in metres and seconds, and images."""

import cmath
import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hbrl.macro.decision import Action
from hbrl.tasks.trails.camera import WHOLE_IMAGE, Corners
from hbrl.tasks.trails.constants import TrailsConstants
from hbrl.tasks.trails.floor import Floor
from hbrl.tasks.trails.motion import CYCLE_SECONDS, LONGEST_STEP, SHARPEST_TURN, Pose
from hbrl.tasks.trails.retina import AHEAD, LEFT
from hbrl.tasks.trails.twin import Twin

CM = 0.01


class Twist(NamedTuple):
    """A command to a differential drive."""

    speed: float
    """Forwards, in m/s."""
    turn: float
    """To the left, in rad/s."""

    @classmethod
    def of(cls, action: Action, dt: float = CYCLE_SECONDS) -> "Twist":
        """Return the twist that carries out one life's action in a cycle of `dt` seconds."""
        top = fastest(dt)
        return cls(action.speed.item() * top.speed, (2 * action.turn.item() - 1) * top.turn)

    def action(self) -> Action:
        """Undo `of`."""
        top = fastest(CYCLE_SECONDS)
        return Action(*_lanes((self.turn / top.turn + 1) / 2, self.speed / top.speed))


STILL = Twist(0.0, 0.0)


class Place(NamedTuple):
    """Where a robot is, in m from the floor's bottom left corner, and its heading in radians."""

    x: float
    y: float
    heading: float

    @classmethod
    def of(cls, pose: Pose) -> "Place":
        """Convert one life's pose."""
        return cls(pose.x.item() * CM, pose.y.item() * CM, pose.heading.item())

    def pose(self) -> Pose:
        """Undo `of`."""
        return Pose(*_lanes(self.x / CM, self.y / CM, self.heading))

    def then(self, move: "Place") -> "Place":
        """Return where a robot gets from here by a move in its own frame."""
        end = complex(self.x, self.y) + complex(move.x, move.y) * cmath.rect(1, self.heading)
        return Place(end.real, end.imag, math.remainder(self.heading + move.heading, math.tau))

    def inverse(self) -> "Place":
        """Return the move that leads from here to the origin."""
        return Place(0.0, 0.0, -self.heading).then(Place(-self.x, -self.y, 0.0))

    def outside(self, floor: Floor) -> float:
        """Return how far beyond a floor's edge it is, or 0."""
        height, width = floor.colours.shape
        return max(0.0, -self.x, -self.y, self.x - width * CM, self.y - height * CM)


class Reading(NamedTuple):
    """What a robot's sensors give at one moment."""

    image: NDArray[np.uint8]
    """Red, green and blue, shape (height, width, 3)."""
    place: Place


class World(Protocol):
    """A floor with a robot on it, in the twin or in a simulator."""

    corners: Corners
    """Where its images show the retina's patch."""

    def reset(self, place: Place) -> Reading:
        """Put the robot somewhere, at rest."""

    def step(self, twist: Twist) -> Reading:
        """Hold a twist for one cycle."""

    def show_target(self, x: float, y: float) -> None:
        """Mark where the target is, in m, for anyone who watches."""

    def close(self) -> None:
        """Free it."""


class TwinWorld:
    """The twin as a `World`. Its image has one pixel for each of the retina's points."""

    corners: Corners = WHOLE_IMAGE

    def __init__(self, constants: TrailsConstants) -> None:
        self._twin = Twin(constants, np.zeros(1, np.uint32))
        self._palette = constants.load_floor().palette

    def reset(self, place: Place) -> Reading:
        """Put the robot somewhere."""
        self._twin.pose = place.pose()
        return self._read()

    def step(self, twist: Twist) -> Reading:
        """Move as the twin does."""
        self._twin.move(twist.action())
        return self._read()

    def show_target(self, x: float, y: float) -> None:
        """Do nothing, since the twin has no window."""

    def close(self) -> None:
        """Do nothing, since the twin holds nothing."""

    def _read(self) -> Reading:
        seen = self._twin.look().reshape(len(AHEAD), len(LEFT))
        return Reading(self._palette[seen[::-1, ::-1]], Place.of(self._twin.pose))


def fastest(dt: float) -> Twist:
    """Return the most that any action asks of a robot whose cycle takes `dt` seconds."""
    return Twist(LONGEST_STEP * CM / dt, SHARPEST_TURN / dt)


def _lanes(*numbers: float) -> NDArray[np.float32]:
    return np.array(numbers, np.float32)[:, None]
