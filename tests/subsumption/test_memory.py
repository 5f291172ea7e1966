"""Behaviors that hold their command, or that remember numbers."""

from collections import namedtuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hbrl
from commands import refusal
from hbrl.core.experience import NOBODY, blank_experience
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tick import stages
from hbrl.subsumption.trials import TrialRunner, trials_of
from task_files import UNCOMPILED, rover

Seen, Told = namedtuple("Seen", "level"), namedtuple("Told", "speed")


class Constants(hbrl.Constants):
    pause: float = hbrl.tunable(0.2, 0.0, 1.0)


def high(o, c):
    return o.level if o.level > 0.8 else None


def total(o, c, memory):
    memory[0] += o.level
    return memory[0]


def step(state, commands, random, c):
    for robot in range(c.robots):
        state[robot] = hbrl.uniform(random, 0.0, 1.0)


TASK = hbrl.Task(
    constants=Constants(robots=2, ticks=12),
    observation=Seen,
    command=Told,
    reset=lambda random, c: np.zeros(c.robots),
    observe=lambda state, robot, c: Seen(state[robot]),
    step=step,
    reward=lambda before, command, after, tick, c: command.speed,
    behaviors=[hbrl.Behavior("high", high, hold="pause"), hbrl.Behavior("total", total, memory=1)],
)
LEVELS = st.lists(st.floats(0, 1), min_size=12, max_size=12)


def decided(structure, levels, pause=0.2):
    experience, policy = blank_experience(TASK), make_policy(TASK, structure)
    experience.observations[:-1, 1, 0], policy.tuned[0] = levels, pause
    for tick in range(len(levels)):
        stages(TASK).decide(experience, tick, policy, 0, TASK.record)
    return experience


@given(LEVELS, st.integers(0, 5))
def test_a_held_command_lasts_for_its_tuned_seconds(levels, ticks):
    experience = decided([0], levels, pause=0.1 * ticks)
    for tick in range(12):
        recent = [x for x in levels[max(tick - ticks, 0) : tick + 1] if x > 0.8]
        assert experience.controllers[tick, 1] == (0 if recent else NOBODY)
        assert experience.commands[tick, 1, 0] == (recent[-1] if recent else 0.0)
    assert (experience.controllers[:, 0] == NOBODY).all()  # the other robot has its own memory


@given(LEVELS)
def test_a_behavior_remembers_once_a_tick_even_while_it_is_suppressed(levels):
    assert decided([0, 1], levels).proposals[:, 1, 1, 0] == pytest.approx(np.cumsum(levels))


def test_the_lanes_agree_with_python_and_forget_between_episodes():
    policy, experience = make_policy(TASK, [0, 1]), blank_experience(TASK)
    episode, rewards = twin_episode(TASK, episode_loop(stages(TASK))), []
    for number in range(40):
        episode(experience, policy, None, 3, number, number, TASK.record)
        rewards.append(experience.rewards.sum() / 2)
    runner = TrialRunner(TASK, policy, 3)
    trials = trials_of(TASK, policy, np.arange(40))
    assert runner(trials).reward == pytest.approx(rewards)


def with_first(behavior):
    return rover(UNCOMPILED, ("behaviors=[", f"behaviors=[{behavior}, "))


@pytest.mark.usefixtures("in_an_empty_folder")
def test_a_policy_in_python_remembers_until_it_is_told_to_forget():
    once = "hbrl.Behavior('once', lambda o, c: -1.0 if o.gap > 9 else None, hold=5)"
    policy = hbrl.hand_design(with_first(once))
    assert [policy.act([gap, 0]).controller for gap in (1, 10, 1)] == ["drive", "once", "once"]
    policy.forget()
    assert policy.act([1, 0]).controller == "drive"


@pytest.mark.usefixtures("in_an_empty_folder")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("hold='pase'", "hold: unknown constant 'pase'"),
        ("hold=-1", "hold: should be seconds"),
        ("memory=1000", "memory: should be from 0 to 64"),
        ("memory=1", "should take (o, c, memory)"),
    ],
)
def test_a_wrong_memory_is_refused(arguments, cause):
    assert cause in refusal("check", with_first(f"hbrl.Behavior('own', creep, {arguments})"))
