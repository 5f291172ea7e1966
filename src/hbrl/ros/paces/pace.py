"""All that differs between simulation and hardware. The nodes are the same in both."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from rclpy.qos import QoSProfile

from hbrl.core.arrays import Floats
from hbrl.ros.node import Node
from hbrl.ros.topic import Topic
from hbrl.runs.online import Transition

if TYPE_CHECKING:
    from hbrl.ros.nodes.arbiter import Arbiter
    from hbrl.ros.nodes.robot import Robot


class Gate(ABC):
    """Stands between a robot's `cmd_vel` and its controller."""

    @abstractmethod
    def report(self, observation: Floats) -> None:
        """Publish what the robot senses."""

    @abstractmethod
    def stop(self) -> None:
        """Make zero the last command, since a controller may hold its last one for ever."""

    def accepts(self, sensor: str, stamp: Any, fault: str = "") -> bool:
        """Note a sensor's message, with what is wrong with it, and say whether to use it."""
        return True

    def tend(self) -> None:  # noqa: B027 - lock-step has no use for the wall clock
        """Do what is due by the wall clock."""

    def status(self) -> dict[str, Any]:
        """Return the robot's `Node.status`."""
        return {}


class Conductor(ABC):
    """Tells the arbiter when to decide, and which episode and tick it is."""

    episode = tick = 0

    @abstractmethod
    def tend(self) -> None:
        """Do what is due by the wall clock, or since the mode has changed."""

    @abstractmethod
    def activity(self) -> str:
        """Say in a few words what the robots are doing."""


class Pace(ABC):
    """A graph chooses one, and each node takes its part from it."""

    simulated: ClassVar[bool]
    """Whether a world node stands in for the drivers, and all their readings share a tick."""
    last: ClassVar[str]
    """The node that knows when the run is over."""

    @abstractmethod
    def qos(self, topic: Topic) -> tuple[QoSProfile, QoSProfile]:
        """Return what a topic's publishers offer, and what its subscribers ask for."""

    @abstractmethod
    def gate(self, robot: "Robot") -> Gate:
        """Make a robot's part."""

    @abstractmethod
    def conductor(self, arbiter: "Arbiter") -> Conductor:
        """Make the arbiter's part."""

    @abstractmethod
    def judge(self, critic: Node) -> Callable[[Transition], Floats]:
        """Make the critic's part, which gives each robot's reward."""

    @abstractmethod
    def clock(self, recorder: Node) -> Callable[[], int]:
        """Make the recorder's part, which gives a message's time in the bag, in nanoseconds."""

    @abstractmethod
    def expendable(self, learners: Sequence[str]) -> list[str]:
        """Return the nodes whose death does not end the run."""
