"""A run's bag can be played beside the robots, can be indexed again, and has a bound."""

import re
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest
from geometry_msgs.msg import TwistStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from rosbags.rosbag2 import Reader
from std_msgs.msg import Bool

from bags import messages_in
from bench import Bench
from hbrl.core.errors import InputError
from hbrl.core.places import share_folder
from hbrl.reports.run_bag import RunBag
from hbrl.ros.launch.preparing import prepare
from hbrl.ros.nodes import recorder, recording
from hbrl.runs.folder import RunFolder
from hbrl.runs.yaml_file import to_text
from lab import EXAMPLE
from launches import read_bag
from muxes import sources

UNWRITABLE = "/sys/hbrl-run"
"""Not even root can make a folder there."""


@pytest.fixture
def config(tmp_path):
    topics = sources(nav=(5, 10)) | {"pad": {"topic": "~/pad", "timeout": 0.5, "priority": 20}}
    parameters = {"topics": topics, "locks": sources(halt=(0, 50))}
    (file := tmp_path / "mux.yaml").write_text(to_text({"/**": {"ros__parameters": parameters}}))
    return f"config:={file}"


def forward(speed=1.0):
    message = TwistStamped()
    message.twist.linear.x = speed
    return message


def player(bench, connection):
    """Make a publisher with the QoS that a bag names, as `ros2 bag play` does."""
    (offered,) = connection.ext.offered_qos_profiles
    qos = QoSProfile(depth=10, durability=DurabilityPolicy[offered.durability.name])
    kind = resolve_name(connection.msgtype.replace("/", "."))
    return bench.publisher(connection.topic, kind, qos)


def test_a_played_bag_moves_nothing_and_releases_no_lock(config, tmp_path):
    with Bench("mux", config, f"out:={tmp_path}/first", nodes=["recorder", "mux"]) as bench:
        bench.publisher("halt_in", Bool).publish(Bool(data=False))
        bench.publisher("nav_in", TwistStamped).publish(forward())
        bench.run(0.1)
    recorded = read_bag(tmp_path / "first")
    assert [x.twist.linear.x for x in recorded["/cmd_vel_out"]] == [1]
    assert [x.data for x in recorded["/halt_in"]] == [False]

    with Bench("mux", config, f"out:={tmp_path}/second", nodes=["mux"]) as bench:
        sent = bench.collect("cmd_vel_out", TwistStamped)
        bench.publisher("halt_in", Bool).publish(Bool(data=True))
        bench.run(0.1)
        with Reader(tmp_path / "first/bag") as bag:
            for connection, _, data in bag.messages():
                player(bench, connection).publish(bytes(data))
                bench.run(0.02)
        bench.publisher("nav_in", TwistStamped).publish(forward())
        bench.run(0.1)
        assert not any(x.twist.linear.x for x in sent)


def test_no_node_of_the_lifts_takes_a_topic_as_their_bag_plays_it(tmp_path):
    arguments = "backend:=hardware", f"config:={EXAMPLE}", "learn:=structure", f"out:={tmp_path}"
    nodes = ["robot_0", "arbiter", "critic", "structure_learner", "supervisor", "recorder"]
    with Bench("lifting", *arguments, nodes=nodes) as bench:
        bench.kill("recorder")
        with Reader(tmp_path / "bag") as bag:
            played = {each.topic: player(bench, each) for each in bag.connections}
        (tmp_path / "second").mkdir()
        bench.graph.folder = RunFolder(tmp_path / "second")
        bench.start("recorder")
        heard = {name for name, each in played.items() if each.get_subscription_count()}
    assert {"/decisions", "/episodes", "/hbrl/recorded/robot_0/cmd_vel"} <= played.keys()
    assert not [name for name in played if "_controller" in name and "recorded" not in name]
    # The recorder only writes these down.
    assert heard == {"/settings", "/diagnostics", *(f"/robot_{n}/latency" for n in range(3))}


def test_the_bag_follows_the_namespace_remappings_and_private_names(config, tmp_path):
    remaps = ["--ros-args", "-r", "cmd_vel_out:=base/cmd_vel", "-r", "hbrl/settings:=elsewhere"]
    arguments = config, f"out:={tmp_path}/run", "namespace:=a"
    with Bench("mux", *arguments, nodes=["recorder", "mux"], ros_arguments=remaps) as bench:
        bench.publisher("mux/pad", TwistStamped).publish(forward())
        bench.run(0.1)
    assert {"/a/mux/pad", "/a/base/cmd_vel"} <= read_bag(tmp_path / "run").keys()
    for namespace in (None, "a"):
        assert RunBag(tmp_path / "run", namespace).settings()["task"] == "mux"


def test_an_open_bag_has_the_name_that_rosbag2_indexes_again(config, tmp_path):
    with Bench("mux", config, f"out:={tmp_path}/run", nodes=["recorder"]):
        (file,) = (tmp_path / "run/bag").iterdir()
        assert re.fullmatch(r".+_(\d+)\.([a-zA-Z0-9])+", file.name)  # as in its reindexer.cpp
    assert f"- {file.name}" in (tmp_path / "run/bag/metadata.yaml").read_text()


def test_a_mux_that_does_not_learn_keeps_three_bags_of_a_bounded_size(
    config, tmp_path, monkeypatch
):
    monkeypatch.setattr(recording, "BAG_BYTES", 10_000)
    monkeypatch.setattr(recorder, "SAVE_EVERY", 0)
    speeds = np.random.default_rng(0).random(300)
    with Bench("mux", config, f"out:={tmp_path}/run", nodes=["recorder", "mux"]) as bench:
        navigation = bench.publisher("nav_in", TwistStamped)
        for speed in speeds:
            navigation.publish(forward(speed))
            bench.run(0.01)
    first, *later = sorted(tmp_path.glob("run/bag*"), key=lambda x: (len(x.name), x.name))
    assert (first.name, len(later)) == ("bag", 2)
    assert later[0].name != "bag-1"
    for bag in (first, *later):
        assert next(bag.glob("*.mcap")).stat().st_size < 30_000
        assert RunBag(bag).settings()["task"] == "mux"
    inputs = [x[3] for bag in later for x in messages_in(bag) if x[0].endswith("/nav_in")]
    kept = [deserialize_message(data, TwistStamped).twist.linear.x for data in inputs]
    assert 0 < len(kept) < 300
    assert kept == list(speeds[-len(kept) :])


def test_a_mux_forwards_where_nothing_can_be_written(config, capfd):
    with Bench("mux", config, f"out:={UNWRITABLE}", nodes=["mux"]) as bench:
        bench.callback(bench.plan.discard_if_unused)
        sent = bench.collect("cmd_vel_out", TwistStamped)
        bench.publisher("nav_in", TwistStamped).publish(forward())
        bench.run(0.1)
        assert sent[-1].twist.linear.x == 1
    assert "recorder" not in bench.plan.nodes
    assert "nothing is recorded" in capfd.readouterr().err
    assert not Path(bench.plan.folder).exists()


def test_a_mux_that_would_lose_what_it_learns_is_refused():
    folder = share_folder() / "config/mux"
    config = f"config:={folder}/twist_mux.yaml,{folder}/learning.yaml"
    with pytest.raises(InputError, match=f"^out: {UNWRITABLE}"):
        prepare("mux", [config, f"out:={UNWRITABLE}"])
