"""Faults, with each node in a process of its own, against the stand-in."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool, Float64MultiArray, String

from hbrl.ros.bus import LOSSLESS
from hbrl.ros.console import console
from hbrl.ros.health import SILENCE
from hbrl.ros.isolation import isolated
from hbrl.ros.preparing import prepare
from lab import CONTROLLERS, CREEPING, TIMEOUT, Lab, stand_in
from launches import HBRL, Launched, finished

IMU = "imu_sensor_broadcaster/imu"
NODES = ["robot_0", "robot_1", "robot_2", "arbiter", "supervisor"]


def test_every_fault_stops_every_lift(tmp_path, monkeypatch):
    for name, value in isolated(os.environ, None, "localhost").items():
        monkeypatch.setenv(name, value)
    (policy := tmp_path / "up.yaml").write_text(
        "{format: 1, task: lifting, structure: [push_more]}"
    )
    arguments = [*CREEPING, f"policy:={policy}", "jog_speed:=0.2", "max_tilt:=8"]
    out, nodes = tmp_path / "run", ",".join(NODES)
    prepare("lifting", [*arguments, "backend:=hardware", f"out:={out}", f"nodes:={nodes}"])
    with ExitStack() as stack:
        domain = f"domain:={os.environ['ROS_DOMAIN_ID']}"
        stack.enter_context(stand_in(*arguments, domain, "--split", "--rate", "40"))
        started = {x: Launched(sys.executable, "-m", "hbrl.ros", out, x) for x in NODES}
        signals = {x: stack.enter_context(each).process.send_signal for x, each in started.items()}
        lab = Lab(stack.enter_context(console("", None)))
        nothing_moves_until_enabled(lab)
        bad_sensors(lab)
        frozen_nodes(lab, signals)
        second_publishers(lab)
        emergency_stop(lab)
        lost_emergency_stop(lab)
        wrong_type(lab)
        skewed_clock(lab)
        tilt_and_jog(lab)

        lab.set_moving()
        signals["arbiter"](signal.SIGKILL)
        lab.time_of_stop(range(3))
        lab.wait_for(lambda: lab.says("arbiter") == "silent")
        # Ctrl-Z and Ctrl-\ end a node in order, as Ctrl-C does.
        for node, number in (("robot_0", signal.SIGTSTP), ("robot_1", signal.SIGQUIT)):
            signals[node](number)
        assert [started[node].wait() for node in ("robot_0", "robot_1")] == [0, 0]
        assert "Traceback" not in "".join(each.output for each in started.values())


def nothing_moves_until_enabled(lab):
    lab.wait_for(lambda: all(lab.says(f"robot_{robot}") == "disabled" for robot in range(3)))
    # As a played bag would: the order is well formed, but its tokens are another run's.
    orders = lab.node.create_publisher(String, "hbrl/orders", LOSSLESS)
    lab.wait_for(lambda: orders.get_subscription_count() == 3)
    orders.publish(String(data=json.dumps({"order": "enable", "tokens": ["0" * 32] * 3})))
    lab.rest(0.5)
    lab.wait_for(lambda: len(lab.commands) == 3)
    assert {speed for each in lab.commands.values() for _, speed in each} == {0.0}
    assert {status["state"] for status in lab.statuses.values()} == {"disabled"}
    assert lab.node.count_subscribers("/clock") == 0

    lab.set_moving()
    lab.wait_for(lambda: {lab.commands[x][-1][1] for x in range(3)} == {0.002, -0.002})
    assert lab.commands[2][-1][1] == -0.002  # the one whose sign is -1
    assert abs(float(lab.value("robot_2", "height")) - 0.475) < 0.02


def bad_sensors(lab):
    for fault, cause, timeout in (
        (f"silent {IMU}", f"{IMU}: silent", TIMEOUT),
        ("stale joint_states", "on joint_states: silent", TIMEOUT),
        ("nan joint_states", "its position is nan", 0),
        (f"nan {IMU}", "no valid orientation", 0),
    ):
        lab.assert_stops(cause, timeout, partial(lab.fault, fault), partial(lab.fault, ""))


def frozen_nodes(lab, signals):
    for node, living in (("arbiter", range(3)), ("robot_1", (0, 2))):
        freeze, thaw = (partial(signals[node], x) for x in (signal.SIGSTOP, signal.SIGCONT))
        lab.assert_stops(node, TIMEOUT, freeze, thaw, living)
        # Neither goes on by itself when it wakes.
        lab.time_of_stop(range(3))
    freeze, thaw = (partial(signals["supervisor"], x) for x in (signal.SIGSTOP, signal.SIGCONT))
    lab.assert_stops("supervisor: silent", SILENCE, freeze, thaw)


def second_publishers(lab):
    made = []
    for kind, topic in ((TwistStamped, "robot_1/cmd_vel"), (Float64MultiArray, CONTROLLERS[2])):
        lab.assert_stops(
            f"{topic}: has a second publisher",
            0,
            lambda kind=kind, topic=topic: made.append(lab.node.create_publisher(kind, topic, 1)),
            lambda: lab.node.destroy_publisher(made.pop()),
        )


def emergency_stop(lab):
    for reliability, matches in (
        (ReliabilityPolicy.BEST_EFFORT, 3),
        (ReliabilityPolicy.RELIABLE, 6),
    ):
        qos = QoSProfile(depth=1, reliability=reliability)
        button = lab.node.create_publisher(Bool, "emergency_stop", qos)
        lab.wait_for(lambda b=button, n=matches: b.get_subscription_count() == n)

        def release(button=button):
            assert "still pressed" in lab.refusal("reset")
            button.publish(Bool(data=False))
            lab.wait_for(lambda: not any(each["problems"] for each in lab.statuses.values()))
            assert "reset it first" in lab.refusal("enable")

        lab.assert_stops("emergency stop", 0, partial(button.publish, Bool(data=True)), release)
        lab.node.destroy_publisher(button)


def lost_emergency_stop(lab):
    def plug_in():
        made.append(lab.node.create_publisher(Bool, "emergency_stop", 1))
        lab.wait_for(lambda: made[-1].get_subscription_count() == 6)

    made = []
    plug_in()
    gone = "emergency stop has gone"
    lab.assert_stops(gone, 0, lambda: lab.node.destroy_publisher(made.pop()), plug_in)
    lab.node.destroy_publisher(made.pop())


def wrong_type(lab):
    with console("other", None) as other:
        wrong = other.node.create_subscription(Twist, f"/{CONTROLLERS[0]}", print, 1)
        named = "has the type geometry_msgs/msg/Twist, and hbrl has std_msgs/msg/Float64MultiArray"
        lab.wait_for(lambda: f"{CONTROLLERS[0]}: {named}" in str(lab.statuses[0]["problems"]))
        other.node.destroy_subscription(wrong)


def skewed_clock(lab):
    """The drivers' clock jumps an hour ahead, and then two back, as a looping bag's does."""

    def moves_through_jumps():
        lab.set_moving()
        for seconds in (3600, -3600):
            lab.fault(f"skew {seconds}")
            lab.rest(TIMEOUT + 0.2)
        return all(status["state"] == "enabled" for status in lab.statuses.values())

    assert any(moves_through_jumps() for _ in range(5))


def tilt_and_jog(lab):
    def tilted():
        return "max_tilt" in str(lab.statuses[0]["problems"])

    lab.set_moving()
    lab.fault("run front_lift_joint")
    lab.wait_for(tilted)
    lab.fault("")
    lab.time_of_stop(range(3))
    lab.wait_for(lambda: not lab.refusal("reset") and "max_tilt" in lab.refusal("enable"))

    lab.commands.clear()
    finished(Launched(*HBRL, "jog", "0", "--speed", "0.1", "--seconds", "0.3"))
    lab.rest(0.2)
    assert {speed for _, speed in lab.commands[0]} == {0.0}

    def jog_down():
        lab.refusal("reset")
        lab.console.jog(0, -5.0, 0.0, 2.0, lambda: lab.is_moving([0]) and not tilted())
        return not tilted()

    lab.wait_for(jog_down)
    assert -0.2 <= min(speed for _, speed in lab.commands[0]) < 0
    assert {speed for _, speed in lab.commands[1]} == {0.0}


def test_a_cut_link_and_a_full_disk(tmp_path):
    """The script runs in a network that has only its own loopback and one veth pair."""
    probe = "unshare --map-root-user --net --mount ip link set lo up"
    if not os.environ.get("CI") and subprocess.run(probe, shell=True, check=False).returncode:
        pytest.skip("needs `ip`, and leave to make namespaces")
    script = Path(__file__).with_name("two_computers.py")
    inside = ["unshare", "--map-root-user", "--net", "--mount", sys.executable, script, tmp_path]
    assert "arbiter: silent: zero" in finished(Launched(*inside, PYTHONPATH=_paths()))


def _paths():
    return os.pathsep.join([str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH", "")])
