"""The real `ros2 launch`. These are the only tests that may skip."""

import os
import shutil
import signal

import pytest

from launches import Launched, finished, results, up

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs `launch`")


def launch(out, *arguments):
    return Launched("ros2", "launch", "hbrl", "lifting.launch.py", f"out:={out}", *arguments)


def test_both_front_doors_give_the_same_run(tmp_path):
    arguments = ["episodes:=3", "seed:=5", "namespace:=lab", "goal:=3.2"]
    printed = finished(launch(tmp_path / "launch", *arguments))
    finished(up("lifting", tmp_path / "up", *arguments))
    assert results(tmp_path / "launch") == results(tmp_path / "up")
    assert f"Saved in {tmp_path / 'launch'}" in printed


def test_a_misspelt_argument_fails_the_launch(tmp_path):
    with launch(tmp_path / "run", "epsodes:=3") as run:
        assert run.wait() != 0
        assert "epsodes: unknown key" in run.output
        assert "Traceback" not in run.output
    assert not (tmp_path / "run").exists()


def test_ctrl_c_leaves_a_policy_and_no_process(tmp_path):
    with launch(tmp_path, "episodes:=100000") as run:
        run.wait_for((tmp_path / "policy.yaml").exists)
        run.signal_all(signal.SIGINT)
        run.wait()
        assert not run.processes()
        assert "Traceback" not in run.output
        assert "Stopped early, and saved" in run.output


def test_the_death_of_a_node_fails_the_launch(tmp_path):
    with launch(tmp_path, "episodes:=100000") as run:
        run.wait_for((tmp_path / "policy.yaml").exists)
        os.kill(run.node("critic"), signal.SIGKILL)
        assert run.wait() != 0
        assert not run.processes()
        assert "the node critic was killed by signal 9" in run.output
        assert "Traceback" not in run.output
