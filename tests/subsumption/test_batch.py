from dataclasses import replace

import numpy as np
import pytest

from hbrl.core.columns import LANES
from hbrl.core.compiling import compiled
from hbrl.core.errors import InputError
from hbrl.core.experience import blank_experience
from hbrl.core.randomness import integer
from hbrl.subsumption.batch import blank_batch, twin_batch
from hbrl.subsumption.batch_arbitration import set_structure
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.policy import (
    AS_RULE,
    BY_RULE,
    BY_TABLE,
    WITH_EXCEPTIONS,
    make_policy,
    table_rows,
    with_choices,
)
from hbrl.subsumption.tick import stages
from hbrl.tasks import load_task

LIFTING = load_task("lifting").configured({"ticks": 12})
LIMITED = LIFTING.configured({"robots": 5, "max_speed": 0.8, "max_acceleration": 40, "goal": 2.5})
GRID = load_task("grid").configured({"ticks": 6, "robots": 2})
STOP = LIFTING.behaviors[2]


def roomy_reset(random, c):
    """A state too large to copy, whose bytes fill no whole number of words."""
    state = np.zeros((1001, 3), np.int8)
    state[0, 0] = integer(random, 5)
    return state


def note(log, tick):
    controllers, rewards = log
    for robot in range(len(tick.rewards)):
        for lane in range(LANES):
            controllers[lane, tick.number, robot] = tick.controllers[robot, lane]
            rewards[lane, tick.number, robot] = tick.rewards[robot, lane]


@pytest.mark.parametrize(
    ("task", "tabled"),
    [
        (LIMITED, [BY_TABLE, WITH_EXCEPTIONS, BY_RULE, BY_TABLE, WITH_EXCEPTIONS]),
        (GRID, [True] * 7),
        (replace(GRID, reset=roomy_reset, behaviors=GRID.behaviors[:2]), [False] * 2),
    ],
    ids=["limited lifts", "a noisy world", "a large state"],
)
def test_each_lane_is_the_plain_episode_of_its_own_policy(task, tabled):
    random, batch, policies = np.random.default_rng(0), blank_batch(task), []
    batch.seeds[:], batch.starts[:] = random.integers(1000, size=(2, LANES))
    batch.policies.choices[:] = random.integers(2, size=batch.policies.choices.shape)
    for rows, follows in zip(table_rows(task), tabled, strict=True):
        if follows == WITH_EXCEPTIONS:
            batch.policies.choices[rows] = random.integers(AS_RULE, 2, size=(len(rows), LANES))
    for lane in range(LANES):
        structure = random.permutation(len(tabled))[: lane % (len(tabled) + 1)]
        set_structure(batch.policies, lane, structure)
        policies.append(with_choices(make_policy(task, structure), batch.policies.choices[:, lane]))
        policies[-1].tabled[:] = tabled
    shape = LANES, task.constants.ticks, task.constants.robots
    controllers, rewards = np.zeros(shape, int), np.zeros(shape)
    compiled(twin_batch(task, tabled, note))(batch, (controllers, rewards), task.record)

    episode = twin_episode(task, episode_loop(stages(task, with_proposals=False)))
    experience = blank_experience(task)
    for lane, policy in enumerate(policies):
        arguments = batch.seeds[lane], 0, batch.starts[lane], task.record
        assert batch.performance[lane] == episode(experience, policy, None, *arguments)
        np.testing.assert_array_equal(controllers[lane], experience.controllers)
        np.testing.assert_array_equal(rewards[lane], experience.rewards)
    np.testing.assert_allclose(batch.reward, rewards.mean(axis=2).sum(axis=1), atol=1e-12)


def test_a_state_that_the_table_lacks_is_an_error():
    stop = replace(STOP, table=replace(STOP.table, state=lambda o, c: 2))
    task = replace(LIFTING, behaviors=[stop])
    batch, run = blank_batch(task), compiled(twin_batch(task, [True]))
    run(batch, None, task.record)
    set_structure(batch.policies, 7, [0])
    with pytest.raises(IndexError, match="its table lacks"):
        run(batch, None, task.record)


def test_states_of_changing_shape_are_refused():
    def reset(random, c):
        return np.zeros((2 + integer(random, 9), 3))

    task = replace(GRID, reset=reset, behaviors=GRID.behaviors[:1])
    batch = blank_batch(task)
    batch.starts[:] = range(LANES)
    with pytest.raises(InputError, match="one shape"):
        compiled(twin_batch(task, [False]))(batch, None, task.record)
