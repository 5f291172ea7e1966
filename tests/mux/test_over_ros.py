"""The mux between a user's own nodes, which run in the test's process."""

import csv
import json
import os
import re
import shutil
import signal
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest
import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, Float64

from commands import hbrl, refusal, succeeds
from hbrl.core.places import share_folder
from hbrl.ros.arguments import arguments_of
from hbrl.ros.launch.preparing import prepare
from hbrl.ros.launch.settings import settings_from
from hbrl.ros.transport.isolation import REACHING_OUT, isolated
from hbrl.runs.families import start_method
from hbrl.runs.yaml_file import to_text
from launches import HBRL, PATIENCE, Launched, read_bag
from muxes import sources

EXAMPLE = share_folder() / "config/mux/twist_mux.yaml"
UP = (*HBRL, "up", "mux")


class Robot:
    """A node for each input, and a base that follows `cmd_vel_out`. All times are `/clock`'s."""

    def __init__(self, context, inputs, kind):
        self._executor = SingleThreadedExecutor(context=context)
        self.base, self._kind = rclpy.create_node("base", context=context), kind
        self._executor.add_node(self.base)
        self._nodes = {name: rclpy.create_node(name, context=context) for name in inputs}
        self._inputs = {x: y.create_publisher(kind, f"{x}_in", 100) for x, y in self._nodes.items()}
        self._odometry = self.base.create_publisher(Odometry, "odom", 10)
        self._time = self.base.create_publisher(Clock, "/clock", 10)
        self.speeds, self.x, self.steps = [], 0.0, 1
        self.listen("cmd_vel_out", self.speeds)

    def listen(self, topic, speeds):
        def note(message):
            speeds.append(getattr(message, "twist", message).linear.x)

        self.base.create_subscription(self._kind, topic, note, 1000)

    def send(self, name, speed):
        message = self._kind()
        getattr(message, "twist", message).linear.x = float(speed)
        self._inputs[name].publish(message)

    def step(self):
        """Drive for a tenth of a second."""
        self.steps, self.x = self.steps + 1, self.x + 0.1 * sum(self.speeds[-1:])
        clock, odometry = Clock(), Odometry()
        clock.clock.sec, clock.clock.nanosec = divmod(self.steps * 10**8, 10**9)
        odometry.header.stamp, odometry.pose.pose.position.x = clock.clock, self.x
        self._time.publish(clock)
        self._odometry.publish(odometry)

    def until(self, condition, doing=lambda: None, pause=0.02):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "gave up waiting"
            doing()
            end = time.monotonic() + pause
            while (left := end - time.monotonic()) > 0:
                self._executor.spin_once(left)


@pytest.fixture
def beside(tmp_path, monkeypatch):
    """Give a function that starts a mux and a robot, in a ROS domain of their own."""
    for name, value in isolated(os.environ, None, "localhost").items():
        monkeypatch.setenv(name, value)
    for name in REACHING_OUT:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")

    @contextmanager
    def start(command, inputs, *arguments, kind=TwistStamped, **more):
        file = tmp_path / "twist_mux.yaml"
        parameters = {"topics": sources(**inputs), **more}
        file.write_text(to_text({"twist_mux": {"ros__parameters": parameters}}))
        context = rclpy.Context()
        context.init()
        try:
            with Launched(
                *command, f"config:={file}", f"out:={tmp_path}/run", "stop_timeout:=10", *arguments
            ) as run:
                yield run, Robot(context, inputs, kind)
                assert "Traceback" not in run.output
        finally:
            context.shutdown()

    return start


def test_it_sends_zero_on_a_lock_on_silence_and_at_its_end(beside):
    inputs, locks = {"nav": (5, 10), "pad": (5, 90)}, sources(halt=(0, 50))
    options = {"kind": Twist, "use_stamped": False, "use_sim_time": True, "locks": locks}
    with beside(UP, inputs, "nodes:=mux", **options) as (run, robot):
        speeds = robot.speeds
        robot.until(lambda: speeds, lambda: robot.send("nav", 1))
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        robot.base.create_publisher(Bool, "halt_in", latched).publish(Bool(data=True))
        robot.until(lambda: speeds[-1] == 0, lambda: robot.send("nav", 1))
        locked = len(speeds)
        robot.until(lambda: speeds[-1] == 2, lambda: (robot.send("nav", 1), robot.send("pad", 2)))
        robot.until(lambda: speeds[-1] == 0, robot.step)
        robot.until(lambda: speeds[-1] == 3, lambda: robot.send("pad", 3))
        assert 1 not in speeds[locked:]
        run.process.send_signal(signal.SIGINT)
        robot.until(lambda: run.process.poll() is not None, lambda: robot.send("pad", 3))
        robot.until(lambda: speeds[-1] == 0)


def test_a_stopped_process_forwards_none_of_the_commands_that_piled_up(beside):
    with beside(UP, {"pad": (0.5, 90)}, "nodes:=mux") as (run, robot):
        robot.until(lambda: robot.speeds, lambda: robot.send("pad", 1))
        (mux,) = (pid for pid, words in run.processes().items() if "hbrl.ros" in words)
        os.kill(mux, signal.SIGSTOP)
        began = time.monotonic()
        robot.until(lambda: time.monotonic() > began + 0.5, lambda: robot.send("pad", 2))
        robot.until(lambda: time.monotonic() > began + 1.5)
        os.kill(mux, signal.SIGCONT)
        robot.until(lambda: robot.speeds[-1] == 0)
        robot.until(lambda: robot.speeds[-1] == 3, lambda: robot.send("pad", 3))
        assert 2 not in robot.speeds


def test_in_shadow_it_commands_nothing_and_says_what_is_wrong(beside, tmp_path):
    inputs, shadow = {"nav": (60, 10), "wander": (60, 20)}, []
    options = {"locks": sources(halt=(0, 50))}
    with beside(UP, inputs, "shadow:=true", "window:=0.1", **options) as (run, robot):
        robot.listen("mux/shadow", shadow)
        robot.base.create_publisher(Twist, "halt_in", 1)
        words = "wander never stops publishing, so nav cannot act", "halt_in has the type geometry"
        robot.until(
            lambda: shadow and all(each in run.output for each in words),
            lambda: robot.send("wander", 1),
        )
        assert robot.base.count_publishers("/cmd_vel_out") == 0
        run.signal_all(signal.SIGINT)
        run.wait()
    assert read_bag(tmp_path / "run")["/mux/controller"][-2].data == "wander"


def test_it_learns_the_order_of_separate_nodes_below_the_joystick(beside, tmp_path):
    inputs = {"pad": (0.45, 90), "back": (99, 30), "creep": (99, 20), "cruise": (99, 10)}
    command = ("ros2", "launch", "hbrl", "mux.launch.py") if shutil.which("ros2") else UP
    arguments = "reorder:=back,creep,cruise", "window:=0.6", "episodes:=20", "use_sim_time:=true"
    arguments += "timeout:=10", "sensor_timeout:=10"
    folder, pressed, rounds = tmp_path / "run", [], count()
    with beside(command, inputs, *arguments) as (run, robot):
        earned = []
        robot.base.create_subscription(Float64, "mux/earned", earned.append, 10)

        def drive():
            """Take a step, and let the nodes answer it, however slow the machine is."""
            heard, rewarded, patience = len(robot.speeds), len(earned), time.monotonic() + 0.25
            robot.step()
            for name, speed in (("back", -1), ("creep", 0.1), ("cruise", 1)):
                robot.send(name, speed)
            if robot.speeds and next(rounds) % 30 == 15:
                pressed.append(-2 - len(pressed) / 1000)
                robot.send("pad", pressed[-1])

            def answered():
                commanded = len(robot.speeds) > heard or sum(robot.speeds[-1:]) <= -2
                return (commanded and len(earned) > rewarded) or time.monotonic() > patience

            robot.until(answered, pause=0.002)

        robot.until(lambda: robot.base.count_subscribers("/pad_in") == 2)
        robot.until(lambda: run.process.poll() is not None, drive, pause=0.002)
        assert run.wait() == 0
        robot.until(lambda: robot.speeds[-1] == 0)
        output = run.output
    # The presses that came while the launch was ending are the only ones that may be missing.
    followed = [speed for speed in robot.speeds if speed <= -2]
    assert len(followed) >= 3
    assert followed == pressed[: len(followed)]
    with (folder / "metrics.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert rows[0]["structure"] == "pad > back > creep > cruise"
    assert all(row["structure"].startswith("pad > ") for row in rows)
    assert int(rows[-1]["window"]) > 20, "no window was ignored"

    assert json.loads((folder / "summary.json").read_text())["verdict"] == "better"
    assert "Verdict against the given order: better" in output
    assert "2. cruise" in succeeds("show", folder)
    assert "cruise_in\n        timeout: 99.0\n        priority: 30" in succeeds("export", folder)
    report = hbrl("report", folder, "--out", tmp_path / "report.html")
    assert (report.status, "left out" in report.err) == (0, False)
    for more in ([], [f"config:={tmp_path}/twist_mux.yaml"]):
        settings, _ = settings_from("mux", [f"policy:={folder}", *more])
        assert (settings.learn, start_method(settings).online().policy({}).structure[1]) == (
            "none",
            "cruise",
        )


def test_each_documented_argument_is_declared_for_a_launch_file_that_includes_it():
    page = (Path(__file__).parents[2] / "docs/mux.md").read_text()
    tables = re.findall(r"^\| Argument .*?\n\n", page, re.MULTILINE | re.DOTALL)
    cells = re.findall(r"^\|(.*?)\|", "".join(tables), re.MULTILINE)
    documented = set(re.findall(r"`(\w+)`", "".join(cells)))
    assert {"config", "bump_cost"} <= documented <= arguments_of("mux").keys()


def test_training_on_its_settings_is_refused_and_takes_no_folder(tmp_path):
    graph, _ = prepare("mux", [f"config:={EXAMPLE}", f"out:={tmp_path}/run"])
    assert "has no twin" in refusal("train", graph.folder.settings, "--out", tmp_path / "again")
    assert not (tmp_path / "again").exists()


def test_the_example_learns_unless_it_shadows():
    config = f"config:={EXAMPLE},{EXAMPLE.with_name('learning.yaml')}"
    assert settings_from("mux", [config])[0].learn == "structure"
    assert settings_from("mux", [config, "shadow:=true"])[0].learn == "none"


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("reorder:=explore,escap", "reorder: unknown input 'escap'"),
        ("reorder:=explore,escape", "no lock or other input between them"),
        ("learn:=structure", "reorder: should list two or more"),
        ("cmd_vel_out:=/joy_vel", "/joy_vel is both an input and cmd_vel_out"),
        ("windows:=5", "windows: has no effect when learn is none"),
        ("bump_cost:=5", "bump_cost: has no effect"),
        ("backend:=gazebo", "choose from hardware"),
    ],
)
def test_a_bad_launch_is_refused(argument, words, tmp_path):
    assert words in refusal("up", "mux", f"config:={EXAMPLE}", argument, f"out:={tmp_path}/run")
    assert not (tmp_path / "run").exists()
