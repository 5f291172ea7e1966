"""Sit beside a run on the wall clock: call its services, and hear what its controllers are told.

Tests that use this assert what happens, and not how soon: tests/ros/test_deadlines.py does that.
"""

import json
from collections import defaultdict
from functools import partial

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import String

from hbrl.core.errors import HbrlError
from hbrl.ros.graph import graph_for
from hbrl.ros.launch.settings import settings_from
from launches import HBRL, PATIENCE, Launched
from lift_bench import CREEPING as CREEPING_POLICY
from lift_bench import EXAMPLE

CONTROLLERS = [f"{place}_lift_controller/commands" for place in ("front", "left", "right")]
TIMEOUT = 2.0
"""Far longer than the example's, since a busy machine holds processes up."""
PATIENT = [f"timeout:={TIMEOUT}", f"sensor_timeout:={TIMEOUT}"]
SLOW = [f"config:={EXAMPLE}", "dt:=0.04", *PATIENT]
CREEPING = [*SLOW, *CREEPING_POLICY, "max_lag:=.inf"]
"""Lifts that rise all the time, and get nowhere."""


def stand_in(*arguments, name="lifting", **variables):
    return Launched(*HBRL, "stand-in", name, *arguments, **variables)


class Lab:
    """Listens to the robots of `hbrl up NAME ARGUMENTS`; by default, to the example's lifts."""

    def __init__(self, console, name="lifting", arguments=SLOW):
        self.console, self.node = console, console.node
        self.commands, self.statuses, self.diagnostics = defaultdict(list), {}, {}
        graph = graph_for(settings_from(name, [*arguments, "backend:=hardware"])[0])
        self.topics, self.robots = graph.robot_topics, range(len(graph.robots))
        newest = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)
        listen = partial(self.node.create_subscription, qos_profile=newest)
        for robot, each in enumerate(self.topics):
            listen(each.controller.kind, each.controller.name, self._on_command(robot))
            listen(String, f"hbrl/robot_{robot}/status", self._on_status(robot))
        listen(DiagnosticArray, "/diagnostics", self._on_diagnostics)
        self._faults = self.node.create_publisher(String, "stand_in/faults", 10)

    def _on_command(self, robot):
        read = self.topics[robot].command.read
        return lambda message: self.commands[robot].append(read(message))

    def _moves(self, robot):
        """Whether its last command is a speed other than zero, or its last setpoints differ."""
        sent = self.commands[robot]
        if self.topics[robot].command.holds_still:
            return any(each != sent[-1] for each in sent[-10:])
        return any(sent[-1])

    def _on_status(self, robot):
        return lambda message: self.statuses.update({robot: json.loads(message.data)})

    def _on_diagnostics(self, message):
        self.diagnostics = {each.name.removeprefix("hbrl: "): each for each in message.status}

    def wait_for(self, condition):
        assert self.console.wait(condition, PATIENCE), self.statuses

    def rest(self, seconds):
        self.console.wait(lambda: False, seconds)

    def says(self, node):
        return self.diagnostics[node].message if node in self.diagnostics else ""

    def value(self, node, key):
        values = self.diagnostics[node].values if node in self.diagnostics else []
        return next((each.value for each in values if each.key == key), "")

    def fault(self, words):
        self.wait_for(self._faults.get_subscription_count)
        self._faults.publish(String(data=words))

    def refusal(self, service):
        try:
            self.console.call(service)
        except HbrlError as error:
            return str(error)
        return ""

    def states(self):
        return [self.statuses.get(robot, {}).get("state") for robot in self.robots]

    def causes(self):
        return [status["cause"] for status in self.statuses.values()]

    def is_moving(self, robots=None):
        return all(self.commands[robot] and self._moves(robot) for robot in robots or self.robots)

    def is_still(self):
        """Whether every controller has zero, or a setpoint that has not changed for a while."""
        if not self.topics[0].command.holds_still:
            return all(self.commands[robot] and not self._moves(robot) for robot in self.robots)
        first = len(self.commands[0]) - 1
        self.rest(0.3)
        return first >= 0 and all(x == self.commands[0][first] for x in self.commands[0][first:])

    def is_sound(self):
        return None not in self.states() and not any(x["problems"] for x in self.statuses.values())

    def wait_untripped(self, condition):
        """Wait for something, and fail if a robot trips first."""
        self.wait_for(lambda: condition() or "tripped" in self.states())
        assert "tripped" not in self.states(), self.causes()

    def enable(self, absent=()):
        """Wait until every node is up that is not `absent`, and enable the robots, once."""

        def is_up():
            unheard = {x for x in self.diagnostics if self.says(x) == "not heard from yet"}
            return self.diagnostics and unheard <= set(absent) and self.is_sound()

        self.wait_untripped(is_up)
        self.console.call("enable")
        self.wait_untripped(lambda: set(self.states()) == {"enabled"})

    def assert_stops(self, cause, living=None):
        """Wait until the living robots have tripped for a cause, and every controller has zero."""
        living = self.robots if living is None else living
        self.wait_for(lambda: all(self.states()[robot] == "tripped" for robot in living))
        assert cause in "\n".join(self.causes()) or not living
        self.rest(0 if living else 2 * TIMEOUT)
        self.wait_for(self.is_still)

    def reset(self):
        """Clear the trip that a test has asserted, once its fault is mended."""
        self.wait_for(lambda: self.is_sound() and set(self.states()) == {"tripped"})
        assert self.is_still()
        self.console.call("reset")
        self.wait_for(lambda: set(self.states()) == {"disabled"})
