"""What the node of every kind of robot does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hbrl.core.arrays import Floats
from hbrl.ros.bus import Bus
from hbrl.ros.commands import CommandMessages
from hbrl.ros.node import Node

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class Robot(Node, ABC):
    """Turns its drivers' messages into an observation, and `cmd_vel` into what its limits allow."""

    def __init__(self, index: int, name: str, graph: "Graph", bus: Bus) -> None:
        super().__init__(name, graph, bus)
        self.index, self._stopped = index, False
        self._messages = CommandMessages(self.online.command_fields, graph.rig.axes)
        self._send_sensors = self.sender(graph.sensors[index])
        self._send_command = self.sender(graph.rig.controllers()[index])
        self.listen(graph.cmd_vel[index], self._on_cmd_vel)

    @abstractmethod
    def limit(self, command: Sequence[float]) -> Sequence[float]:
        """Return as much of a command as the robot may follow."""

    @abstractmethod
    def to_controller(self, command: Sequence[float]) -> Any:
        """Make the message that the robot's controller takes."""

    def report(self, observation: Floats) -> None:
        """Publish what the robot senses."""
        self._send_sensors(self.graph.sensor_rows.pack(observation))

    def stop(self) -> None:
        """Make zero the last command, since a controller may hold its last one for ever."""
        self._stopped = True
        self._send_command(self.to_controller([0.0] * len(self.online.command_fields)))

    def _on_cmd_vel(self, message: Any) -> None:
        if not self._stopped:
            self._send_command(self.to_controller(self.limit(self._messages.unpack(message))))
