"""A run's result depends on nothing else on the machine, and its topics reach nothing else."""

import os
import re
import signal
import socket
import time
from pathlib import Path

import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Float64MultiArray

from commands import succeeds
from hbrl.core.places import share_folder
from hbrl.ros.transport.isolation import connected, isolated
from launches import read_bag, results, up

LAB = {"ROS_DOMAIN_ID": "21", "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}


def test_runs_side_by_side_each_give_what_train_does_though_a_node_is_held_up(tmp_path):
    common = ["backend:=twin", "--separate"]
    with (
        up("lifting", tmp_path / "a", *common, "seed:=1", "episodes:=8") as first,
        up(
            "lifting", tmp_path / "b", *common, "seed:=2", "episodes:=4", "ticks:=50", "learn:=both"
        ) as second,
    ):
        first.wait_for((tmp_path / "a/policy.yaml").exists)
        for node in ("robot_1", "recorder"):
            pid = first.node(node)
            # A shared-memory port can be lost for good while its process is held up.
            assert not re.search(r"/dev/shm/fast\w+_port", Path(f"/proc/{pid}/maps").read_text())
            os.kill(pid, signal.SIGSTOP)
            time.sleep(1)
            os.kill(pid, signal.SIGCONT)
        assert first.wait() == second.wait() == 0
        assert first.domain != second.domain
    for name in "ab":
        succeeds("train", tmp_path / name / "settings.yaml", "--out", tmp_path / f"train_{name}")
        assert results(tmp_path / name) == results(tmp_path / f"train_{name}")
    ticks = [list(message.data[:2]) for message in read_bag(tmp_path / "a")["/decisions"]]
    assert ticks == [[episode, tick] for episode in range(8) for tick in range(301)]


class Listener:
    """Stands where a real lift's controller would, in some domain."""

    def __init__(self, domain):
        self.heard, self.context = [], rclpy.Context()
        self.context.init(args=[], domain_id=int(domain))
        node = rclpy.create_node("controller", context=self.context)
        node.create_subscription(Float64MultiArray, "lift_0_controller/commands", self._hear, 10)
        self._executor = SingleThreadedExecutor(context=self.context)
        self._executor.add_node(node)

    def _hear(self, message):
        self.heard.append(message)

    def count(self):
        self._executor.spin_once(timeout_sec=0.01)
        return len(self.heard)


def test_commands_reach_the_runs_own_domain_and_not_the_shells(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    robot = Listener(LAB["ROS_DOMAIN_ID"])
    with up("lifting", tmp_path, "backend:=twin", "episodes:=100000", **LAB) as run:
        tool = Listener(run.domain)
        run.wait_for(lambda: robot.count() + tool.count() > 50)
        run.signal_all(signal.SIGINT)
        run.wait()
    assert not robot.heard
    robot.context.shutdown()
    tool.context.shutdown()


def test_a_simulation_drops_what_would_reach_the_network():
    shell = LAB | {"ROS_STATIC_PEERS": "robot", "ROS_DISCOVERY_SERVER": "base:11811", "HOME": "/h"}
    assert isolated(shell, 7, "localhost") == {
        "ROS_DOMAIN_ID": "7",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "FASTDDS_DEFAULT_PROFILES_FILE": str(share_folder() / "config/fastdds.xml"),
        "HOME": "/h",
    }
    shell["FASTDDS_DEFAULT_PROFILES_FILE"] = "lab.xml"
    assert isolated(shell, 21, "subnet") == shell


def test_jazzy_is_given_the_profile_under_the_name_that_it_reads():
    names = {name for name in connected({"ROS_DISTRO": "jazzy"}, None, None) if "PROFILE" in name}
    assert names == {"FASTRTPS_DEFAULT_PROFILES_FILE"}


def test_a_domain_that_other_software_uses_is_passed_over(monkeypatch):
    monkeypatch.setattr("hbrl.ros.transport.isolation.DOMAINS", [23, 24, 25])
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as participant:
        participant.bind(("127.0.0.1", 7400 + 250 * 23 + 10))
        assert isolated({"ROS_DOMAIN_ID": "24"}, None, "localhost")["ROS_DOMAIN_ID"] == "25"
