"""How a task meets ROS and Gazebo: what its robot reads, how it senses, and what it commands."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.core.arrays import Floats
from hbrl.core.commands import CommandTopic, Joint
from hbrl.core.errors import InputError
from hbrl.core.motion_model import MotionModel


class Readings(dict[str, Any]):
    """The latest message on each of a robot's topics, by the topic's name.

    Attributes:
        robot: The number of the robot that senses, in a team.
        positions: Those of all the commanded joints of the team, in their order.
        velocities: The same joints' velocities, or zero where the driver gives none.
        command: The command that this robot was last given, before its limits.
        time: In seconds, on a clock whose zero means nothing.
        memory: For `sense` to keep things in. It is emptied when a simulated episode starts.
    """

    def __init__(self, robot: int = 0, joints: int = 0, fields: int = 0) -> None:
        self.robot = robot
        self.positions, self.velocities = [0.0] * joints, [0.0] * joints
        self.command: Sequence[float] = [0.0] * fields
        self.time = 0.0
        self.memory: dict[str, Any] = {}


class OccupancyMap(NamedTuple):
    """A map of the floor, as in a `nav_msgs/OccupancyGrid`."""

    cells: NDArray[np.int8]
    """(rows, columns), from the bottom row up: 0 is free, 100 occupied and -1 unknown."""
    resolution: float
    """A cell's side, in metres."""
    origin: tuple[float, float, float]
    """The x, y and yaw of the first cell's outer corner."""


class World(ABC):
    """A simulation that stands where a robot's drivers and controllers do: the twin, or Gazebo.

    The nodes step it in lock-step, the stand-in steps it by the wall clock, and `hbrl evaluate`
    steps it with no ROS at all.
    """

    dt: float
    """The seconds that one step takes."""

    @abstractmethod
    def reset(self, start: Any) -> None:
        """Go to the start of an episode. For a `Task`, that is its state and its random stream."""

    @abstractmethod
    def step(self, commands: Sequence[Sequence[float]]) -> None:
        """Follow for one step what each robot's controller has been told."""

    @abstractmethod
    def read(self, readings: Readings) -> None:
        """Fill in the joints and the blank messages that the drivers would publish now."""

    def close(self) -> None:  # noqa: B027 - a twin holds nothing
        """Free the simulator."""


@dataclass(frozen=True, kw_only=True)
class Robot:
    """A robot, or a team, as its drivers and controllers present it.

    Its functions are ordinary Python. `c` is the task's constants, and `o` an observation.

    Attributes:
        readings: The message type of each topic that it reads, such as
            `{"scan": "sensor_msgs/LaserScan"}`. Commanded joints are read without being listed.
        occasional: The same for topics that may be silent, such as goals. Only a real robot reads
            them, and each is among the readings once it has been heard.
        sense: `sense(readings, c)` returns the observation. A real robot senses whenever its joints
            have all been heard anew or, if it has none, its first topic. To raise is to trip it.
        command: The topic of its controller, or a list with one for each robot of a team.
        hazard: `hazard(o, readings, c)` returns None while all is safe. Otherwise it returns the
            words that trip a real robot, and for each field of the command the sign of a jog that
            leads out.
        way_to: `way_to(state, observations, c)` returns the team's commands that lead real robots
            toward a start state, or None once they are there. Without it, each of their episodes
            begins where the last one ended.
        state_of: `state_of(observations, c)` returns the twin's state, as far as the task's `score`
            reads it. Without it, only the twin gives a performance. `hbrl fit` needs the whole
            state, with NaN for what sensors cannot tell.
        motion_model: What `hbrl fit` runs in place of the whole twin.
        simulate: `simulate(state, readings, c)` fills in the readings from the twin's state, so
            that the twin can stand behind the robot's own topics.
        model: Its SDF, URDF or xacro file for Gazebo. A relative path starts at the task's file.
        world: The world's SDF file; by default an empty floor. It may hold the robot itself.
        place: `place(state, c)` says where things are in a start state: by name, a joint's
            position, or a model's (x, y, yaw) or (x, y, z, yaw). The robot's model is `robot`.
        gazebo_topics: The Gazebo topic behind a ROS topic, where it cannot be told by its name.
        gazebo: `gazebo(task, gui)` starts a `World` of your own making, in place of `model`.
        takes_files: Whether that world uses `task.robot.model` and `task.robot.world`, so that a
            user may name them.
        map: What lies under the `x` and `y` of its observation, for reports and RViz.
        markers: `markers(observations, controllers, c)` returns `visualization_msgs/Marker`s.
        unrecorded: The readings that are left out of the bag.
        binding: The constants that a policy must have been trained with, to run on hardware.
    """

    readings: Mapping[str, str] = field(default_factory=dict)
    occasional: Mapping[str, str] = field(default_factory=dict)
    sense: Callable[[Readings, Any], Any]
    command: CommandTopic | Sequence[CommandTopic]
    hazard: Callable[[Any, Readings, Any], tuple[str, Sequence[int]] | None] | None = None
    way_to: Callable[[Any, Floats, Any], Floats | None] | None = None
    state_of: Callable[[Floats, Any], Any] | None = None
    motion_model: MotionModel | None = None
    simulate: Callable[[Any, Readings, Any], None] | None = None
    model: str | Path | None = None
    world: str | Path | None = None
    place: Callable[[Any, Any], Mapping[str, Any]] | None = None
    gazebo_topics: Mapping[str, str] = field(default_factory=dict)
    gazebo: Callable[[Any, bool], World] | None = None
    takes_files: bool = False
    map: OccupancyMap | None = None
    markers: Callable[[Sequence[Sequence[float]], Sequence[str], Any], list[Any]] | None = None
    unrecorded: Collection[str] = ()
    binding: Sequence[str] = ("dt", "robots")

    @cached_property
    def commands(self) -> Sequence[CommandTopic]:
        """Each robot's `command`."""
        return self.command if isinstance(self.command, list | tuple) else [self.command]  # type: ignore[list-item]

    @cached_property
    def joints(self) -> Sequence[Joint]:
        """All the commanded joints of the team."""
        return [joint for each in self.commands for joint in each.joints]

    def own_joints(self, robot: int) -> slice:
        """Return where one robot's joints are among `joints`."""
        first = sum(len(each.joints) for each in self.commands[:robot])
        return slice(first, first + len(self.commands[robot].joints))

    def blank_readings(self, robot: int = 0) -> Readings:
        """Return one robot's readings before any message has come."""
        return Readings(robot, len(self.joints), len(self.commands[robot].limits))

    def observation(self, readings: Readings, c: Any, fields: Sequence[str]) -> Floats:
        """Call `sense`, and raise an `InputError` unless it gives a number for each field."""
        sensed = self.sense(readings, c)
        try:
            if sensed is not None:
                return np.asarray(sensed, float).reshape(len(fields))
        except (TypeError, ValueError):
            pass
        raise InputError(f"sense: should return ({', '.join(fields)}), not {sensed!r:.80}")

    @property
    def in_gazebo(self) -> bool:
        """Whether it has a model, a world, or a Gazebo world of its own making."""
        return bool(self.model or self.world or self.gazebo)


def full_type(message_type: str) -> str:
    """Return a message's type as ROS writes it: `sensor_msgs/Imu` is `sensor_msgs/msg/Imu`."""
    return message_type if "/msg/" in message_type else message_type.replace("/", "/msg/", 1)
