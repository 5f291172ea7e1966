"""Score a frozen policy over fresh episodes, in the twin or in a simulator."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.compiling import compiled
from hbrl.core.experience import Experience, blank_experience, episode_reward
from hbrl.core.randomness import TESTS, mix
from hbrl.core.task import Task
from hbrl.subsumption.episode import choice_key, episode_loop, twin_episode, world_stream
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.tick import Stages, stages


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
    """Score a policy in the twin, on start states that no training run has seen."""
    episode = twin_episode(task, episode_loop(stages(task, with_proposals=False)))

    def run(scores: Scores, experience: Experience, policy: Policy, seed: int, c: Any) -> None:
        for i in range(len(scores.reward)):
            scores.performance[i] = episode(experience, policy, None, seed, i, i, c)
            scores.reward[i] = episode_reward(experience.rewards)

    scores = Scores(np.empty(episodes), np.empty(episodes))
    compiled(run)(scores, blank_experience(task), policy, mix(seed, TESTS), task.record)
    return scores


def evaluate_in(
    simulator: Simulator, task: Task, policy: Policy, episodes: int, seed: int = 0
) -> Iterator[tuple[float, float]]:
    """Yield each episode's reward and performance, from the start states that `evaluate` uses."""
    observe, decide, _, judge, score = map(compiled, stages(task, with_proposals=False))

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
