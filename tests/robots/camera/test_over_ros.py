"""The camera robot over ROS, and `hbrl evaluate` in Gazebo."""

import json
import shutil

import numpy as np
import pytest

from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.vision import Camera, Frame
from hbrl.robots.camera.world import TwinFloor, place_in
from launches import HBRL, Launched, finished, read_bag, results, train, up

# `adulthood` only shortens the scoring in the twin that ends every run.
SHORT = ["cycles:=300", "adulthood:=100", "seed:=2"]


@pytest.fixture(scope="module")
def in_gazebo(tmp_path_factory):
    out = tmp_path_factory.mktemp("trails") / "run"
    return out, finished(up("trails", out, *SHORT))


def test_the_twin_behind_ros_learns_exactly_what_train_does(tmp_path):
    arguments = "learn:=both", "adult:=paper", "childhood:=252", "adulthood:=126", "cycles:=1512"
    finished(up("trails", tmp_path / "up", "backend:=twin", "record:=false", *arguments))
    train(tmp_path / "up/settings.yaml", tmp_path / "train")
    assert results(tmp_path / "up") == results(tmp_path / "train")


def test_it_ends_with_the_story_of_the_targets(in_gazebo):
    out, printed = in_gazebo
    assert "1-150  targets on green" in printed
    assert "151-300  targets on red" in printed
    assert printed.endswith(f"Saved in {out}\n")


def test_each_decision_uses_the_frame_of_its_own_tick(in_gazebo):
    bag, constants = read_bag(in_gazebo[0]), TrailsConstants()
    twin = TwinFloor(constants)
    camera = Camera(twin.corners, constants.load_floor().palette)
    rows = np.array([message.data[2:] for message in bag["/observations"]])
    true = np.array([camera.retina(Frame.of(twin.put(place_in(x[None])).image)) for x in rows])
    assert np.mean(rows[:, 3:] == true) >= 0.97
    assert np.mean(rows[1:, 3:] == true[:-1]) < 0.93
    for topic in ("/camera/image_raw", "/diff_drive_controller/odom"):
        assert [x.header.stamp for x in bag[topic]] == [x.clock for x in bag["/clock"]]


def test_the_world_and_the_critic_agree_on_the_targets(in_gazebo):
    bag = read_bag(in_gazebo[0])
    scores = [json.loads(message.data)["value"] for message in bag["/performance"]]
    targets = sum(message.data[2] for message in bag["/reward"])
    assert targets > 0
    assert sum(scores) * 150 * 0.02 == pytest.approx(targets)


@pytest.mark.skipif(not shutil.which("ros2"), reason="needs `launch`")
def test_ros2_launch_gives_the_same_run(in_gazebo, tmp_path):
    finished(Launched("ros2", "launch", "hbrl", "trails.launch.py", f"out:={tmp_path}", *SHORT))
    assert results(tmp_path) == results(in_gazebo[0])


def test_evaluate_scores_lives_in_gazebo_beside_the_twin(in_gazebo):
    options = "--backend", "gazebo", "--episodes", 2, "--json"
    scores = json.loads(
        finished(Launched(*HBRL, "evaluate", in_gazebo[0], *options)).splitlines()[-1]
    )
    assert len(scores["fitness"]) == len(scores["twin_fitness"]) == 2
    assert scores["performance"] == pytest.approx(np.mean(scores["fitness"]))
    assert scores["performance"] > 0
