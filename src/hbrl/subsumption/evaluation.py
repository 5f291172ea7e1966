"""Score a frozen policy over fresh episodes, in the twin."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.columns import LANES
from hbrl.core.experience import Experience, blank_experience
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
    run = (_one_by_one if alone else _side_by_side)(task, policy, seed)
    size = LANES * (1 + TICKS_AT_ONCE // (LANES * task.constants.ticks)) if task.compiles else 1
    for first in range(0, episodes, size):
        if first or not task.compiles:
            progress(first, episodes)
        run(Scores(*(each[first : first + size] for each in scores)), first)
    return scores


def evaluate_each(
    task: Task,
    policies: Sequence[Policy],
    numbers: range,
    seed: int,
    progress: Callable[[int, int], None] = lambda _done, _total: None,
) -> Floats:
    """Score some policies on the same episodes, each of which goes as it does in `evaluate`.

    Args:
        task: The task.
        policies: What to score. None of them explores.
        numbers: Which of the episodes of `evaluate` to run.
        seed: Picks the start states.
        progress: Is told how many policies are done, and the total.

    Returns:
        (policies, episodes, 1 + measures): each episode's reward, and then its measures.
    """
    results, first = np.empty((len(policies), len(numbers), 1 + len(task.measures))), policies[0]
    # Lanes share their tables, and are compiled anew for each choice of who follows one.
    alike = all(
        np.array_equal(each.tabled, first.tabled) and np.array_equal(each.tables, first.tables)
        for each in policies
    )
    runner = (
        TrialRunner(task, first, mix(seed, TESTS), log=False) if alike and task.compiles else None
    )
    run = None if runner else episode_runner(task, seed, with_proposals=task.compiles)
    for done, (rows, policy) in enumerate(zip(results, policies, strict=True), start=1):
        if runner:
            outcomes = runner(trials_of(task, policy, np.array(numbers)))
            rows[:] = np.column_stack([outcomes.reward, outcomes.measures])
        elif run:
            rows[:] = [totals(task, each.experience) for each in run(policy, numbers)]
        progress(done, len(policies))
    return results


class Played(NamedTuple):
    """One of the episodes of `evaluate`, tick by tick."""

    number: int
    experience: Experience
    """Its arrays are reused for the next episode."""
    performance: float


def episode_runner(
    task: Task, seed: int, *, with_proposals: bool = True
) -> Callable[[Policy, Iterable[int]], Iterator[Played]]:
    """Make `run(policy, numbers)`, which plays some of the episodes of `evaluate` one by one."""
    loop = twin_loop(task, with_proposals=with_proposals)
    episode, experience = task.runnable(twin_episode(task, loop)), blank_experience(task)
    key = mix(seed, TESTS)

    def run(policy: Policy, numbers: Iterable[int]) -> Iterator[Played]:
        for number in numbers:
            performance = episode(experience, policy, None, key, number, number, task.record)
            yield Played(number, experience, performance)

    return run


def _side_by_side(task: Task, policy: Policy, seed: int) -> Callable[[Scores, int], None]:
    runner = TrialRunner(task, policy, mix(seed, TESTS), log=False)

    def run(scores: Scores, first: int) -> None:
        outcomes = runner(trials_of(task, policy, first + np.arange(len(scores.reward))))
        scores.reward[:], scores.performance[:] = outcomes.reward, outcomes.performance
        scores.measures[:] = outcomes.measures

    return run


def _one_by_one(task: Task, policy: Policy, seed: int) -> Callable[[Scores, int], None]:
    play = episode_runner(task, seed, with_proposals=False)

    def run(scores: Scores, first: int) -> None:
        for row, played in enumerate(play(policy, range(first, first + len(scores.reward)))):
            reward, *measures = totals(task, played.experience)
            scores.reward[row], scores.performance[row] = reward, played.performance
            scores.measures[row] = measures

    return run
