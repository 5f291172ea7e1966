"""What RViz, PlotJuggler and Foxglove get of a run."""

import sys
from itertools import groupby

import pytest
from std_msgs.msg import Float64, String

from bench import Simulation
from hbrl.core.places import share_folder
from hbrl.ros.transport.bus import LOSSLESS
from hbrl.runs.yaml_file import read_mapping
from launches import read_bag, up


@pytest.mark.parametrize("record", [True, False])
def test_each_robots_reward_and_controller_are_on_plain_topics(tmp_path, record):
    with Simulation(tmp_path, f"record:={record}", "episodes:=3", composed=False) as bench:
        rewards = bench.collect("robot_1/reward", Float64)
        controllers = bench.collect("robot_1/controller", String)
        rows = [bench.collect(x.name, x.kind, LOSSLESS) for x in bench.graph.accounts()[2:4]]
        bench.until(lambda: bench["recorder"].finished)
        bench.settle()
        online = bench.graph.online
    chosen = [online.controller_name(int(x.data[2 + len(online.decision_fields)])) for x in rows[0]]
    expected = [[x.data[3] for x in rows[1]], [name for name, _ in groupby(chosen)]]
    assert len(set(expected[1])) > 1
    assert [[x.data for x in each] for each in (rewards, controllers)] == expected
    if record:
        bag = read_bag(tmp_path / "run")
        assert [
            [x.data for x in bag[f"/robot_1/{y}"]] for y in ("reward", "controller")
        ] == expected


def test_rviz_opens_in_the_runs_domain_and_namespace_and_closes_with_it(tmp_path):
    noted, config = tmp_path / "noted", share_folder() / "config/hbrl.rviz"
    (program := tmp_path / "rviz2").write_text(
        f'#!/bin/sh\necho $ROS_DOMAIN_ID "$@" > {noted}\nexec {sys.executable} -c "import signal;'
        ' signal.pause()"\n'
    )
    program.chmod(0o755)
    arguments = "backend:=twin", "learn:=none", "episodes:=1", "rviz:=true", "--ros-args"
    arguments += "-r", "__ns:=/a", "-r", "load/imu:=tilt", "-p", "ticks:=5"
    with up("lifting", tmp_path / "run", *arguments, PATH=str(tmp_path)) as run:
        assert run.wait() == 0
        assert not run.processes()
        remaps = "--ros-args -r load/imu:=tilt -r __ns:=/a"
        assert noted.read_text() == f"{run.domain} -d {config} -f world {remaps}\n"
    assert len(read_bag(tmp_path / "run")["/a/tilt"]) == 6
    displays = read_mapping(config)["Visualization Manager"]["Displays"]
    assert {x["Topic"]["Value"] for x in displays if "Topic" in x} == {"markers", "hbrl/map"}
