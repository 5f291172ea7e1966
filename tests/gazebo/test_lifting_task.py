"""Gazebo agrees with the twin."""

import pytest

from hbrl.core.errors import InputError
from hbrl.gazebo.simulators import open_simulator
from hbrl.runs.families import parse_policy
from hbrl.tasks import load_task

STRUCTURES = [
    ["stop", "slow_down", "hurry_up", "dont_go_fast", "push_more"],
    ["hurry_up", "stop", "push_more"],
    ["slow_down", "stop", "push_more"],
    ["stop", "push_more"],
    ["push_more"],
]


@pytest.mark.parametrize("task", ["lifting", "lifting-incremental"])
def test_the_same_policies_on_the_same_starts_score_the_same(task):
    with open_simulator(task, load_task(task).constants) as simulator:
        for structure in STRUCTURES:
            policy = parse_policy({"format": 1, "task": task, "structure": structure})
            twin, gazebo = policy.evaluate(4, 0), policy.evaluate(4, 0, simulator)
            assert gazebo["performance"] == pytest.approx(twin["performance"], abs=0.02)
            assert gazebo["reward"] == pytest.approx(twin["reward"], rel=0.03)


def test_a_task_has_the_world_of_its_robots():
    with open_simulator("lifting-20", load_task("lifting-20").constants):
        pass
    with pytest.raises(InputError, match="rings has no Gazebo world; lifting and trails do"):
        open_simulator("rings", load_task("rings").constants)
