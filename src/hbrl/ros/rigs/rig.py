"""What the graph needs to know of a kind of robot."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from builtin_interfaces.msg import Time
from visualization_msgs.msg import Marker

from hbrl.core.arrays import Floats
from hbrl.ros.bus import Bus
from hbrl.ros.markers import label
from hbrl.ros.node import Node
from hbrl.ros.nodes.robot import Robot
from hbrl.ros.topic import Topic
from hbrl.runs.online import Online
from hbrl.runs.settings import Settings

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class Drivers(ABC):
    """A simulated world behind the topics that real drivers and controllers have."""

    @abstractmethod
    def reset(self, start: int) -> None:
        """Go to the start state of this number."""

    @abstractmethod
    def step(self, commands: Sequence[Any]) -> None:
        """Follow one controller message a robot for one tick."""

    @abstractmethod
    def publish(self, now: Time) -> None:
        """Publish what the sensors read."""

    @abstractmethod
    def score(self, tick: int) -> float:
        """Return the part of the performance that the tick just taken has earned."""

    def close(self) -> None:  # noqa: B027 - the twin holds nothing
        """Free the simulator."""


class Rig(ABC):
    """The two sides of a robot's drivers, and the topics between them."""

    axes: ClassVar[tuple[str, ...]] = ()
    """Where each field of the command goes in a twist. Empty if the command is no velocity."""
    backends: ClassVar[tuple[str, ...]] = ("gazebo", "twin")
    """The default first."""
    binding: ClassVar[tuple[str, ...]] = ("dt", "robots")
    """The constants that a policy must have been trained with, to run on hardware."""

    @abstractmethod
    def __init__(self, settings: Settings, online: Online) -> None: ...

    @abstractmethod
    def readings(self) -> list[Topic]:
        """Return the topics that drivers publish."""

    @abstractmethod
    def controllers(self) -> list[Topic]:
        """Return the topic that each robot's controller takes commands on."""

    @abstractmethod
    def robot(self, index: int, name: str, graph: "Graph", bus: Bus) -> Robot:
        """Make one robot's node."""

    @abstractmethod
    def drivers(self, world: Node) -> Drivers:
        """Start the simulated world, which publishes through this node."""

    def recorded(self) -> list[Topic]:
        """Return those of the drivers' topics that go into the bag."""
        return self.readings()

    def scorer(self) -> Callable[[Floats, int], float]:
        """Make `score(observations, tick)`, for hardware. NaN says that sensors cannot tell."""
        return lambda _observations, _tick: math.nan

    def way_to(self, start: int) -> Callable[[Floats], Floats | None]:
        """Make the function from real robots' observations to commands, or None at the start."""
        return lambda _observations: None

    def markers(
        self, observations: Sequence[Sequence[float]], controllers: Sequence[str]
    ) -> list[Marker]:
        """Picture the robots, and the behavior that controls each."""
        return [label(robot, name, (0, 0, 0.2 * robot)) for robot, name in enumerate(controllers)]
