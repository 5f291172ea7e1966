"""However a run is stopped, the robots are told to stand still and nothing lives on."""

import json
import os
import re
import signal
import time
from pathlib import Path

import pytest

from hbrl.runs.families import read_policy
from launches import read_bag, up, wait_for


def endless(out, *arguments):
    return up("lifting", out, "episodes:=100000", "ticks:=30", *arguments)


def shared_memory(run):
    maps = "".join(Path(f"/proc/{pid}/maps").read_text() for pid in run.processes())
    return set(map(Path, re.findall(r"/dev/shm/fast\w+_[0-9a-f]{16}", maps)))


def assert_stopped_in_order(run, out):
    assert not run.processes()
    assert "Traceback" not in run.output
    assert not json.loads((out / "summary.json").read_text())["finished"]
    assert read_policy(out).structure
    bag = read_bag(out)
    for lift in range(3):
        assert list(bag[f"/lift_{lift}_controller/commands"][-1].data) == [0.0]


@pytest.mark.parametrize(
    ("number", "layout"),
    [(signal.SIGINT, []), (signal.SIGTERM, []), (signal.SIGINT, ["--separate"])],
)
def test_a_signal_ends_a_run_in_order_even_when_it_comes_twice(tmp_path, number, layout):
    with endless(tmp_path, *layout) as run:
        run.wait_for((tmp_path / "policy.yaml").exists)
        segments = shared_memory(run)
        run.signal_all(number)
        time.sleep(0.05)
        run.signal_all(number)
        assert run.wait() == 128 + number
        assert_stopped_in_order(run, tmp_path)
    assert bool(segments) == (not layout)  # separate nodes use only UDP
    assert not any(map(Path.exists, segments))


def test_ctrl_c_while_starting_is_quiet(tmp_path):
    with endless(tmp_path / "run", "--separate") as run:
        run.wait_for(lambda: len(run.processes()) > 8)
        run.signal_all(signal.SIGINT)
        assert run.wait() == 130
        assert not run.processes()
        assert "Traceback" not in run.output


def test_the_death_of_one_node_ends_them_all(tmp_path):
    with endless(tmp_path, "--separate") as run:
        run.wait_for((tmp_path / "policy.yaml").exists)
        os.kill(run.node("arbiter"), signal.SIGKILL)
        assert run.wait() == 1
        assert "the node arbiter was killed by signal 9" in run.output
        assert_stopped_in_order(run, tmp_path)


def test_nodes_do_not_outlive_a_killed_front_door(tmp_path):
    with endless(tmp_path, "--separate") as run:
        run.wait_for((tmp_path / "policy.yaml").exists)
        run.process.kill()
        wait_for(lambda: not run.processes())
        assert_stopped_in_order(run, tmp_path)
