"""`hbrl up`, with every node in one process."""

import json
import re
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from commands import succeeds
from launches import Launched, finished, read_bag, results, up

EPISODES, TICKS = 3, 300
CANDIDATE = Path(__file__).parents[1] / "stored/format-1/whole/zero_order"


@pytest.fixture(scope="module")
def in_gazebo(tmp_path_factory):
    out = tmp_path_factory.mktemp("gazebo") / "run"
    return out, finished(up("lifting", out, f"episodes:={EPISODES}", "seed:=4"))


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("lifting", ["learn=structure", "episodes=12"]),
        ("lifting", ["learn=structure,constants", "episodes=30", "ticks=100"]),
        ("lifting", ["careful=true", "episodes=30", "ticks=103"]),
        ("lifting", [f"candidate={CANDIDATE}", "episodes=30", "ticks=50"]),
        ("lifting", ["learner=race", "episodes=10", "ticks=100"]),
        ("lifting", ["learn=structure,behaviors,constants", "episodes=16", "ticks=50"]),
        ("lifting", ["learn=behaviors", "episodes=60", "ticks=20"]),
        ("lifting", ["learn=both", "from_scratch=true", "episodes=40", "ticks=20"]),
        ("lifting", ["learn=both", "from_scratch=true", "learner=zero_order", "episodes=7"]),
        ("lifting", ["learn=none", "episodes=2", "robots=5", "max_acceleration=40"]),
        (
            "lifting",
            ["episodes=3", "delay=0.02", "height_noise=0.01", "tilt_noise=1", "max_speed=1"],
        ),
        ("rings", ["learn=structure", "episodes=6"]),
    ],
)
def test_the_twin_behind_ros_learns_exactly_what_train_does(tmp_path, name, settings):
    arguments = [each.replace("=", ":=") for each in settings]
    finished(up(name, tmp_path / "up", "backend:=twin", "seed:=7", "record:=false", *arguments))
    succeeds("train", tmp_path / "up/settings.yaml", "--out", tmp_path / "train")
    assert results(tmp_path / "up") == results(tmp_path / "train")
    assert not (tmp_path / "up/bag").exists()


def test_it_ends_with_the_structure_its_score_and_the_folder(in_gazebo):
    out, printed = in_gazebo
    scores = json.loads((out / "summary.json").read_text())["scores"]
    assert f"episode {EPISODES}/{EPISODES}" in printed
    assert "top layer first" in printed
    assert f"{scores['learned']['reward']:.3f}" in printed
    assert f"{scores['hand_design']['reward']:.3f}" in printed
    assert printed.endswith(f"Saved in {out}\n")


def test_the_bag_holds_every_tick_from_zero(in_gazebo):
    out, _ = in_gazebo
    bag = read_bag(out)
    ticks = [[episode, tick] for episode in range(EPISODES) for tick in range(TICKS + 1)]
    for topic in ("/observations", "/decisions", "/reward"):
        assert [list(message.data[:2]) for message in bag[topic]] == ticks
    for topic in ("/joint_states", "/load/imu", "/robot_0/sensors", "/robot_2/cmd_vel"):
        assert len(bag[topic]) == len(ticks)
    assert [message.data for message in bag["/settings"]] == [(out / "settings.yaml").read_text()]
    versions = [json.loads(message.data)["version"] for message in bag["/policy/structure"]]
    assert versions == list(range(EPISODES))


def test_simulated_time_starts_at_zero_and_never_goes_back(in_gazebo):
    times = [
        each.clock.sec * 10**9 + each.clock.nanosec for each in read_bag(in_gazebo[0])["/clock"]
    ]
    assert times[0] == 0
    assert {after - before for before, after in pairwise(times)} == {5_000_000}


def test_a_gazebo_run_repeats_bit_for_bit_from_its_settings(in_gazebo, tmp_path):
    first, _ = in_gazebo
    finished(up("lifting", tmp_path / "again", f"config:={first / 'settings.yaml'}"))
    assert results(tmp_path / "again") == results(first)
    heights = [
        [message.position.tobytes() for message in read_bag(out)["/joint_states"]]
        for out in (first, tmp_path / "again")
    ]
    assert heights[0] == heights[1]


def test_the_manuals_own_critic_takes_the_place_of_the_built_in_one(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/ros.md").read_text()
    nodes, code = re.search(r"(nodes:=world\S+).*```python(.*?)```", manual, re.DOTALL).groups()
    with up("lifting", tmp_path, "backend:=twin", "episodes:=2", "ticks:=20", nodes) as run:
        ros = {"ROS_DOMAIN_ID": run.domain, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
        # It starts only once the first episode is over, and must still hear all of it.
        run.wait_for(lambda: any(path.stat().st_size for path in tmp_path.glob("bag/*.mcap")))
        with Launched(sys.executable, "-c", code, **ros):
            assert run.wait() == 0
    bag = read_bag(tmp_path)
    rewards = [list(message.data[2:]) for message in bag["/reward"]]
    assert rewards == [list(-abs(each.data[2::4] - 3)) for each in bag["/observations"]]
    assert len(rewards) == 42


def test_the_window_does_not_change_a_run(in_gazebo, tmp_path, display):
    first, _ = in_gazebo
    finished(up("lifting", tmp_path, f"config:={first / 'settings.yaml'}", "gui:=true"))
    assert results(tmp_path) == results(first)


def test_a_namespace_prefixes_every_topic(tmp_path):
    finished(up("lifting", tmp_path / "run", "backend:=twin", "episodes:=1", "namespace:=lab/a"))
    topics = list(read_bag(tmp_path / "run"))
    assert "/lab/a/joint_states" in topics
    assert all(topic.startswith("/lab/a/") for topic in topics)
