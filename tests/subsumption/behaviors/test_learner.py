"""Each update rule, worked by hand on short episodes of `lifting`."""

import math

import numpy as np
import pytest

from hbrl.core.experience import NO_STATE, NOBODY, blank_experience
from hbrl.subsumption.behaviors.learner import BehaviorLearner
from hbrl.subsumption.behaviors.options import BehaviorOptions
from hbrl.subsumption.learner import EpisodePlan
from hbrl.subsumption.policy import make_policy
from hbrl.tasks import load_task

TASK = load_task("lifting")
LAYERS = STOP, HURRY, PUSH = TASK.indices(["stop", "hurry_up", "push_more"])
ROWS = [7, 9, 0]
"""The first state of each layer's behavior."""
START = make_policy(TASK, LAYERS)


def learner(**options):
    return BehaviorLearner(TASK, LAYERS, BehaviorOptions(**options))


def episode(*ticks):
    """Each tick is the layers' choices, None where not excited, and then its reward."""
    whole = blank_experience(TASK.configured({"ticks": len(ticks)}))
    experience = type(whole)(*(np.ascontiguousarray(array[:, :1]) for array in whole))
    for tick, (*choices, reward) in enumerate(ticks):
        for behavior, row, choice in zip(LAYERS, ROWS, choices, strict=True):
            experience.states[tick, 0, behavior] = NO_STATE if choice is None else row
            experience.choices[tick, 0, behavior] = choice or 0
        experience.controllers[tick] = LAYERS[choices.index(1)] if 1 in choices else NOBODY
        experience.rewards[tick] = reward
    return experience


def taught(student, *ticks):
    """Return each layer's values of NoAction and of its action, after one more episode."""
    policy, experience = student.plan(EpisodePlan(START)).policy, episode(*ticks)
    for tick in range(len(ticks) if student.after_tick else 0):
        student.after_tick(student.memory, policy, experience, tick)
    student.learn(experience, policy)
    return student.memory.values[ROWS].tolist()


@pytest.mark.parametrize("update", ["tick", "episode"])
@pytest.mark.parametrize(
    ("choices", "values"),
    [
        ((0, 1, 1), [[2, 0], [0, 2], [0, 0]]),
        ((None, 0, 1), [[0, 0], [2, 0], [0, 2]]),
        ((1, 0, 0), [[0, 2], [0, 0], [0, 0]]),
        ((0, 0, 0), [[2, 0], [2, 0], [2, 0]]),
    ],
)
def test_the_controller_and_the_excited_layers_above_it_learn(update, choices, values):
    assert taught(learner(update=update, credit="all", alpha=0.25), (*choices, 8.0)) == values


@pytest.mark.parametrize(("alpha", "value"), [(0.5, 6.5), (None, 6.0)])
def test_rates(alpha, value):
    # With α = ½, Q is 3, 2 and then 6.5. With 1/visits it is 6, 3.5 and then 6.
    ticks = [(1, 0, 0, reward) for reward in (6.0, 1.0, 11.0)]
    assert taught(learner(update="tick", alpha=alpha), *ticks)[0][1] == pytest.approx(value)


def test_later_episodes_weigh_more():
    student = learner(recency=2)
    values = [taught(student, (1, 0, 0, reward))[0][1] for reward in (6.0, 1.0, 2.0)]
    assert values == pytest.approx([6, (6 + 4 * 1) / (1 + 4), (6 + 4 * 1 + 9 * 2) / (1 + 4 + 9)])


def test_monte_carlo_returns():
    # G = 8, then 2 + 8/2 = 6, then 1 + 6/2 = 4.
    values = taught(learner(discount=0.5), (1, 0, 0, 1.0), (0, 1, 0, 2.0), (0, 0, 1, 8.0))
    assert values == [[(6 + 8) / 2, 4], [8, 6], [0, 8]]


@pytest.mark.parametrize(
    ("choices", "values"),
    [
        ((0, 0, 1), [[3, 0], [3, 0], [0, 3]]),
        ((0, 1, 1), [[1, 0], [1, 5], [0, 1]]),
        ((0, 0, 0), [[1, 0], [1, 0], [5, 1]]),
        ((1, 1, 0), [[1, 5], [1, 0], [0, 1]]),
    ],
)
def test_an_explorer_learns_alone(choices, values):
    student = learner(credit="explorer", recency=0)
    assert taught(student, (0, 0, 1, 1.0)) == [[1, 0], [1, 0], [0, 1]]
    assert taught(student, (*choices, 5.0)) == values


def test_two_explorers_learn_nothing():
    student = learner(credit="explorer", recency=0)
    before = taught(student, (0, 0, 1, -1.0))
    assert taught(student, (0, 0, 1, 5.0)) == before


def test_the_schedules():
    options = BehaviorOptions(exploration=0.5, alpha=0.2, alpha_period=1000)
    assert [options.schedule(each)[0] for each in (999, 1000, 3000)] == [0.2, 0.1, 0.05]
    assert options.schedule(1)[1] == 0.5 / math.log(2)


def test_a_tick_changes_the_next_ticks_chances():
    student = learner(update="tick", exploration=0.2 * math.log(2))
    policy = student.plan(EpisodePlan(START)).policy
    assert policy.tables[ROWS[0]] == pytest.approx([0.5, 0.5])
    student.after_tick(student.memory, policy, episode((1, 0, 0, 1.0)), 0)
    assert policy.tables[ROWS[0]] == pytest.approx([0.1, 0.9])
    assert START.tables[ROWS[0]].tolist() == [1, 0]


def test_the_best_policy_is_greedy_and_does_not_act_where_it_knows_nothing():
    student = learner()
    taught(student, (0, 1, 0, 1.0))
    best = student.best(START)
    assert np.flatnonzero(best.tables[:, 1]).tolist() == [ROWS[1]]
    assert np.flatnonzero(best.tabled).tolist() == sorted(LAYERS)
