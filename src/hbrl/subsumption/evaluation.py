"""Score a frozen policy over fresh episodes, in the twin or in a simulator."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.columns import LANES
from hbrl.core.compiling import compiled
from hbrl.core.experience import Experience, blank_experience, episode_reward
from hbrl.core.randomness import TESTS, mix
from hbrl.core.task import Task
from hbrl.subsumption.episode import choice_key, episode_loop, twin_episode, world_stream
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.tick import Stages, stages
from hbrl.subsumption.trials import TrialRunner, trials_of

CHUNK = 4096
"""The most episodes that are run at once."""


class Scores(NamedTuple):
    """Each episode's reward and performance."""

    reward: Floats
    performance: Floats


class Simulator(Protocol):
    """A world that stands in for a task's twin, and keeps the task's state up to date."""

    def reset(self, state: Any) -> None:
        """Go to a start state, and then overwrite it with what is measured there."""

    def step(self, state: Any, commands: Floats) -> None:
        """Follow the commands for one tick, and overwrite the state with what is measured."""


def evaluate(task: Task, policy: Policy, episodes: int, seed: int = 0) -> Scores:
    """Score a policy in the twin, on start states that no training run has seen.

    An episode's scores do not depend on how many others are asked for.
    """
    scores = Scores(np.empty(episodes), np.empty(episodes))
    explores = ((policy.tables != 0.0) & (policy.tables != 1.0)).any()
    run = _one_by_one if explores or episodes < LANES or not task.compiles else _side_by_side
    run(scores, task, policy, mix(seed, TESTS))
    return scores


def _side_by_side(scores: Scores, task: Task, policy: Policy, seed: int) -> None:
    run = TrialRunner(task, policy, seed, log=False)
    for first in range(0, len(scores.reward), CHUNK):
        starts = np.arange(first, min(first + CHUNK, len(scores.reward)))
        outcomes = run(trials_of(task, policy, starts))
        scores.reward[starts], scores.performance[starts] = outcomes.reward, outcomes.performance


def _one_by_one(scores: Scores, task: Task, policy: Policy, seed: int) -> None:
    episode = twin_episode(task, episode_loop(stages(task, with_proposals=False)))

    def run(scores: Scores, experience: Experience, policy: Policy, seed: int, c: Any) -> None:
        for i in range(len(scores.reward)):
            scores.performance[i] = episode(experience, policy, None, seed, i, i, c)
            scores.reward[i] = episode_reward(experience.rewards)

    task.runnable(run)(scores, blank_experience(task), policy, seed, task.record)


def evaluate_in(
    simulator: Simulator, task: Task, policy: Policy, episodes: int, seed: int = 0
) -> Iterator[tuple[float, float]]:
    """Yield each episode's reward and performance, from the start states that `evaluate` uses."""
    parts = stages(task, with_proposals=False)
    observe, decide = compiled(parts.observe), compiled(parts.decide)
    judge, score = compiled(parts.judge), compiled(parts.score)

    def step(state: Any, commands: Floats, _random: Any, _c: Any) -> None:
        simulator.step(state, commands)

    loop = episode_loop(Stages(observe, decide, step, judge, score))
    experience, seed, c = blank_experience(task), mix(seed, TESTS), task.record
    for i in range(episodes):
        random = world_stream(seed, i)
        state = compiled(task.reset)(random, c)
        simulator.reset(state)
        performance = loop(experience, policy, None, state, random, choice_key(seed, i), c)
        yield episode_reward(experience.rewards), performance
