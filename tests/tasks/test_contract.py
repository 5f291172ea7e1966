"""What every registered task promises."""

import numpy as np
import pytest

from hbrl.core.compiling import compiled
from hbrl.core.experience import NO_ACTION, blank_experience
from hbrl.core.randomness import stream
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tick import stages
from hbrl.tasks import TASKS, load_task


@pytest.fixture(params=TASKS)
def task(request):
    return load_task(request.param)


def hand_design(task):
    return make_policy(task, task.indices(task.hand_design))


def exploring(task):
    """The hand design, in which every table chooses at random."""
    policy = hand_design(task)
    policy.tabled[:] = [behavior.table is not None for behavior in task.behaviors]
    policy.tables[:] = 1 / policy.tables.shape[1]
    return policy


def test_a_task_and_its_behaviors_have_names_and_words(task):
    assert load_task(task.name) is task
    assert len({behavior.name for behavior in task.behaviors}) == len(task.behaviors)
    assert all(behavior.description for behavior in task.behaviors)
    assert len(task.indices(task.hand_design)) > 0


def test_observing_and_scoring_change_nothing(task):
    state = task.reset(stream(0), task.record)
    before = state.tobytes()
    for robot in range(task.constants.robots):
        assert isinstance(task.observe(state, robot, task.record), task.observation)
    assert np.isfinite(task.score(state, 1, task.record))
    assert state.tobytes() == before


@pytest.mark.parametrize("policy", [hand_design, exploring])
def test_a_compiled_episode_equals_an_uncompiled_one_bit_for_bit(task, policy):
    episode = twin_episode(task, episode_loop(stages(task)))
    plain, fast = blank_experience(task), blank_experience(task)
    arguments = policy(task), None, 7, 1, 2, task.record
    assert compiled(episode)(fast, *arguments) == episode(plain, *arguments)
    np.testing.assert_equal(fast, plain)
    assert all(np.isfinite(array).all() for array in fast)
    assert (fast.choices != NO_ACTION).any()


def test_the_seed_alone_decides_the_scores(task):
    first, other, again = (evaluate(task, exploring(task), 20, seed)[:2] for seed in (1, 2, 1))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_hand_design_beats_doing_nothing(task):
    designed, idle = (
        evaluate(task, each, 50) for each in (hand_design(task), make_policy(task, []))
    )
    assert designed.reward.mean() > idle.reward.mean()
    assert 1 + 1e-12 >= designed.performance.mean() > idle.performance.mean() >= 0
