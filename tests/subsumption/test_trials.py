"""Tunable constants, measures, and the runner that gives each lane a design of its own."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hbrl
from hbrl.core.experience import blank_experience
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tick import stages
from hbrl.subsumption.trials import TrialRunner, Trials, outcome_of, rows_of, trials_of


class Observation(NamedTuple):
    x: float


class Command(NamedTuple):
    v: float


class Constants(hbrl.Constants):
    goal: float = hbrl.tunable(1.0, 0.0, 3.0)
    gears: tuple[float, float, float] = (0.1, 0.2, 0.4)
    gear: int = hbrl.tunable(1, 0, 2)


def go(o, c):
    return c.gears[c.gear]


def stop(o, c):
    return 0.0 if o.x >= c.goal else None


def overshoot(before, command, after, tick, c):
    return after.x > c.goal + 0.5


def effort(before, command, after, tick, c):
    return abs(command.v)


def step(state, commands, random, c):
    for robot in range(c.robots):
        state[robot] += commands[robot, 0]


TASK = hbrl.Task(
    constants=Constants(robots=2, ticks=20),
    observation=Observation,
    command=Command,
    reset=lambda random, c: np.array([0.0, hbrl.uniform(random, 0.0, 1.0)]),
    observe=lambda state, robot, c: Observation(state[robot]),
    step=step,
    reward=lambda before, command, after, tick, c: -abs(after.x - c.goal),
    measures=[overshoot, effort],
    idle=lambda o, c: -0.01 * c.goal,
    behaviors=[stop, go],
)
POLICY = make_policy(TASK, [0, 1])
RUN = TrialRunner(TASK, POLICY, 3)


def alone(task, policy, start=0):
    experience = blank_experience(task)
    episode = task.runnable(twin_episode(task, episode_loop(stages(task))))
    episode(experience, policy, None, 3, 0, start, task.record)
    return experience


@pytest.mark.parametrize("compiles", [True, False])
def test_only_behaviors_see_a_tuned_constant(compiles):
    task, tuned = replace(TASK, compiles=compiles), np.array([2.0, 2.0])
    experience = alone(task, POLICY._replace(tuned=tuned))
    assert experience.commands[:, 0, 0].tolist() == [0.4] * 5 + [0.0] * 15
    assert experience.rewards[-1, 0] == pytest.approx(-1.0)
    assert outcome_of(task, experience).measures[0, 0] > 15
    assert (task.record.goal, task.record.gear) == (1.0, 1)
    idle = alone(task, make_policy(task, [])._replace(tuned=tuned))
    assert idle.commands[0, 0, 0] == -0.01


designs = st.tuples(
    st.sampled_from([(0, 1), (1, 0), (0, -1), (1, -1), (-1, -1)]),
    st.tuples(st.floats(0, 3), st.integers(0, 2)),
    st.integers(0, 5),
)


@settings(max_examples=20)
@given(st.lists(designs, min_size=1, max_size=40))
def test_a_lane_gives_what_the_episode_gives_alone(rows):
    structures, tuned, starts = zip(*rows, strict=True)
    outcomes = RUN(Trials(np.array(structures), np.array(tuned, float), np.array(starts)))
    for trial, (layers, values, start) in enumerate(rows):
        policy = make_policy(TASK, [each for each in layers if each >= 0])
        experience = alone(TASK, policy._replace(tuned=np.array(values, float)), start)
        expected, found = outcome_of(TASK, experience), rows_of(outcomes, [trial])
        assert all(map(np.array_equal, found, expected))


def test_the_log_says_who_controlled_and_who_else_was_active():
    outcomes = RUN(trials_of(TASK, POLICY, np.arange(1)))
    assert outcomes.controlled.sum() == 40
    assert outcomes.active.tolist() == [[0b11, 0b10, 0]]


def test_threads_change_nothing():
    trials = trials_of(TASK, POLICY, np.arange(3001))
    assert all(map(np.array_equal, RUN(trials), RUN(trials, threads=3)))


def test_a_range_stretches_to_a_value_that_the_user_sets():
    goal, gear = TASK.configured({"goal": 5}).tunables
    assert (goal, gear) == (("goal", 5.0, 0.0, 5.0, False), ("gear", 1, 0, 2, True))


@pytest.mark.parametrize("numbers", [(1, 2, 3), (1, 1, 1), (1, 3, 0), (1, 0, np.inf)])
def test_a_range_that_cannot_be_searched_is_refused(numbers):
    with pytest.raises(hbrl.InputError, match="should be \\(value, low, high\\)"):
        hbrl.tunable(*numbers)
