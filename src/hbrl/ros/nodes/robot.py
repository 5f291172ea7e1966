"""What the node of every kind of robot does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hbrl.core.arrays import Floats
from hbrl.core.axis import Axis
from hbrl.ros.bus import Bus
from hbrl.ros.commands import CommandMessages
from hbrl.ros.node import Node

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class Robot(Node, ABC):
    """Turns its drivers' messages into an observation, and `cmd_vel` into what its limits allow.

    A subclass shows each driver's message to `accepts`, and calls `report` with each observation.
    For hardware it also gives `sensors` and `axes`, which are read while this class is made. The
    safety rules are then all in force, and the subclass has no say in them.
    """

    def __init__(self, index: int, name: str, graph: "Graph", bus: Bus) -> None:
        super().__init__(name, graph, bus)
        self.index = index
        self.messages = CommandMessages(self.online.command_fields, graph.rig.axes)
        self.sensed_at = 0.0
        """The time, in seconds as in a stamp, at which the last driver's message came."""
        self._gate = graph.pace.gate(self)

    @abstractmethod
    def limit(self, command: Sequence[float]) -> Sequence[float]:
        """Return as much of a command as the robot may follow for one tick of a simulation."""

    @abstractmethod
    def to_controller(self, command: Sequence[float]) -> Any:
        """Make the message that the robot's controller takes."""

    def sensors(self) -> Sequence[str]:
        """Name the sensors that must not fall silent."""
        return ()

    def axes(self) -> Sequence[Axis]:
        """Return the limits of each field of the command, on hardware."""
        raise NotImplementedError(f"{type(self).__name__} runs only in simulation")

    def positions(self) -> Sequence[float]:
        """Return where each axis is, if they have a travel to keep to."""
        return ()

    def hazard(self) -> tuple[str, Sequence[int]]:
        """Word an unsafe posture, if it is in one, with the sign that leads out for each axis."""
        return "", [0] * len(self.online.command_fields)

    def note_command(self, command: Sequence[float]) -> None:
        """Take note, on hardware, of what the arbiter asks for."""

    def accepts(self, sensor: str, stamp: Any, fault: str = "") -> bool:
        """Note a sensor's message, with what is wrong with it, and say whether to use it."""
        self.sensed_at = 1e-9 * self.clock.stamp()
        return self._gate.accepts(sensor, stamp, fault)

    def report(self, observation: Floats) -> None:
        """Publish what the robot senses."""
        self._gate.report(observation)

    def tend(self) -> None:
        """Let the gate do what is due."""
        self._gate.tend()

    def status(self) -> dict[str, Any]:
        """Say whether it may move, and why not."""
        return self._gate.status()

    def stop(self) -> None:
        """Make zero the last command."""
        self._gate.stop()
