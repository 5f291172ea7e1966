"""The camera robot with `backend:=hardware`, on a stand-in in a process of its own."""

import signal
import time

import numpy as np
import pytest

from camera_robots import EXAMPLE, camera_bench, off_the_trail, path_length, read_drive
from hbrl.core.errors import InputError
from hbrl.ros.launch.settings import settings_from
from hbrl.runs.families import read_policy, start_training
from launches import read_bag

# Long timeouts keep a loaded machine from tripping it. `adulthood` shortens the last scoring.
PATIENT = ["sensor_timeout:=1.5", "timeout:=1.5", "adulthood:=100"]


def test_it_follows_its_trail_in_dim_light_and_stops_when_the_camera_falls_silent(tmp_path):
    flaws = "--light=0.6", "--pixel-noise=20"
    with camera_bench(tmp_path, flaws, [*PATIENT, "cycles:=500"]) as bench:
        bench.order("skew 3600", "enable")
        time.sleep(8)  # in real time, this takes it round a corner
        bench.order("skew 3600 silent image_raw")
        bench.run.wait_for(lambda: "tripped: image_raw: silent" in bench.run.output)
        time.sleep(1)
        bench.run.signal_all(signal.SIGINT)
        bench.run.wait()
        assert "Traceback" not in bench.run.output
    places, commands, motions = read_drive(tmp_path)
    assert places[0, 1:] == pytest.approx([2.5, 1.8, 0.0], abs=1e-3)
    assert off_the_trail(places[:, 1:]).max() < 0.35
    assert path_length(places[:, 1:]) > 1.5
    assert np.abs(places[:, 3]).max() > 1.0
    assert (np.abs(commands[:, 1:]).max(axis=0) <= [0.35, 1.8]).all()
    assert not commands[commands[:, 0] > commands[-1, 0] - 0.5, 1:].any()
    assert not motions[-1, 1:].any()
    assert "/image_raw" not in read_bag(tmp_path / "run")


def test_it_learns_on_a_base_that_takes_a_plain_twist_and_sends_compressed_images(tmp_path):
    arguments = [*PATIENT, "command_type:=Twist", "learn:=adult", "cycles:=6"]
    arguments += "compressed_images:=true", "record_images:=true"
    with camera_bench(tmp_path, [], arguments) as bench:
        bench.order("", "enable")
        assert bench.run.wait() == 0
    assert path_length(read_drive(tmp_path).places[:, 1:]) > 0.1
    assert sum(read_policy(tmp_path / "run").learners.adult.picks) == 1
    assert read_bag(tmp_path / "run")["/image_raw/compressed"][0].format.startswith("rgb8; jpeg")


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("max_speed:=0.2", r"max_speed: is 0.2, but a cycle of 0.3 s needs 0.333"),
        ("max_turn_acceleration:=3", "lengthen hardware.cycle"),
        ("corners:=null", "corners: is missing"),
        ("corners:=[[0,0],[1,1],[1,0],[0,1]]", "should go round"),
        ("corners:=[[0,0],[640,0],[640,480],[0,480]]", "within the image"),
        ("colours:={blue: [0,0,255]}", "should name blue, green, red, not blue"),
        ("colours:={blue: [0,0,90], green: [0,9,99], red: [99,0,0]}", "blue and green look"),
    ],
)
def test_settings_that_cannot_work_are_refused(argument, message):
    with pytest.raises(InputError, match=message):
        settings_from("trails", [f"config:={EXAMPLE}", argument])


def test_a_longer_cycle_suits_a_slower_robot():
    settings, _ = settings_from("trails", [f"config:={EXAMPLE}", "max_speed:=0.2", "cycle:=0.5"])
    assert settings.learn == "none"
    assert start_training(settings).online().dt == 0.5
