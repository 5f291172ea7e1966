"""A robot's node: it senses what its drivers publish, and keeps its commands within limits."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from functools import partial
from typing import Any

from sensor_msgs.msg import JointState

from hbrl.core.arrays import Floats
from hbrl.ros.graph import RobotGraph
from hbrl.ros.node import Node
from hbrl.ros.nodes.override import Override
from hbrl.ros.transport.bus import Bus
from hbrl.ros.transport.topic import Topic


class RobotNode(Node, ABC):
    """Gathers the robot's `Readings`, and calls `sense` when they are due.

    A *sensor* is one commanded joint or one other topic. Joints are told by their names, so they
    may come in any order, and in any number of messages.

    Attributes:
        sensors: The name of each sensor, the joints' first.
    """

    graph: RobotGraph
    shows = ("constants", "hardware")

    def __init__(self, name: str, graph: RobotGraph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        index, self.robot = graph.robots.index(name), graph.online.robot
        self.own, self.readings = graph.robot_topics[index], self.robot.blank_readings(index)
        self.own_joints, self.control = self.robot.own_joints(index), self.own.command.control()
        self.sensors = [f"{joint.name} on {joint.topic}" for joint in self.robot.joints]
        self.sensors += self.robot.readings
        self._compressed: dict[str, Any] = {}
        """The images that have come since the last observation, by their readings' names."""
        self._awaited = set(self.sensors)
        self._send_sensors = self.sender(self.own.sensors)

        places: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for place, joint in enumerate(self.robot.joints):
            places[joint.topic][joint.name] = place
        for topic in graph.readings:
            self.listen(topic, partial(self._on_reading, topic, places[topic.name]))

    @abstractmethod
    def accepts(self, sensor: str, message: Any, fault: str = "") -> bool:
        """Note a sensor's message, with what is wrong with it, and say whether to use it."""

    @abstractmethod
    def sense(self) -> list[str]:
        """Publish an observation of the readings, and return the sensors to await for the next."""

    def observation(self) -> Floats:
        """Return what the robot's own `sense` makes of the readings."""
        online = self.graph.online
        for name in list(self._compressed):  # Only now, since a camera may be faster than the task.
            from hbrl.ros.images import decompressed

            try:
                self.readings[name] = decompressed(self._compressed[name])
            except ValueError as error:
                raise ValueError(f"{name}/compressed {error}") from None
            del self._compressed[name]
        return self.robot.observation(self.readings, online.constants, online.observation_fields)

    def _on_reading(self, topic: Topic, joints: dict[str, int], message: Any) -> None:
        if joints:
            self._take_joints(joints, message)
        if (name := topic.image or topic.name) in self.robot.readings and self.accepts(
            name, message
        ):
            (self._compressed if topic.image else self.readings)[name] = message
            self._awaited.discard(name)
        if not self._awaited:
            self._awaited = set(self.sense())

    def _take_joints(self, places: dict[str, int], message: JointState) -> None:
        positions, velocities = message.position, message.velocity
        for entry, name in enumerate(message.name):
            if (place := places.get(name)) is None:
                continue
            position = positions[entry] if entry < len(positions) else math.nan
            fault = "" if math.isfinite(position) else f"its position is {position}"
            if self.accepts(self.sensors[place], message, fault):
                joint, speed = self.robot.joints[place], velocities[entry : entry + 1] or [0.0]
                self.readings.positions[place] = joint.from_driver(position)
                self.readings.velocities[place] = joint.sign * speed[0]
                self._awaited.discard(self.sensors[place])


class SimulatedRobot(RobotNode):
    """In lock-step it senses once a tick, and answers each command with one within its limits."""

    def __init__(self, name: str, graph: RobotGraph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        self._ticks, self._now, self._stopped = 0, 0, False
        self._send_command = self.sender(self.own.controller)
        fields = len(self.readings.command)
        self._override = Override(self, self.own.cmd_vel, self.own.command_in, fields)
        self.listen(self.own.cmd_vel, self._on_cmd_vel, on_outside=self._override.hear)

    def accepts(self, sensor: str, message: Any, fault: str = "") -> bool:
        """Take every message, since the world sends each one once a tick."""
        return True

    def sense(self) -> list[str]:
        """Publish the observation. At an episode's start, the robot is at rest."""
        if self._ticks % (self.online.ticks + 1) == 0:
            self.control.rest_at(self.readings.positions[self.own_joints])
            self.readings.command = [0.0] * len(self.readings.command)
            self.readings.memory = {}
        self.readings.time = self._ticks * self.online.dt
        self._send_sensors(self.own.sensor_rows.pack(self.observation()))
        return self.sensors

    def stop(self) -> None:
        """Make standing still the last command."""
        self._stopped, still = True, self.control.advance([0.0] * len(self.readings.command), 0.0)
        if still:
            self._send_command(self.own.for_controller(still, self._now))

    def _on_cmd_vel(self, message: Any) -> None:
        if self._stopped:
            return
        self.readings.command = command = self._override.command(message)
        allowed = self.control.follow(
            command, self.readings.positions[self.own_joints], self.online.dt
        )
        self._now, self._ticks = self._ticks * round(1e9 * self.online.dt), self._ticks + 1
        self._send_command(self.own.for_controller(allowed, self._now))
