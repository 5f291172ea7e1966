"""Sensor-to-command latency at 200 Hz through separate processes, beside bare rclpy relays.

This process plays the drivers. Its heights cross the threshold of `stop` at every reading, so
each command shows which reading it answers. `--beside CHECKOUT` also measures release 0.1.0.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import rclpy
from rclpy.experimental.events_executor import EventsExecutor
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Trigger

from hbrl.ros.transport.isolation import isolated
from peers.relays import NEWEST

PERIOD, READINGS, ROUNDS = 0.005, 400, 5
JOINTS = [f"lift_{index}" for index in range(3)]
SETTINGS = "max_speed:=1 max_acceleration:=1e6 max_lag:=.inf return_to_start:=false ticks:=100000"
LIFTS = "travel:=[0,4] coast:=false"
PATIENT = "timeout:=2 sensor_timeout:=2"


class Drivers:
    def __init__(self, executor, namespace):
        self._executor, self.node = executor, rclpy.create_node("drivers", namespace=namespace)
        self._joints = self.node.create_publisher(JointState, "joint_states", 1)
        self._imu = self.node.create_publisher(Imu, "load/imu", 1)
        self._services = [self.node.create_client(Trigger, x) for x in ("reset", "enable")]
        for joint in JOINTS:
            topic, callback = f"{joint}_controller/commands", partial(self._on_command, joint)
            self.node.create_subscription(Float64MultiArray, topic, callback, NEWEST)
        executor.add_node(self.node)
        self._low, self._sent, self._answers = False, 0.0, {}

    def measure(self, readings):
        """Return the milliseconds to each lift's command, or infinity if it took over a tick."""
        latencies = []
        for _ in range(readings):
            self._low = not self._low
            message = JointState(name=JOINTS, position=[2.799 if self._low else 2.801] * 3)
            message.effort = message.velocity = [0.0] * 3
            self._answers, self._sent = {}, time.perf_counter()
            self._joints.publish(message)
            self._spin(self._sent + 0.7 * PERIOD)
            self._imu.publish(Imu())
            self._spin(self._sent + PERIOD)
            latencies += [1e3 * self._answers.get(joint, np.inf) for joint in JOINTS]
        return latencies

    def warm_up(self):
        """Go on until most readings are answered, those that ask for motion among them."""
        deadline = time.monotonic() + 120
        while np.isfinite(self.measure(60)).mean() < 0.6:
            if time.monotonic() > deadline:
                raise SystemExit("the commands do not keep up; is the machine busy?")
            for service in self._services:
                if service.service_is_ready():
                    service.call_async(Trigger.Request())
                    self.measure(20)

    def _spin(self, end):
        while (left := end - time.perf_counter()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def _on_command(self, joint, message):
        if (message.data[0] > 0) == self._low:
            self._answers.setdefault(joint, time.perf_counter() - self._sent)


def commands(way, folder):
    if way == "relays":
        script = Path(__file__).parent / "peers/relays.py"
        remap = ["--ros-args", "-r", "__ns:=/relays"]
        return [[sys.executable, script, role, *remap] for role in ("0", "1", "2", "arbiter")]
    policy = Path(folder, "policy.yaml")
    policy.write_text("{format: 1, task: lifting, structure: [stop, push_more]}")
    arguments = f"backend:=hardware policy:={policy} out:={folder}/{way} namespace:={way}"
    nodes = ["nodes:=robot_0,robot_1,robot_2,arbiter,supervisor"] * (way == "control")
    words = f"{arguments} {SETTINGS} {LIFTS} {PATIENT}".split()
    words += ["emergency_stop:=null"] * (way != "other")  # 0.1.0 neither needs nor takes it
    return [[sys.executable, "-m", "hbrl", "up", "lifting", *words, *nodes]]


def measured(way, executor, checkout=None):
    environment = os.environ | ({"PYTHONPATH": f"{checkout}/src"} if checkout else {})
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        for command in commands(way, folder):
            quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
            process = subprocess.Popen(command, env=environment, **quiet)
            stack.callback(stack.enter_context(process).terminate)
        drivers = Drivers(executor, way)
        drivers.warm_up()
        return [drivers.measure(READINGS) for _ in range(ROUNDS)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, help="a checkout of release 0.1.0")
    other = parser.parse_args().beside
    os.environ.update(isolated(os.environ, None, "localhost"))
    rclpy.init()
    executor = EventsExecutor()
    ways = {
        "relays": "Bare rclpy relays",
        "control": "hbrl: robots, arbiter and supervisor",
        "all": "hbrl: with the critic and the recorder",
    }
    rounds = {way: np.array(measured(way, executor)) for way in ways}
    if other:
        ways["other"], rounds["other"] = (
            "The other checkout, with all",
            np.array(measured("other", executor, other)),
        )
    print("| Way | Median, ms | Range of rounds | Later than a tick | × bare |")
    print("|---|---|---|---|---|")
    for way, name in ways.items():
        each, median = np.median(rounds[way], axis=1), np.median(rounds[way])
        print(
            f"| {name} | {median:.2f} | {each.min():.2f}–{each.max():.2f}"
            f" | {np.isinf(rounds[way]).mean():.1%} | {median / np.median(rounds['relays']):.2f} |"
        )


if __name__ == "__main__":
    main()
