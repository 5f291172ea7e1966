"""The time from each fault's timeout to zero on every controller: `faults.py [--rounds N]`.

The nodes are real processes, started by `hbrl up`. This process plays the drivers at 50 Hz and the
controllers, which hold their last command. A time runs from the fault, plus its timeout, to the
receipt of the zero after which the last controller gets nothing else. Nothing is tried twice: a
trip for any other cause ends the benchmark.
"""

import argparse
import json
import math
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Bool, Float64MultiArray, Header, String

from hbrl.ros.console import console
from hbrl.ros.nodes.health import SILENCE
from hbrl.ros.transport.clocks import STALL
from hbrl.ros.transport.isolation import isolated

TARGET, PERIOD = 0.1, 0.02
LIFTS = [f"lift_{index}" for index in range(3)]
CREEPING = (
    "backend:=hardware dt:=0.02 max_speed:=0.25 max_acceleration:=1 travel:=[0,4] coast:=false"
    " push:=0.002 ticks:=100000 return_to_start:=false max_tilt:=15"
)
MUX = """twist_mux: {ros__parameters: {use_stamped: false, topics: {
  joy: {topic: joy, timeout: 0.5, priority: 2}, nav: {topic: nav, timeout: 0.5, priority: 1}}}}"""
NAMESPACES = (f"run_{number}" for number in count())


class Robots:
    """The hardware around one launch. `faults` holds the names of what its drivers do wrong."""

    def __init__(self, line, launch):
        self.line, self.node, self.launch = line, line.node, launch
        self.faults, self.commands, self.health = set(), defaultdict(list), {}
        self.controllers = {}
        self._stop = self.node.create_publisher(Bool, "emergency_stop", 10)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 1)
        self._timer = self.node.create_timer(PERIOD, self.publish)

    def publish(self):
        if not self.faults & {"silent stop", "stop gone"}:
            self._stop.publish(Bool(data="press" in self.faults))

    def add_controller(self, topic, kind, speed_of):
        def note(message, info):
            self.commands[topic].append((info["received_timestamp"] / 1e9, speed_of(message)))

        self.controllers[topic] = self.node.create_subscription(kind, topic, note, 100)

    def wait_for(self, condition, what):
        if not self.line.wait(condition, 60):
            sys.exit(f"gave up waiting for {what}: {self.health}")

    def is_moving(self):
        return all(self.commands[x] and self.commands[x][-1][1] for x in self.controllers)

    def time_to_zero(self, provoke):
        """Return the seconds from a fault until the last controller's final zero."""
        self.wait_for(self.is_moving, "motion")
        self.line.wait(lambda: False, 1.0)
        if not self.is_moving():
            sys.exit(f"stopped with no fault: {self.health}")
        began = time.time()
        provoke()
        self.wait_for(lambda: not any(self.commands[x][-1][1] for x in self.controllers), "zero")
        self.line.wait(lambda: False, 0.3)
        zeros = []
        for sent in map(self.commands.get, self.controllers):
            last_motion = max(place for place, (_, speed) in enumerate(sent) if speed)
            zeros.append(sent[last_motion + 1][0])
        return max(zeros) - began

    def pids(self, names):
        """Return the processes of these nodes, or of the `launch` itself."""
        children = Path(f"/proc/{self.launch.pid}/task/{self.launch.pid}/children").read_text()
        by_name = {
            Path(f"/proc/{pid}/cmdline").read_text().split("\0")[4]: int(pid)
            for pid in children.split()
        }
        return [(by_name | {"launch": self.launch.pid})[name] for name in names or by_name]

    def signal(self, number, *names):
        for pid in self.pids(names):
            os.kill(pid, number)

    @contextmanager
    def fault(self, name):
        self.faults.add(name)
        self.publish()
        yield
        self.faults.clear()
        self.line.wait(lambda: False, 0.2)  # a position that jumps back must do so before `enable`

    @contextmanager
    def frozen(self, name):
        self.signal(signal.SIGSTOP, name)
        yield
        self.signal(signal.SIGCONT, name)

    @contextmanager
    def stranger(self, kind, topic):
        publisher = self.node.create_publisher(kind, topic, 1)
        yield
        self.node.destroy_publisher(publisher)

    def _on_diagnostics(self, message):
        own = [x for x in message.status if x.hardware_id == self.node.get_namespace()]
        self.health |= {x.name.removeprefix("hbrl: "): x.message for x in own}


class Lifts(Robots):
    def __init__(self, line, launch):
        super().__init__(line, launch)
        self.statuses, self._stamp = {}, self.node.get_clock().now().to_msg()
        self._joints = self.node.create_publisher(JointState, "joint_states", 1)
        self._imu = self.node.create_publisher(Imu, "load/imu", 1)
        self._clock = self.node.create_publisher(Clock, "/clock", 1)
        for index, lift in enumerate(LIFTS):
            self._add_lift(lift)
            on_status = partial(self._on_status, index)
            self.node.create_subscription(String, f"hbrl/robot_{index}/status", on_status, 1)

    def publish(self):
        super().publish()
        faults, now = self.faults, self.node.get_clock().now().to_msg()
        self._stamp = self._stamp if "stale" in faults else now
        header, imu = Header(stamp=self._stamp), Imu()
        first = math.nan if "nan" in faults else 2.15 if "lag" in faults else 2.0
        self._joints.publish(JointState(header=header, name=LIFTS, position=[first, 2.0, 2.0]))
        if "tilt" in faults:
            imu.orientation.x, imu.orientation.w = math.sin(0.2), math.cos(0.2)
        if "silent imu" not in faults:
            self._imu.publish(imu)
        if "stall" not in faults:
            self._clock.publish(Clock(clock=now))

    def measure(self, cause, fault):
        """Enable the lifts, time a fault, check that it was the cause, mend it, and reset."""
        self.enable()
        with ExitStack() as stack:
            seconds = self.time_to_zero(lambda: stack.enter_context(fault()))
        self.wait_for(lambda: self._all("state", "tripped") and self._all("problems", []), "trips")
        if cause not in (causes := str([each["cause"] for each in self.statuses.values()])):
            sys.exit(f"expected {cause!r}, but they tripped for {causes}")
        self.line.call("reset")
        return seconds

    def enable(self):
        def is_ready():
            heard = self.health and not {"not heard from yet", "silent"} & {*self.health.values()}
            return heard and self._all("state", "disabled") and self._all("problems", [])

        self.wait_for(is_ready, "the nodes")
        self.line.call("enable")

    @contextmanager
    def stop_gone(self):
        with self.fault("stop gone"):
            self.node.destroy_publisher(self._stop)
            yield
            self._stop = self.node.create_publisher(Bool, "emergency_stop", 10)

    @contextmanager
    def controller_gone(self):
        self.node.destroy_subscription(self.controllers.pop(f"{LIFTS[0]}_controller/commands"))
        yield
        self._add_lift(LIFTS[0])

    def _add_lift(self, lift):
        self.add_controller(f"{lift}_controller/commands", Float64MultiArray, lambda x: x.data[0])

    def _on_status(self, index, message):
        self.statuses[index] = json.loads(message.data)

    def _all(self, key, value):
        return [each[key] for each in self.statuses.values()] == [value] * len(LIFTS)


class Base(Robots):
    def __init__(self, line, launch):
        super().__init__(line, launch)
        self._joystick, self._forward = self.node.create_publisher(Twist, "joy", 1), Twist()
        self._forward.linear.x = 1.0
        self.add_controller("cmd_vel_out", Twist, lambda message: message.linear.x)

    def publish(self):
        super().publish()
        if "silent joystick" not in self.faults:
            self._joystick.publish(self._forward)

    def measure(self, fault):
        self.enable()
        with ExitStack() as stack:
            return self.time_to_zero(lambda: stack.enter_context(fault()))

    def enable(self):
        self.wait_for(lambda: self.health.get("recorder") == "running", "the nodes")


@contextmanager
def launched(kind, *arguments):
    namespace = next(NAMESPACES)
    with tempfile.TemporaryDirectory() as folder, console(namespace, None) as line:
        file = Path(folder, "given.yaml")
        if kind is Lifts:
            file.write_text("{format: 1, task: lifting, structure: [push_more]}")
            words = ["lifting", f"policy:={file}", *CREEPING.split()]
        else:
            file.write_text(MUX)
            words = ["mux", f"config:={file}"]
        words += [f"namespace:={namespace}", f"out:={folder}/run", *arguments]
        launch = subprocess.Popen(
            [sys.executable, "-m", "hbrl", "up", *words],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        try:
            yield kind(line, launch)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(launch.pid, signal.SIGKILL)
            launch.wait()


def lift_faults(lifts, timeout):
    """Give each fault's name, its timeout, the cause that it must trip for, and its making."""
    fault, frozen = lifts.fault, lifts.frozen
    commands = f"{LIFTS[0]}_controller/commands"
    return [
        ("A sensor is silent", timeout, "imu: silent", partial(fault, "silent imu")),
        ("A sensor repeats its stamp", timeout, "states: silent", partial(fault, "stale")),
        ("A reading is NaN", 0, "is nan", partial(fault, "nan")),
        ("The load tilts", 0, "max_tilt", partial(fault, "tilt")),
        ("A lift does not follow", 0, "does not follow", partial(fault, "lag")),
        ("The stop is pressed", 0, "emergency stop", partial(fault, "press")),
        ("The stop goes silent", timeout, "gone silent", partial(fault, "silent stop")),
        ("The stop's publisher leaves", 0, "has gone", lifts.stop_gone),
        ("A controller leaves", 0, "is missing", lifts.controller_gone),
        (
            "A controller has a second publisher",
            0,
            "second publisher",
            partial(lifts.stranger, Float64MultiArray, commands),
        ),
        (
            "`cmd_vel` has a second publisher",
            0,
            "second publisher",
            partial(lifts.stranger, TwistStamped, "robot_1/cmd_vel"),
        ),
        ("The arbiter is frozen", timeout, "arbiter: silent", partial(frozen, "arbiter")),
        ("A robot's node is frozen", timeout, "robot_1: silent", partial(frozen, "robot_1")),
        (
            "The supervisor is frozen",
            max(timeout, SILENCE),
            "supervisor: silent",
            partial(frozen, "supervisor"),
        ),
    ]


def main(rounds, timeout):
    os.environ.update(isolated(os.environ, None, "localhost"))
    timeouts = {
        Lifts: [f"timeout:={timeout}", f"sensor_timeout:={timeout}"],
        Base: [f"stop_timeout:={timeout}"],
    }
    print("| Fault | Timeout, ms | Zero after that, ms: median | Range |\n|---|--:|--:|---|")

    def row(name, allowed, measure):
        late = [1e3 * (measure() - allowed) for _ in range(rounds)]
        missed = " **missed**" * (max(late) > 1e3 * TARGET)
        print(
            f"| {name} | {1e3 * allowed:.0f} | {statistics.median(late):.0f}"
            f" | {min(late):.0f} to {max(late):.0f}{missed} |",
            flush=True,
        )

    def killed(kind, *names):
        with launched(kind, *timeouts[kind]) as robots:
            robots.enable()
            return robots.time_to_zero(partial(robots.signal, signal.SIGKILL, *names))

    with launched(Lifts, *timeouts[Lifts]) as lifts:
        for name, allowed, cause, fault in lift_faults(lifts, timeout):
            row(name, allowed, partial(lifts.measure, cause, fault))
    with launched(Lifts, *timeouts[Lifts], "use_sim_time:=true") as lifts:
        stall = partial(lifts.fault, "stall")
        row("`/clock` stalls", STALL, partial(lifts.measure, "/clock", stall))
    row("The arbiter is killed", timeout, partial(killed, Lifts, "arbiter"))
    row("A robot's node is killed", timeout, partial(killed, Lifts, "robot_1"))
    all_but = "launch", "robot_0", "robot_1", "robot_2", "arbiter", "critic", "supervisor"
    row("All but the recorder are killed", timeout, partial(killed, Lifts, *all_but))
    with launched(Base, *timeouts[Base]) as base:
        for name, allowed, fault in (
            ("Mux: its input is silent", 0.5, partial(base.fault, "silent joystick")),
            ("Mux: the stop is pressed", 0, partial(base.fault, "press")),
            ("Mux: the stop goes silent", timeout, partial(base.fault, "silent stop")),
            ("Mux: it is frozen", timeout, partial(base.frozen, "mux")),
        ):
            row(name, allowed, partial(base.measure, fault))
    row("Mux: it is killed", timeout, partial(killed, Base, "mux"))
    row("Mux: all but the launch are killed", timeout, partial(killed, Base))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--timeout", type=float, default=0.25, help="seconds; hbrl's default")
    main(**vars(parser.parse_args()))
