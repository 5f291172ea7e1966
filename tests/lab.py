"""Sit beside a run on the wall clock: call its services, and hear what its controllers are told."""

import json
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Float64MultiArray, String

from hbrl.core.errors import HbrlError
from launches import HBRL, PATIENCE, Launched

EXAMPLE = Path(__file__).parent.parent / "config/hardware/lifts.yaml"
CONTROLLERS = [f"{place}_lift_controller/commands" for place in ("front", "left", "right")]
TIMEOUT = 0.75
"""Longer than the example's, since a busy machine holds processes up."""
SLOW = [f"config:={EXAMPLE}", "dt:=0.04", f"timeout:={TIMEOUT}", f"sensor_timeout:={TIMEOUT}"]
CREEPING = [*SLOW, "push:=0.002", "ticks:=100000", "return_to_start:=false", "max_lag:=.inf"]
"""Lifts that rise all the time, and get nowhere."""
ATTEMPTS = 8


def stand_in(*arguments):
    return Launched(*HBRL, "stand-in", "lifting", *arguments)


class Lab:
    def __init__(self, console):
        self.console, self.node = console, console.node
        self.commands, self.statuses, self.diagnostics = defaultdict(list), {}, {}
        newest = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)
        listen = partial(self.node.create_subscription, qos_profile=newest)
        for robot, topic in enumerate(CONTROLLERS):
            listen(Float64MultiArray, topic, self._on_command(robot))
            listen(String, f"hbrl/robot_{robot}/status", self._on_status(robot))
        listen(DiagnosticArray, "/diagnostics", self._on_diagnostics)
        self._faults = self.node.create_publisher(String, "stand_in/faults", 10)

    def _on_command(self, robot):
        def note(message, info):
            self.commands[robot].append((info["source_timestamp"] / 1e9, message.data[0]))

        return note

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

    def is_moving(self, robots=range(3)):
        return all(self.commands[robot] and self.commands[robot][-1][1] for robot in robots)

    def keep_enabled(self, until):
        """Enable the robots until something holds, and again if a busy machine trips them."""
        deadline, refusal = time.monotonic() + PATIENCE, ""
        while not until():
            assert time.monotonic() < deadline, (refusal, self.statuses)
            if [each["state"] for each in self.statuses.values()] != ["enabled"] * 3:
                refusal = self.refusal("reset") or self.refusal("enable")
            self.console.wait(until, 0.3)

    def set_moving(self):
        self.commands.clear()
        self.keep_enabled(self.is_moving)

    def time_of_stop(self, robots):
        """Wait until these robots have tripped and gone on sending zero, and return since when."""
        self.wait_for(lambda: all(self.statuses[robot]["state"] == "tripped" for robot in robots))
        tripped, stops = time.time(), []
        for robot in robots:
            commands = self.commands[robot]
            self.wait_for(lambda commands=commands: commands[-1][0] > tripped + 0.1)
            last = max(place for place, (_, speed) in enumerate(commands) if speed)
            assert commands[last][0] < tripped
            stops.append(commands[last + 1][0])
        return max(stops)

    def assert_stops(self, cause, timeout, provoke, mend, robots=range(3)):
        """Check that a fault trips the robots, and that they send zero within 100 ms of a timeout.

        Every attempt must end in zeros. A busy machine can only add to the time, or trip them
        for another cause first, so one attempt that is in time shows what the software does.
        """
        seen = []
        for _ in range(ATTEMPTS):
            self.set_moving()
            began = time.time()
            provoke()
            late = self.time_of_stop(robots) - began - timeout
            causes = [self.statuses[robot]["cause"] for robot in robots]
            mend()
            if late < 0.1 and any(cause in each for each in causes):
                print(f"{cause}: zero {1e3 * late:+.0f} ms from the timeout")
                return
            seen.append((late, causes))
            with suppress(HbrlError):
                self.console.call("reset")
        raise AssertionError(f"{cause}: {seen}")
