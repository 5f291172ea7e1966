"""The real `ros2 launch`. These are the only tests that may skip."""

import os
import shutil
import signal
import sys
import time

import pytest

from hbrl.core.places import share_folder
from hbrl.ros.transport.isolation import isolated
from hbrl.runs.progress import LINE_EVERY
from lab import EXAMPLE
from launches import Launched, finished, results, up, wait_for

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs `launch`")


def launch(out, *arguments, **variables):
    command = ("ros2", "launch", "hbrl", "lifting.launch.py", f"out:={out}")
    return Launched(*command, *arguments, **variables)


def test_both_front_doors_give_the_same_run_composed_or_not(tmp_path):
    arguments = ["episodes:=3", "ticks:=60", "seed:=5", "namespace:=lab", "goal:=3.2"]
    finished(up("lifting", tmp_path / "up", *arguments))
    for composed in ("True", "false"):
        printed = finished(launch(tmp_path / composed, *arguments, f"use_composition:={composed}"))
        assert results(tmp_path / composed) == results(tmp_path / "up")
        assert f"Saved in {tmp_path / composed}" in printed


def test_a_misspelt_argument_fails_the_launch(tmp_path):
    with launch(tmp_path / "run", "epsodes:=3") as run:
        assert run.wait() != 0
        assert "epsodes: unknown key" in run.output
        assert "Traceback" not in run.output
    assert not (tmp_path / "run").exists()


def test_a_world_that_cannot_start_gives_its_folder_back(tmp_path):
    with launch(tmp_path / "run", "robots:=4", "nodes:=world,recorder") as run:
        assert run.wait() != 0
        assert "robots: Gazebo's load takes 3, not 4" in run.output
        assert "top layer first" not in run.output
    assert not (tmp_path / "run").exists()


def test_ctrl_c_leaves_a_policy_and_no_process(tmp_path):
    with launch(tmp_path, "episodes:=100000") as run:
        run.wait_for((tmp_path / "policy.yaml").exists)
        assert sum("hbrl.ros" in words for words in run.processes().values()) == 1
        run.signal_all(signal.SIGINT)
        run.wait()
        assert not run.processes()
        assert "Traceback" not in run.output
        assert "Stopped early, and saved" in run.output


def test_the_policy_is_saved_though_sigterm_has_closed_the_nodes_output(tmp_path):
    with launch(tmp_path, "backend:=twin", "ticks:=50000") as run:
        bag = tmp_path / "bag/bag_0.mcap"
        run.wait_for(lambda: bag.exists() and bag.stat().st_size > 50_000)
        time.sleep(LINE_EVERY)  # so that a line of progress is due
        run.process.terminate()
        wait_for(lambda: not run.processes())
    assert (tmp_path / "policy.yaml").exists()


def test_on_hardware_a_silent_input_is_named_and_control_outlives_the_recorder(tmp_path):
    # Nodes start in the venv's Python, whichever one `ros2` runs in.
    (python := tmp_path / "venv/bin/python").parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\necho "$4" >> {tmp_path}/started\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    shell = isolated(os.environ, None, "localhost") | {"VIRTUAL_ENV": str(tmp_path / "venv")}
    arguments = ["backend:=hardware", f"config:={EXAMPLE}", "nodes:=robot_0,supervisor,recorder"]
    with launch(tmp_path / "run", *arguments, **shell) as run:
        run.wait_for(lambda: "imu_sensor_broadcaster/imu: silent" in run.output)
        assert f"ROS_DOMAIN_ID={shell['ROS_DOMAIN_ID']}" in run.output
        assert "robot_0" in (tmp_path / "started").read_text()
        # A node's start is logged only if it was late.
        run.wait_for(lambda: "robot_1: not heard" in run.output)
        if "recorder: not heard" in run.output:
            run.wait_for(lambda: "recorder: running" in run.output)
        os.kill(run.node("recorder"), signal.SIGKILL)
        run.wait_for(lambda: "recorder: silent" in run.output)
        assert "control goes on without it" in run.output
        assert run.node("robot_0")
        run.signal_all(signal.SIGINT)
        run.wait()
        assert not run.processes()
        assert "Traceback" not in run.output


def test_the_death_of_a_node_fails_the_launch(tmp_path):
    with launch(tmp_path, "episodes:=100000", "ticks:=30", "use_composition:=false") as run:
        run.wait_for((tmp_path / "policy.yaml").exists)
        os.kill(run.node("critic"), signal.SIGKILL)
        assert run.wait() != 0
        assert not run.processes()
        assert "the node critic was killed by signal 9" in run.output
        assert "Traceback" not in run.output


@pytest.mark.parametrize("argument", ["episodes:=1", "robots:=4"])
def test_a_launch_that_includes_ours_outlives_the_run(tmp_path, argument):
    (outer := tmp_path / "outer.launch.xml").write_text(f"""
        <launch>
          <executable cmd="sh -c 'until [ -e go ]; do sleep 0.1; done'" cwd="{tmp_path}"/>
          <include file="{share_folder()}/launch/lifting.launch.py">
            <arg name="out" value="{tmp_path}/run"/>
            <arg name="config" value="{tmp_path}/config.yaml"/>
          </include>
        </launch>""")
    (tmp_path / "config.yaml").write_text(argument.replace(":=", ": "))
    with Launched("ros2", "launch", outer) as run:
        run.wait_for(lambda: "[simulation-" in run.output)
        run.wait_for(lambda: not any("hbrl.ros" in words for words in run.processes().values()))
        time.sleep(0.5)
        assert any("until [ -e go ]; do sleep 0.1; done" in x for x in run.processes().values())
        (tmp_path / "go").touch()
        assert run.wait() == (0 if argument == "episodes:=1" else 1)


@pytest.mark.parametrize("starting", ["hbrl.ros.launch.preparing", "hbrl.ros", "robot_0"])
def test_ctrl_c_while_a_python_starts_is_quiet(tmp_path, starting):
    hardware = ["backend:=hardware", f"config:={EXAMPLE}"] * (starting == "robot_0")
    with launch(tmp_path / "run", *hardware, **isolated(os.environ, None, "localhost")) as run:
        wait_for(lambda: any(starting in words for words in run.processes().values()))
        time.sleep(0.05 * (not hardware))  # the other nodes are yet to be forked
        run.signal_all(signal.SIGINT)
        assert run.wait() == 0
        assert not run.processes()
        assert "Traceback" not in run.output
        assert "[ERROR]" not in run.output
    assert not (tmp_path / "run").exists()
