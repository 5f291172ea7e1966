"""How long a launch waits for its nodes to stop."""

import subprocess
import sys

import pytest

SLOW_NODES = """
import os, sys, time
from hbrl.ros.launch import supervising
from hbrl.ros.launch.plan import LaunchPlan
from hbrl.runs.interruption import Interruption

def spin(_graph, names, stop, _arguments):
    if names == ["arbiter"]:
        return
    while not stop():
        time.sleep(0.01)
    if names == ["recorder"] and sys.argv[1] == "finished":
        time.sleep(0.5)
        print("scored")
        return
    if names == ["recorder"]:
        os.kill(os.getppid(), 15)
    time.sleep(600)

supervising.spin_process, supervising.GRACE = spin, 0.1
nodes = ["arbiter", "critic", "recorder"]
plan = LaunchPlan("", nodes, "/", None, None, False, "arbiter", nodes[1:], [], False, {})
with Interruption() as stopped:
    supervising.supervise(None, plan, lambda: bool(stopped), [])
"""


@pytest.mark.parametrize(("how", "printed"), [("finished", "scored\n"), ("stopped", "")])
def test_the_recorder_may_score_a_finished_run_until_the_user_stops_it(how, printed):
    command = [sys.executable, "-c", SLOW_NODES, how]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=150, check=True)
    assert ended.stdout == printed
