"""What an error of at most δ in each reward does to the values and the choices that are learned."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.experience import NO_STATE, Experience
from hbrl.subsumption.behaviors.credit import Memory
from hbrl.subsumption.behaviors.learner import offered_values
from hbrl.subsumption.learner import EpisodePlan, Learner
from hbrl.subsumption.policy import Policy

Error = Callable[[Experience, Policy, np.random.Generator], Floats]
"""Gives each tick's and robot's error in units of δ, knowing what the true reward teaches."""


def reach(discount: float, ticks: int) -> float:
    """Return how far an error of 1 can move a value: 1/(1 - γ), or at most the episode's length.

    A value is a weighted mean of returns, and each of those is off by at most δ·Σ γ^t.
    """
    return 1.0 / max(1.0 - discount, 1.0 / ticks)


def margins(memory: Memory) -> Floats:
    """Return each row's best value less its second best, or NaN where it has learned nothing.

    On the same experience, no error below margin/(2·reach) changes the row's greedy choice.
    """
    learned = (memory.counts > 1) & memory.visits.any(axis=1)
    ordered = np.sort(offered_values(memory)[learned], axis=1)
    found = np.full(len(learned), np.nan)
    found[learned] = ordered[:, -1] - ordered[:, -2]
    return found


def noise(experience: Experience, _truth: Policy, random: np.random.Generator) -> Floats:
    """Uniform in [-1, 1], afresh for each tick and robot."""
    return random.uniform(-1.0, 1.0, experience.rewards.shape)


def bias(experience: Experience, _truth: Policy, _random: np.random.Generator) -> Floats:
    """Always -1."""
    return np.full(experience.rewards.shape, -1.0)


def adversary(experience: Experience, truth: Policy, _random: np.random.Generator) -> Floats:
    """+1 where a layer down to the controller chose otherwise than `truth` would, else -1."""
    layers = truth.structure
    rows, chosen = experience.states[..., layers], experience.choices[..., layers]
    controls = experience.controllers[..., None] == layers
    had_a_say = np.cumsum(controls, axis=-1) - controls == 0
    strayed = had_a_say & (rows != NO_STATE) & (chosen != truth.tables.argmax(axis=1)[rows])
    return np.where(strayed.any(axis=-1), 1.0, -1.0)


ERRORS: dict[str, Error] = {"noise": noise, "bias": bias, "adversary": adversary}


class Misled(Learner):
    """Stands before a learner that learns by episodes, and adds an error to its rewards."""

    def __init__(self, learner: Learner, error: Callable[[Experience], Floats]) -> None:
        self._learner, self._error = learner, error

    def plan(self, plan: EpisodePlan) -> EpisodePlan:
        """Let the learner plan."""
        return self._learner.plan(plan)

    def learn(self, experience: Experience, policy: Policy) -> None:
        """Hand the episode on, with its rewards in error."""
        rewards = experience.rewards + self._error(experience)
        self._learner.learn(experience._replace(rewards=rewards), policy)

    def best(self, policy: Policy) -> Policy:
        """Return what the learner believes."""
        return self._learner.best(policy)

    def state(self) -> dict[str, Any]:
        """Return the learner's state."""
        return self._learner.state()

    def restore(self, state: dict[str, Any]) -> None:
        """Restore the learner."""
        self._learner.restore(state)
