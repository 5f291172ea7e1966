"""The pace of a simulation: a tick ends when its commands have arrived, however long that takes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64MultiArray

from hbrl.core.arrays import Floats
from hbrl.ros.bus import LOSSLESS
from hbrl.ros.node import Node
from hbrl.ros.offers import Offers
from hbrl.ros.paces.pace import Conductor, Gate, Pace
from hbrl.ros.topic import Topic, stamp
from hbrl.runs.online import Transition

if TYPE_CHECKING:
    from hbrl.ros.nodes.arbiter import Arbiter
    from hbrl.ros.nodes.robot import Robot


class LockStep(Pace):
    """Nothing is lost and nothing times out, so a result does not depend on the machine's load."""

    simulated = True
    last = "recorder"

    def qos(self, topic: Topic) -> tuple[QoSProfile, QoSProfile]:
        """Lose no message."""
        return LOSSLESS, LOSSLESS

    def gate(self, robot: "Robot") -> Gate:
        """Answer each command with one within the twin's limits."""
        return _OpenGate(robot)

    def conductor(self, arbiter: "Arbiter") -> Conductor:
        """Decide once every robot's sensors, and every learner's policy, are in."""
        return _Stepper(arbiter)

    def judge(self, critic: Node) -> Callable[[Transition], Floats]:
        """Give the task's reward."""
        return critic.online.judge()

    def clock(self, recorder: Node) -> Callable[[], int]:
        """Give the simulated time, so that a bag plays at the robots' speed."""
        now = 0

        def on_clock(message: Clock) -> None:
            nonlocal now
            now = message.clock.sec * 10**9 + message.clock.nanosec

        recorder.listen(recorder.graph.clock, on_clock)
        return lambda: now

    def expendable(self, learners: Sequence[str]) -> list[str]:
        """Return none: each is waited for."""
        return []


class _OpenGate(Gate):
    def __init__(self, robot: "Robot") -> None:
        graph = robot.graph
        self._robot, self._rows, self._stopped = robot, graph.sensor_rows, False
        self._send_sensors = robot.sender(graph.sensors[robot.index])
        self._send_command = robot.sender(graph.rig.controllers()[robot.index])
        robot.listen(graph.cmd_vel[robot.index], self._on_cmd_vel)

    def report(self, observation: Floats) -> None:
        self._send_sensors(self._rows.pack(observation))

    def stop(self) -> None:
        self._stopped, robot = True, self._robot
        self._send_command(robot.to_controller([0.0] * len(robot.online.command_fields)))

    def _on_cmd_vel(self, message: Any) -> None:
        if not self._stopped:
            robot = self._robot
            self._send_command(robot.to_controller(robot.limit(robot.messages.unpack(message))))


class _Stepper(Conductor):
    def __init__(self, arbiter: "Arbiter") -> None:
        self._arbiter, self._graph, self._online = arbiter, arbiter.graph, arbiter.online
        self._heard: set[int] = set()
        self._offers = Offers(arbiter, self._online.learners, self.tend)
        for robot, topic in enumerate(self._graph.sensors):
            arbiter.listen(topic, partial(self._on_sensors, robot))

    def activity(self) -> str:
        return "paused" if self._arbiter.mode.paused else "running"

    def tend(self) -> None:
        arbiter, online, now = self._arbiter, self._online, (self.episode, self.tick)
        if len(self._heard) < online.robots or arbiter.mode.paused:
            return
        if self.tick < online.ticks:
            offers = self._offers.at(*now)
            if offers is None and not arbiter.is_frozen(self.tick):
                return
            arbiter.adopt(*now, offers or {})
        arbiter.decide(*now, [stamp(self._graph.nanoseconds(*now))] * online.robots)
        arbiter.explain(*now)
        self._heard.clear()
        self.episode, self.tick = online.following(*now)

    def _on_sensors(self, robot: int, message: Float64MultiArray) -> None:
        self._arbiter.observations[robot] = message.data
        self._heard.add(robot)
        if len(self._heard) == self._online.robots:
            # These go out first: a learner may need them to answer for this very tick.
            self._arbiter.report(self.episode, self.tick, self._arbiter.observations)
            self.tend()
