from dataclasses import replace

import numpy as np
import pytest

from hbrl.core.columns import LANES
from hbrl.core.experience import NOBODY, blank_experience
from hbrl.core.randomness import TESTS, mix
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.evolution.life import DECAY, RATE, Lives, Terms, living
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.structure.assignment import assign
from hbrl.subsumption.structure.zero_order_rules import Layers, update_per_tick, write_structure
from hbrl.subsumption.tick import stages
from hbrl.tasks import load_task

TASK = load_task("lifting")
PUSH, STOP = TASK.indices(["push_more", "stop"])
IDLE = {each: [0] * 6 for each in range(5)}
POLICY = make_policy(TASK, [STOP, PUSH], IDLE | {PUSH: [1], STOP: [0, 1]})


def live(fixed, free, values, episodes, scored, tenure=0.0):
    lives = Lives(
        choices=POLICY.tables.argmax(axis=1)[None],
        fixed=np.array([fixed + [NOBODY] * (5 - len(fixed))]),
        values=np.reshape(np.array(values, float), (1, len(free), len(free))),
        seeds=np.array([mix(0, TESTS)]),
    )
    terms = Terms(np.array(free, np.int64), np.full(len(free), tenure), episodes, scored)
    return living(TASK, POLICY.tabled.tolist(), POLICY.tuned)(lives, terms)


def test_a_life_is_scored_on_its_last_episodes_as_any_policy_is():
    results, scores = live([STOP, PUSH], [], [], 7, 3), evaluate(TASK, POLICY, 7)
    assert results.reward == pytest.approx([scores.reward[-3:].mean()])
    assert results.performance == pytest.approx([scores.performance[-3:].mean()])
    assert results.earned.sum() == pytest.approx(results.reward[0])
    assert np.flatnonzero(results.earned[0]).tolist() == [PUSH, STOP]


def test_a_life_starts_from_its_values_and_leaves_a_structure_that_earns_less():
    # Pushing for ever earns nothing by the end of an episode, and `stop` has not been tried on top.
    values = [[1.0, 0.05], [0.05, 0.05]]
    assert live([], [PUSH, STOP], values, 1, 1).structures[0, :3].tolist() == [PUSH, STOP, NOBODY]
    assert live([], [PUSH, STOP], values, 5, 1).structures[0, :3].tolist() == [STOP, PUSH, NOBODY]


@pytest.mark.parametrize(("tenure", "second"), [(0.0, NOBODY), (1.0, PUSH)])
def test_a_behavior_that_loses_reward_keeps_a_layer_only_with_tenure(tenure, second):
    results = live([], [PUSH, STOP], [[-0.5, 0.5], [-0.5, 0.0]], 1, 1, tenure)
    assert results.structures[0, :2].tolist() == [STOP, second]


SHORT, TERMS = TASK.configured({"ticks": 8}), Terms(np.arange(1, 5), np.zeros(4), 4, 2)


def crowd(count):
    """Lives with random tables and values, below a fixed `push_more` in every other one."""
    random, fixed = np.random.default_rng(0), np.full((count, 5), NOBODY)
    fixed[::2, 0] = PUSH
    choices = random.integers(2, size=(count, len(POLICY.tables)))
    return Lives(choices, fixed, random.uniform(-0.01, 0.03, (count, 4, 4)), np.arange(count))


def test_lives_side_by_side_are_those_of_a_task_that_is_not_compiled():
    lives, tabled = crowd(LANES + 3), POLICY.tabled.tolist()
    together = living(SHORT, tabled, POLICY.tuned)(lives, TERMS)
    alone = living(replace(SHORT, compiles=False), tabled, POLICY.tuned)(lives, TERMS)
    for ours, theirs in zip(together, alone, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


def test_a_life_learns_as_the_zero_order_learner_does_at_every_tick():
    lives, experience = crowd(6), blank_experience(SHORT)
    results = living(SHORT, POLICY.tabled.tolist(), POLICY.tuned)(lives, TERMS)
    episode = twin_episode(SHORT, episode_loop(stages(SHORT, with_proposals=False)))
    for life in (1, 3, 5):
        values, tables = lives.values[life].copy(), np.eye(2)[lives.choices[life]]
        for number in range(TERMS.episodes):
            layers, structure = Layers(values, TERMS.free, assign(values)), np.full(5, NOBODY)
            depth = write_structure(layers, structure)
            policy = POLICY._replace(structure=structure[:depth], tables=tables)
            episode(experience, policy, None, life, number, number, SHORT.record)
            rate = RATE * DECAY ** (number + 1)
            update_per_tick(layers, experience.controllers, experience.rewards, rate)
        assert results.structures[life].tolist() == structure.tolist()
