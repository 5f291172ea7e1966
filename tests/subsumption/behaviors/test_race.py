"""The race of tables and its survey, on a guessing game whose rewards come late."""

from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.core.behavior import Behavior, Table
from hbrl.core.randomness import integer, normal
from hbrl.core.task import Constants, Task
from hbrl.subsumption.behaviors.changes import Changes
from hbrl.subsumption.behaviors.race import TableProblem, TableRace
from hbrl.subsumption.behaviors.survey import Survey, credited
from hbrl.subsumption.learner import EpisodePlan, Trainer
from hbrl.subsumption.policy import AS_RULE, choices_of, make_policy
from hbrl.subsumption.tables import ready_to_learn
from hbrl.tasks import load_task

CARDS, WRONG = 60, range(40, 60)
RIGHT = np.arange(CARDS) % 3


class Late(Constants):
    late: int = 0


class Seen(NamedTuple):
    card: float
    prize: float


class Guess(NamedTuple):
    suit: float


def reset(random, c):
    state = np.zeros(50)
    state[0] = integer(random, CARDS)
    return state


def step(state, commands, random, c):
    prize = 1.0 * (commands[0, 0] == state[0] % 3)
    for place in range(2, 2 + c.late):
        prize, state[place] = state[place], prize
    state[0], state[1] = integer(random, CARDS), prize + 0.3 * normal(random)


def rule(o, c):
    return o.card % 3 if o.card < 40 else (o.card + 1) % 3


TABLE = Table(
    lambda o, c: int(o.card),
    [str(card) for card in range(CARDS)],
    {"one": lambda o, c: 1.0, "two": lambda o, c: 2.0},
)
GAME = Task(
    constants=Late(),
    observation=Seen,
    command=Guess,
    reset=reset,
    observe=lambda state, robot, c: Seen(state[0], state[1]),
    step=step,
    reward=lambda before, command, after, tick, c: after.prize,
    behaviors=[Behavior("guess", rule, TABLE)],
)
START = make_policy(GAME, [0])


def raced(late, from_scratch, episodes):
    task = GAME.configured({"late": late})
    race = TableRace(TableProblem(task, START, [0], [], from_scratch, episodes, 0))
    trainer = Trainer(task, START, [race], 0)
    for episode in range(episodes):
        trainer.run(episode)
    return choices_of(race.best(START).tables)


def test_a_choice_is_credited_with_the_weighted_rewards_after_it():
    # The mean, 4, stands in for the rewards past the end.
    targets = credited(np.array([[0.0], [4.0], [8.0]]), np.array([0.25, 0.75]))
    assert targets.tolist() == [[3.0], [7.0], [5.0]]


class Surveying(Survey):
    after_tick, reviews = None, False

    def plan(self, plan):
        empty = ready_to_learn(GAME, plan.policy, [0], True)
        return EpisodePlan(empty._replace(tables=self.exploring(empty.tables)))


@pytest.mark.parametrize("late", [0, 1, 7, 20])
def test_the_survey_finds_the_delay(late):
    survey = Surveying(np.full(CARDS, 3), 3, 100)
    trainer = Trainer(GAME.configured({"late": late}), START, [survey], 0)
    for episode in range(200):
        trainer.run(episode)
    assert survey.weights()[late] > 0.8


@pytest.mark.parametrize("late", [0, 10])
def test_empty_tables_are_learned_whatever_the_delay(late):
    assert raced(late, True, 200).tolist() == RIGHT.tolist()


def test_a_rule_is_left_only_where_it_is_wrong():
    learned = raced(5, False, 600)
    assert learned[WRONG].tolist() == RIGHT[WRONG].tolist()
    assert set(learned[: WRONG.start]) == {AS_RULE}


@given(st.integers(0, 2**32), st.integers(0, 4), st.booleans())
def test_a_change_keeps_to_the_learned_rows_and_the_movable_layers(seed, pinned, from_scratch):
    task, random = load_task("lifting"), np.random.default_rng(seed)
    order = tuple(random.permutation(5).tolist())
    start = ready_to_learn(task, make_policy(task, order), order[pinned:], from_scratch)
    changes = Changes(task, start, order[pinned:], order[pinned:])
    says = random.integers(3, size=len(start.tables)) * (changes.counts > 0)
    for _ in range(20):
        if change := changes.draw(changes.first, order, says, random):
            assert change.structure[:pinned] == order[:pinned]
            assert len(set(change.structure)) == len(change.structure)
            for row, choice in zip(change.rows, change.choices, strict=True):
                assert changes.first[row] != choice
                assert 0 <= choice < changes.counts[row]
