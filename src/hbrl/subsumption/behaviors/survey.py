"""What ticks of random choices say about each choice, when rewards come after an unknown delay.

A choice is credited with G(t) = Σ w(k)·r(t + k), a weighted mean of the rewards that follow it. The
weights are measured: w(k) is large where a choice that was believed better than its row's others
is followed, k ticks later, by more reward. The choices are drawn at random, so only the ticks that
they affect can show such a correlation. Better weights give better beliefs, and those in turn give
better weights.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hbrl.core.arrays import Floats, Integers
from hbrl.core.experience import NO_ACTION, NO_STATE, Experience
from hbrl.core.packing import pack, unpack
from hbrl.subsumption.policy import AS_RULE, Policy

EXPLORATION = 0.5
"""How often a choice is drawn at random."""
MAX_DELAY = 128
"""In ticks. Later effects are seen only in the rewards of whole episodes."""
FIRST_DISCOUNT = 0.9
"""Until the delay shows, w(k) falls as this to the power of k."""
MEMORY_EPISODES, MEMORY_VISITS = 5, 50
"""A row forgets, since other tables change, but keeps about this many episodes and visits."""
SURE, LIKELY = 3.0, 1.0
"""In standard errors: the evidence for a delay or against a rule, and against another choice."""


def had_a_say(experience: Experience, structure: Integers) -> NDArray[np.bool_]:
    """Return (ticks, robots, layers): which tables were excited, with no active layer above."""
    controls = experience.controllers[..., np.newaxis] == structure
    reached = np.cumsum(controls, axis=-1) == controls
    said: NDArray[np.bool_] = reached & (experience.states[..., structure] != NO_STATE)
    return said


def credited(rewards: Floats, weights: Floats) -> Floats:
    """Return G(t) = Σ w(k)·r(t + k) for each robot. Past the end, r is the episode's mean."""
    padded = _padded(rewards, len(weights), rewards.mean())
    return np.transpose([np.correlate(each, weights) for each in padded])


class Survey:
    """The value Q of each choice in each row of the tables, and the delay of the rewards.

    Args:
        counts: (rows,): how many choices each row has, or 0 where it is not to be learned.
        width: The number of columns of the policy's tables.
        ticks: The length of an episode.
    """

    def __init__(self, counts: Integers, width: int, ticks: int) -> None:
        self._counts = counts
        # The column after a row's own choices is for the ticks in which its rule acted.
        self._offered = np.arange(width + 1) < counts[:, np.newaxis]
        # Single precision lets the largest tables' state fit in a policy file.
        self._values, self._visits = np.zeros((2, *self._offered.shape), np.float32)
        self._squares = np.zeros(len(counts))
        """For each row, the weighted sum of (G - Q)²."""
        self._correlations = np.zeros((2, min(ticks, MAX_DELAY)))
        """For each delay k, the sums of advantage(t)·r(t + k) and of its square."""

    def exploring(self, tables: Floats) -> Floats:
        """Return these tables, with some of each learned row's choices drawn at random."""
        counts = self._counts[:, np.newaxis]
        uniform = self._offered[:, :-1] / np.maximum(counts, 1)
        return np.where(counts > 0, (1.0 - EXPLORATION) * tables + EXPLORATION * uniform, tables)

    def weights(self) -> Floats:
        """Return w(k), which sums to 1: the part of each delay's correlation that is not chance.

        A little of the first guess stays, so that a delay which stood out by luck can be outgrown.
        """
        sums, errors = self._correlations[0], np.sqrt(self._correlations[1])
        guess = (0.2 * errors[0] or 1.0) * FIRST_DISCOUNT ** np.arange(len(sums))
        weights: Floats = np.maximum(sums - SURE * errors, 0.0) + guess
        return weights / float(weights.sum())

    def learn(self, experience: Experience, policy: Policy) -> None:
        """Take an episode of tables that were `exploring`."""
        ticks, robots, layers = np.nonzero(had_a_say(experience, policy.structure))
        where = ticks, robots, policy.structure[layers]
        rows, choices = experience.states[where], experience.choices[where]
        learned = self._counts[rows] > 0
        ticks, robots, rows, choices = (each[learned] for each in (ticks, robots, rows, choices))

        advantages = np.zeros_like(experience.rewards)
        np.add.at(advantages, (ticks, robots), self._advantages(rows, choices, policy.tables))
        centered = experience.rewards - experience.rewards.mean()
        later = _padded(centered, self._correlations.shape[1], 0.0)
        for power in (1, 2):
            self._correlations[power - 1] += sum(
                map(np.correlate, later**power, advantages.T**power)
            )

        weights = self.weights()
        targets = credited(experience.rewards, weights)[ticks, robots]
        # A target that is spread over many ticks holds mostly other choices' rewards.
        self._average(rows, choices, targets, weight=float(weights @ weights))

    def improved(self, choices: Integers) -> Integers:
        """Return these choices, one a row, with each replaced where another has a higher value."""
        rows, values, visits = np.arange(len(choices)), self._values, self._visits
        best = np.where(self._offered & (visits > 0), values, -np.inf).argmax(axis=1)
        held = np.where(choices == AS_RULE, self._column_of_rule(rows), choices)
        known = np.flatnonzero((visits[rows, best] > 0) & (visits[rows, held] > 0))
        best, held, weights = best[known], held[known], self.weights()
        variance = self._squares[known] / visits[known].sum(axis=1)
        scarcity = (weights @ weights) * (1.0 / visits[known, best] + 1.0 / visits[known, held])
        doubt = np.where(choices[known] == AS_RULE, SURE, LIKELY) * np.sqrt(variance * scarcity)
        rounding = 1e-6 * np.abs(values[known, held])
        better = values[known, best] - values[known, held] > doubt + rounding
        improved = choices.copy()
        improved[known[better]] = best[better]
        return improved

    def state(self) -> dict[str, Any]:
        """Return what it has found."""
        return {name: pack(array) for name, array in self._arrays().items()}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        for name, array in self._arrays().items():
            array[:] = np.asarray_chkfinite(unpack(state[name], array))
        if min(self._visits.min(), self._squares.min(), self._correlations[1].min()) < 0:
            raise ValueError("counts and squares should not be negative")

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "values": self._values,
            "visits": self._visits,
            "squares": self._squares,
            "correlations": self._correlations,
        }

    def _average(self, rows: Integers, choices: Integers, targets: Floats, weight: float) -> None:
        """Take the targets into the weighted means Q, and into the squares (Welford's update)."""
        (met, visits), entries = np.unique(rows, return_counts=True), (rows, choices)
        kept = 1.0 - np.minimum(visits / MEMORY_VISITS, 1.0 / MEMORY_EPISODES)
        self._visits[met] *= kept[:, np.newaxis]
        self._squares[met] *= kept
        errors = targets - self._values[entries]
        np.add.at(self._visits, entries, np.float32(weight))
        steps = weight * errors / self._visits[entries]
        np.add.at(self._values, entries, steps.astype(np.float32))
        np.add.at(self._squares, rows, weight * errors * (targets - self._values[entries]))
        self._squares[met] = np.maximum(self._squares[met], 0.0)

    def _advantages(self, rows: Integers, choices: Integers, tables: Floats) -> Floats:
        """Return Q(choice) - Σ P(a)·Q(a). A choice that is yet untried counts as the row's mean."""
        values, visits, each = self._values[rows], self._visits[rows], np.arange(len(rows))
        mean = (values * visits).sum(axis=1) / np.maximum(visits.sum(axis=1), 1e-30)
        values = np.where(visits > 0, values - mean[:, np.newaxis], 0.0)
        expected = (tables[rows] * values[:, :-1]).sum(axis=1)
        expected += (1.0 - tables[rows].sum(axis=1)) * values[each, self._column_of_rule(rows)]
        advantages: Floats = values[each, choices] - expected
        return advantages

    def _column_of_rule(self, rows: Integers) -> Integers:
        """Return the column of the rule's own ticks, or NoAction's where it has never acted."""
        return np.where(self._visits[rows, self._counts[rows]] > 0, self._counts[rows], NO_ACTION)


def _padded(rewards: Floats, delays: int, reward: float) -> Floats:
    """Return (robots, ticks + delays - 1), with this reward after the episode's end."""
    return np.hstack([rewards.T, np.full((rewards.shape[1], delays - 1), reward)])
