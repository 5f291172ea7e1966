"""False trips on the stand-in, while ROS tools join and leave: `soak.py [MINUTES] [--robot R]`.

The robots have the example's settings, and are enabled once. Nothing resets them, so the first trip
ends the study. The plain nodes have Fast DDS's default transports, shared memory among them, and
every third is killed where the others leave in order.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from itertools import cycle
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from std_msgs.msg import Float64MultiArray

from hbrl.ros.console import console
from hbrl.ros.transport.isolation import isolated

EXAMPLES = Path(__file__).parents[2] / "config/hardware"
HBRL = (sys.executable, "-m", "hbrl")
LIFTS = [f"{place}_lift_controller/commands" for place in ("front", "left", "right")]
ROBOTS = {
    "lifting": ("lifts.yaml", "episodes:=100000", Float64MultiArray, LIFTS),
    "trails": (
        "camera_robot.yaml",
        "cycles:=100000",
        TwistStamped,
        ["diff_drive_controller/cmd_vel"],
    ),
}
PLAIN_NODE = """
import os, random, sys, time, rclpy
from pkgutil import resolve_name

rclpy.init(args=[])
node = rclpy.create_node(f"tool_{os.getpid()}")
time.sleep(random.uniform(0.5, 2.5))
for topic, kinds in node.get_topic_names_and_types():
    kind = resolve_name(kinds[0].replace("/msg/", ".msg:"))
    node.create_subscription(kind, topic, lambda _: None, 10, raw=True)
time.sleep(2)
if sys.argv[1] == "killed":
    os.kill(os.getpid(), 9)
node.destroy_node()
rclpy.shutdown()
"""
TOOLS = [
    (*HBRL, "watch", "--once"),
    (sys.executable, "-c", PLAIN_NODE, "leaves"),
    (*HBRL, "call", "resume"),
    (sys.executable, "-c", PLAIN_NODE, "leaves"),
    (*HBRL, "call", "save"),
    (sys.executable, "-c", PLAIN_NODE, "killed"),
]


class Observer:
    """Follows the diagnostics, and the commands' times of sending."""

    def __init__(self, node, kind, controllers):
        self.health, self.longest_gap, self.commands, self.moving = {}, 0.0, 0, 0
        self._last = {}
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 1)
        for topic in controllers:
            node.create_subscription(kind, topic, partial(self._on_command, topic), 1000)

    def is_ready(self):
        states = {"disabled", "running", "waiting to be enabled"}
        return self.health and set(self.health.values()) <= states

    def trips(self):
        return {name: words for name, words in self.health.items() if "tripped" in words}

    def _on_diagnostics(self, message):
        self.health = {each.name: each.message for each in message.status}

    def _on_command(self, topic, message, info):
        sent = info["source_timestamp"] / 1e9
        self.longest_gap = max(self.longest_gap, sent - self._last.get(topic, sent))
        self._last[topic], self.commands = sent, self.commands + 1
        twist = getattr(message, "twist", None)
        self.moving += any((twist.linear.x, twist.angular.z) if twist else message.data)


def start(stack, command, environment):
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    process = stack.enter_context(subprocess.Popen(command, env=environment, **quiet))
    stack.callback(process.send_signal, signal.SIGTERM)
    return process


def main(minutes, robot):
    file, length, kind, controllers = ROBOTS[robot]
    ours = isolated(os.environ, None, "localhost")
    shell = {name: value for name, value in ours.items() if not name.startswith("FAST")}
    os.environ.update(ours)
    common = robot, f"config:={EXAMPLES / file}", f"domain:={shell['ROS_DOMAIN_ID']}"
    with tempfile.TemporaryDirectory() as out, ExitStack() as stack:
        start(stack, [*HBRL, "stand-in", *common], shell)
        up = [*HBRL, "up", *common, "backend:=hardware", length, f"out:={out}/run"]
        launch, line = start(stack, up, shell), stack.enter_context(console("", None))
        observer = Observer(line.node, kind, controllers)
        if not line.wait(observer.is_ready, 300):
            sys.exit(f"the nodes did not come up: {observer.health}")
        line.call("enable")
        observer.longest_gap = observer.commands = observer.moving = 0
        began, joined, tools = time.monotonic(), 0, cycle(TOOLS)
        while time.monotonic() - began < 60 * minutes and not observer.trips():
            with ExitStack() as visit:
                tool = start(visit, command := next(tools), shell)
                line.wait(lambda tool=tool: tool.poll() is not None, 60)
            if launch.poll() is not None or tool.returncode not in (0, -signal.SIGKILL):
                sys.exit(f"the launch has ended, or a tool has failed: {command[1:]}")
            joined += 1
        elapsed, trips = (time.monotonic() - began) / 60, observer.trips()
    print("| Minutes | Tools | Commands that moved | Longest gap in commands, ms | Trips |")
    print("|--:|--:|--:|--:|--:|")
    print(
        f"| {elapsed:.1f} | {joined} | {observer.moving / observer.commands:.0%}"
        f" | {1e3 * observer.longest_gap:.0f} | {int(bool(trips))} |"
    )
    if trips:
        sys.exit(f"tripped: {trips}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=float, nargs="?", default=20.0)
    parser.add_argument("--robot", choices=ROBOTS, default="lifting")
    main(**vars(parser.parse_args()))
