"""The robots of any task that has only a twin: observations and commands, as labelled rows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from builtin_interfaces.msg import Time
from std_msgs.msg import Float64MultiArray

from hbrl.ros.bus import Bus
from hbrl.ros.node import Node
from hbrl.ros.nodes.robot import Robot
from hbrl.ros.rigs.rig import Drivers, Rig
from hbrl.ros.topic import Rows, Topic
from hbrl.runs.online import Online
from hbrl.runs.settings import Settings
from hbrl.subsumption.episode import world_stream
from hbrl.subsumption.tick import stages
from hbrl.tasks import load_task

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class PlainRig(Rig):
    """The twin publishes the team's observations whole, and its `step` holds any limits."""

    backends = ("twin",)

    def __init__(self, settings: Settings, online: Online) -> None:
        self.task = load_task(settings.task).configured(settings.constants)
        self.topic = Topic("readings", Float64MultiArray)
        self.rows = Rows(online.robots, online.observation_fields)

    def readings(self) -> list[Topic]:
        """Return the one topic that the twin publishes."""
        return [self.topic]

    def controllers(self) -> list[Topic]:
        """Return each robot's topic of commands."""
        robots = range(self.task.constants.robots)
        return [Topic(f"robot_{index}/commands", Float64MultiArray) for index in robots]

    def robot(self, index: int, name: str, graph: "Graph", bus: Bus) -> Robot:
        """Make one robot's node."""
        robot = _PlainRobot(index, name, graph, bus)
        robot.listen(self.topic, lambda message: robot.report(self.rows.unpack(message)[1][index]))
        return robot

    def drivers(self, world: Node) -> Drivers:
        """Start the twin."""
        return _PlainDrivers(self, world)


class _PlainRobot(Robot):
    def limit(self, command: Sequence[float]) -> Sequence[float]:
        return command

    def to_controller(self, command: Sequence[float]) -> Float64MultiArray:
        return Float64MultiArray(data=command)


class _PlainDrivers(Drivers):
    def __init__(self, rig: PlainRig, node: Node) -> None:
        task, parts = rig.task, stages(rig.task)
        self._rows, self._send = rig.rows, node.sender(rig.topic)
        self._seed, self._c = node.graph.settings.seed, task.record
        self._draw, self._observe = task.runnable(task.reset), task.runnable(parts.observe)
        self._step, self._score = task.runnable(parts.step), task.runnable(parts.score)
        self._observations = np.zeros((task.constants.robots, len(task.blank_observation)))

    def reset(self, start: int) -> None:
        self._random = world_stream(self._seed, start)
        self._state = self._draw(self._random, self._c)

    def step(self, commands: Sequence[Any]) -> None:
        self._step(self._state, np.array([each.data for each in commands]), self._random, self._c)

    def publish(self, now: Time) -> None:
        self._observe(self._observations, self._state, self._c)
        self._send(self._rows.pack(self._observations))

    def score(self, tick: int) -> float:
        return self._score(self._state, tick, self._c)
