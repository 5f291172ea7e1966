"""Gazebo agrees with the twin."""

import pytest

from hbrl.core.errors import InputError
from hbrl.core.places import share_folder
from hbrl.runs.families import parse_policy
from hbrl.runs.settings import Launch
from hbrl.runs.worlds import evaluate_in_gazebo
from hbrl.runs.yaml_file import read_mapping

STRUCTURES = [
    ["stop", "slow_down", "hurry_up", "dont_go_fast", "push_more"],
    ["hurry_up", "stop", "push_more"],
    ["slow_down", "stop", "push_more"],
    ["stop", "push_more"],
    ["push_more"],
]


@pytest.mark.parametrize("task", ["lifting", "lifting-incremental"])
def test_the_same_policies_on_the_same_starts_score_the_same(task):
    for structure in STRUCTURES:
        policy = parse_policy({"format": 1, "task": task, "structure": structure})
        twin, gazebo = policy.evaluate(4, 0), in_gazebo(policy, 4)
        assert gazebo["performance"] == pytest.approx(twin["performance"], abs=0.02)
        assert gazebo["reward"] == pytest.approx(twin["reward"], rel=0.03)


def test_delay_noise_and_limits_are_the_twins_draw_for_draw():
    constants = read_mapping(share_folder() / "config/hardware/lifts.yaml")["constants"]
    values = {"format": 1, "task": "lifting-20", "structure": STRUCTURES[0], "constants": constants}
    policy = parse_policy(values)
    rewards = (x["per_episode"]["reward"] for x in (in_gazebo(policy, 2), policy.evaluate(2, 0)))
    assert next(rewards) == pytest.approx(next(rewards), rel=0.01)


def test_a_task_with_no_robot_has_no_world():
    with pytest.raises(InputError, match="rings has no model for Gazebo"):
        in_gazebo(parse_policy({"format": 1, "task": "rings", "structure": []}), 1)


def in_gazebo(policy, episodes):
    return evaluate_in_gazebo(policy, episodes, 0, lambda *_: None, Launch())
