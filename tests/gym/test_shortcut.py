"""The quick loop around an environment gives the experience that the usual one does."""

from dataclasses import replace

import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st

import hbrl
from hbrl.core.experience import blank_experience
from hbrl.gym.spaces import from_numbers, quick_action
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.loops import twin_loop
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tick import stages


class Constants(hbrl.Constants):
    edge: float = hbrl.tunable(0.0, -1.0, 1.0)


BEHAVIORS = [
    hbrl.Behavior("whole", lambda o, c: 1 if o.x1 < c.edge else None),
    hbrl.Behavior("far_out", lambda o, c: (-7.5,) if o[0] > c["edge"] else None),
    hbrl.Behavior("array", lambda o, c: np.array([o.x2]) if o.x2 > 0 else None),
]
OWN = {
    "idle": lambda o, c: o.reward + c.edge + 0.75,
    "reward": lambda before, command, after, tick, c: after.x0 * tick + command.x0 + c.edge,
}
TASKS = [
    hbrl.gym_task(name, BEHAVIORS, constants=Constants(ticks=20), **parts)
    for name in ("CartPole-v1", "Pendulum-v1")
    for parts in ({}, OWN)
]
EXPERIENCES = [blank_experience(task) for task in TASKS]
"""They are used again and again, so nothing of an earlier episode may be left in one."""


@settings(max_examples=60)
@given(
    st.integers(0, len(TASKS) - 1),
    st.lists(st.integers(0, 2), unique=True),
    st.floats(-1, 1),
    st.integers(0, 99),
    st.booleans(),
)
def test_it_gives_the_same_experience_bit_for_bit(which, structure, edge, start, proposals):
    task, usual = TASKS[which], blank_experience(TASKS[which])
    quick = EXPERIENCES[which] if proposals else blank_experience(task)
    arguments = make_policy(task, structure)._replace(tuned=np.array([edge])), None, 0, 0, start
    loops = episode_loop(stages(task, with_proposals=proposals)), task.shortcut(None, proposals)
    first, second = (
        twin_episode(task, loop)(experience, *arguments, task.record)
        for loop, experience in zip(loops, (usual, quick), strict=True)
    )
    assert first == second
    np.testing.assert_equal(quick, usual)


@pytest.mark.parametrize(
    "changes", [{"reward": lambda *_: 3.0}, {"behaviors": BEHAVIORS}, {"score": lambda *_: 3.0}]
)
def test_a_task_with_a_replaced_function_takes_the_usual_loop(changes):
    usual = twin_loop(TASKS[0])
    assert TASKS[0].configured({"ticks": 3}).shortcut(usual, True) is not usual
    assert replace(TASKS[0], **changes).shortcut(usual, True) is usual


@given(st.lists(st.floats(), min_size=2, max_size=2))
def test_a_quick_action_is_the_nearest_member_and_never_nan(numbers):
    space = spaces.Box(np.float32([-0.1, 0.0]), np.float32([0.3, 2.0]))
    if np.isnan(numbers).any():
        assert quick_action(space)(numbers) is None
    else:
        np.testing.assert_array_equal(
            quick_action(space)(numbers), from_numbers(space, iter(numbers)), strict=True
        )
