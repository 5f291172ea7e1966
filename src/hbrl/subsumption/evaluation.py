"""Score a frozen policy over fresh episodes, in the twin."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.columns import LANES
from hbrl.core.experience import blank_experience
from hbrl.core.randomness import TESTS, mix
from hbrl.core.task import Task
from hbrl.subsumption.episode import twin_episode
from hbrl.subsumption.loops import twin_loop
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.tick import totals
from hbrl.subsumption.trials import TrialRunner, trials_of

TICKS_AT_ONCE = 1_000_000
"""About how many ticks a compiled twin runs between two reports of progress."""


class Scores(NamedTuple):
    """Each episode's reward, performance and measures."""

    reward: Floats
    performance: Floats
    measures: Floats
    """(episodes, measures)."""


def evaluate(
    task: Task,
    policy: Policy,
    episodes: int,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda _done, _total: None,
) -> Scores:
    """Score a policy in the twin, on start states that no training run has seen.

    An episode's scores do not depend on how many others are asked for.

    Args:
        task: The task.
        policy: What to score.
        episodes: How many to run.
        seed: Picks the start states.
        progress: Is told the count done and the total now and then, if the work takes any time.
    """
    scores = Scores(
        np.empty(episodes), np.empty(episodes), np.empty((episodes, len(task.measures)))
    )
    explores = ((policy.tables != 0.0) & (policy.tables != 1.0)).any()
    alone = explores or episodes < LANES or not task.compiles
    run = (_one_by_one if alone else _side_by_side)(task, policy, mix(seed, TESTS))
    size = LANES * (1 + TICKS_AT_ONCE // (LANES * task.constants.ticks)) if task.compiles else 1
    for first in range(0, episodes, size):
        if first or not task.compiles:
            progress(first, episodes)
        run(Scores(*(each[first : first + size] for each in scores)), first)
    return scores


def _side_by_side(task: Task, policy: Policy, seed: int) -> Callable[[Scores, int], None]:
    runner = TrialRunner(task, policy, seed, log=False)

    def run(scores: Scores, first: int) -> None:
        outcomes = runner(trials_of(task, policy, first + np.arange(len(scores.reward))))
        scores.reward[:], scores.performance[:] = outcomes.reward, outcomes.performance
        scores.measures[:] = outcomes.measures

    return run


def _one_by_one(task: Task, policy: Policy, seed: int) -> Callable[[Scores, int], None]:
    episode = task.runnable(twin_episode(task, twin_loop(task, with_proposals=False)))
    experience = blank_experience(task)

    def run(scores: Scores, first: int) -> None:
        for row in range(len(scores.reward)):
            number = first + row
            performance = episode(experience, policy, None, seed, number, number, task.record)
            reward, *measures = totals(task, experience)
            scores.reward[row], scores.performance[row] = reward, performance
            scores.measures[row] = measures

    return run
