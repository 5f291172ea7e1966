from collections import namedtuple

import numpy as np
import pytest

from hbrl.core.behavior import Behavior, Table
from hbrl.core.randomness import uniform
from hbrl.core.task import Constants, Task
from hbrl.subsumption.analysis.control import (
    by_depth,
    control_probabilities,
    measure,
    random_no_action,
)
from hbrl.subsumption.behaviors.selection import boltzmann, epsilon_greedy
from hbrl.subsumption.policy import make_policy

EXCITED = np.array([0.3, 0.9, 0.5, 1.0])
Draws = namedtuple("Draws", "a b c d")
Command = namedtuple("Command", "value")


def test_a_stack_worked_by_hand():
    # Not active: 1 - 0.5 + 0.5·0.2 = 0.6, and then 0.5.
    found = control_probabilities(np.array([0.5, 1.0, 0.1]), np.array([0.2, 0.5, 0.0]))
    assert found == pytest.approx([0.5 * 0.8, 0.6 * 0.5, 0.6 * 0.5 * 0.1])


def test_the_biases():
    assert by_depth(3, 1.0, random_no_action(1)) == pytest.approx([1 / 2, 1 / 4, 1 / 8])
    assert random_no_action(10, times=5) == pytest.approx(5 / 15)
    assert random_no_action(4, plus=0.25) == pytest.approx(0.45)
    assert random_no_action(1, plus=0.9) == 1


def dice_task():
    """Four behaviors of three actions, each excited by a draw of its own."""

    def step(state, _commands, random, _c):
        for i in range(4):
            state[i] = uniform(random, 0.0, 1.0)

    def reset(random, c):
        state = np.zeros(4)
        step(state, None, random, c)
        return state

    def act(_o, _c):
        return 0.0

    def behavior(i):
        table = Table(
            lambda o, _c: 0 if o[i] < EXCITED[i] else None, "s", dict.fromkeys("xyz", act)
        )
        return Behavior(str(i), act, table)

    return Task(
        name="dice",
        constants=Constants(ticks=1000),
        observation=Draws,
        command=Command,
        reset=reset,
        observe=lambda state, _robot, _c: state,
        step=step,
        reward=lambda _before, _command, _after, _tick, _c: 0.0,
        score=lambda _state, _tick, _c: 0.0,
        behaviors=[behavior(i) for i in range(4)],
        hand_design=(),
    )


@pytest.mark.parametrize(
    ("select", "exploration", "no_action"),
    [
        (epsilon_greedy, 1.0, random_no_action(3)),
        (epsilon_greedy, 0.4, 0.4 / 4 + 0.6),
        (boltzmann, 0.5, np.e**2 / (np.e**2 + 3)),
    ],
)
def test_the_formula_agrees_with_the_real_arbitration(select, exploration, no_action):
    task, order = dice_task(), [2, 0, 1, 3]
    policy = make_policy(task, order, {i: [0] for i in range(4)})
    for row in policy.tables:
        select(row, np.array([1.0, 0.0, 0.0, 0.0]), 4, exploration)
    found = measure(task, policy, episodes=200, seed=0)
    expected = control_probabilities(EXCITED[order], np.full(4, no_action))
    errors = np.sqrt(expected * (1 - expected) / 200_000)
    assert (abs(found.controls - expected) < 4 * errors).all()
    assert found.excited == pytest.approx(EXCITED[order], abs=0.01)
    assert found.no_action == pytest.approx(no_action, abs=0.01)
