"""The twin in a robot's terms: twists and poses in metres and seconds, and images."""

import cmath
import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.core.arrays import Floats, Integers
from hbrl.core.lanes import Rows
from hbrl.core.robot import Readings, World
from hbrl.macro.mind import Action, MacroDecision
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.floor import Floor
from hbrl.robots.camera.motion import CYCLE_SECONDS, LONGEST_STEP, SHARPEST_TURN, Pose
from hbrl.robots.camera.retina import AHEAD, LEFT, POINTS, encode
from hbrl.robots.camera.twin import Twin
from hbrl.robots.camera.vision import WHOLE_IMAGE, Corners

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


class Start(NamedTuple):
    """How one of a life's episodes begins."""

    place: Place | None
    """None has the robot go on from where it is."""
    target: Callable[[Place], tuple[float, float]] | None = None
    """Takes the robot's place at each cycle, and gives the target's for a window to show."""


class FloorWorld(World):
    """A floor with the robot on it.

    Attributes:
        corners: Where its images show the retina's patch.
        reading: What the sensors give now.
        origin: Takes a place on the floor to the odometry's frame, if that is another.
    """

    corners: Corners
    reading: Reading
    origin: Place | None = None
    _twist = STILL

    @abstractmethod
    def put(self, place: Place) -> Reading:
        """Put the robot somewhere, at rest."""

    @abstractmethod
    def drive(self, twist: Twist) -> Reading:
        """Hold a twist for one cycle."""

    def reset(self, start: Start) -> None:
        """Begin an episode."""
        if start.place is not None:
            self.reading, self._twist = self.put(start.place), STILL

    def step(self, commands: Sequence[Sequence[float]]) -> None:
        """Hold the robot's twist for one cycle."""
        self._twist = Twist(*commands[0])
        self.reading = self.drive(self._twist)

    def read(self, readings: Readings) -> None:
        """Fill in the image, and the odometry with the frames of REP 105."""
        (image, odometry), (rgb, place) = readings.values(), self.reading
        image.height, image.width, _ = rgb.shape
        image.header.frame_id, image.encoding, image.step = "camera", "rgb8", 3 * image.width
        image.data.frombytes(rgb.tobytes())
        place = self.origin.then(place) if self.origin else place
        odometry.header.frame_id, odometry.child_frame_id = "odom", "base_link"
        position, turn = odometry.pose.pose.position, odometry.pose.pose.orientation
        position.x, position.y = place.x, place.y
        turn.z, turn.w = math.sin(place.heading / 2), math.cos(place.heading / 2)
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = self._twist


class TwinFloor(FloorWorld):
    """The twin as a `World`. Its image has one pixel for each of the retina's points."""

    corners, dt = WHOLE_IMAGE, CYCLE_SECONDS

    def __init__(self, constants: TrailsConstants) -> None:
        self._twin = Twin(constants, np.zeros(1, np.uint32))
        self._palette = constants.load_floor().palette

    def put(self, place: Place) -> Reading:
        """Put the robot somewhere."""
        self._twin.pose = place.pose()
        return self._read()

    def drive(self, twist: Twist) -> Reading:
        """Move as the twin does."""
        self._twin.move(twist.action())
        return self._read()

    def _read(self) -> Reading:
        seen = self._twin.look().reshape(len(AHEAD), len(LEFT))
        return Reading(self._palette[seen[::-1, ::-1]], Place.of(self._twin.pose))


def fastest(dt: float) -> Twist:
    """Return the most that any action asks of a robot whose cycle takes `dt` seconds."""
    return Twist(LONGEST_STEP * CM / dt, SHARPEST_TURN / dt)


def _lanes(*numbers: float) -> NDArray[np.float32]:
    return np.array(numbers, np.float32)[:, None]


OBSERVATION_FIELDS = (*Place._fields, *(f"retina_{point}" for point in range(POINTS)))
"""Only the critic reads the place. The policy sees the retina alone."""
DECISION_FIELDS = (
    "controller",
    *Twist._fields,
    "preference",
    *(f"{part}.{field}" for part in ("intended", "action") for field in Action._fields),
)


def observation_row(place: Place, retina: Integers) -> Floats:
    """Make an observation from where the robot is and the colours that it sees."""
    return np.concatenate([place, retina])[None]


def place_in(observation: Floats) -> Place:
    """Return where the robot was."""
    return Place(*observation[0, : len(Place._fields)].tolist())


def inputs_in(observation: Floats, trails: int) -> Rows:
    """Return the retina's inputs, shape (inputs, 1)."""
    return encode(observation[0, len(Place._fields) :], trails)


def decision_row(controller: int, decision: MacroDecision, dt: float) -> Floats:
    """Lay a decision out, with the twist that carries it out in `dt` seconds."""
    numbers = np.concatenate([decision.preference, *decision.intended, *decision.action])
    return np.array([[controller, *Twist.of(decision.action, dt), *numbers.tolist()]])


def decision_in(row: Floats) -> MacroDecision:
    """Undo `decision_row`."""
    preference, *numbers = row[0, 1 + len(Twist._fields) :, None].astype(np.float32)
    macro = row[0, :1].astype(np.uint32)
    return MacroDecision(macro, preference, Action(*numbers[:2]), Action(*numbers[2:]))
