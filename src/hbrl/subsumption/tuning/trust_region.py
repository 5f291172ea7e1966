"""The default learner for a robot, which pays for every bad trial.

It keeps an *incumbent*, which has proved itself on that robot, and opens every round with it. The
other trials are the model's proposals within a trust region about the incumbent. One that beats it
is the next round's *challenger*, and takes its place if it does so again. An incumbent that is cut
short gives its place back. While trials have cost more than their allowance, there are no new ones.
"""

from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.randomness import LEARNING
from hbrl.subsumption.optimizer import Design, SearchSpace
from hbrl.subsumption.trials import Outcomes, Trials, rows_of
from hbrl.subsumption.tuning.bayesian import Bayesian, round_size
from hbrl.subsumption.tuning.model import on_one_thread
from hbrl.subsumption.tuning.orders import Flags

RADIUS, RADII = 0.1, (0.01, 0.3)
"""How far a trial's numbers may be from the incumbent's, as a distance in shares of their ranges:
at first, and at least and at most."""
GROW, SHRINK = 1.3, 0.7
"""What the radius is multiplied by after a round with no cut, and for each cut."""
ALLOWANCE = 0.07
"""The share of what the incumbents would have earned so far that trials may cost."""
PREDECESSORS = 8
CANDIDATES = 96
"""How many changes of numbers, and of the order, the draws choose from."""


class TrustRegion(Bayesian):
    """Tries only small changes to its incumbent: to some numbers, or else to one layer's place.

    It drops and hides no layer, since a few episodes cannot show what one guards against.

    Attributes:
        forecasts: For each trial of the round that it is about to be told, None if it ran whole,
            and else the reward that it would have had, had it not been cut short.
    """

    def __init__(self, space: SearchSpace, options: Any) -> None:
        super().__init__(space, options)
        self._opening, self._radius = 0, RADIUS
        self._incumbents: list[Floats] = [self._designs.start[0]]
        """The start, and the latest of those that followed it."""
        self._challenger: Floats | None = None
        self._credit = 0.0
        """What is left of the allowance."""
        self.forecasts: list[float | None] = []

    @property
    def _incumbent(self) -> Floats:
        return self._incumbents[-1]

    @on_one_thread
    def ask(self) -> Trials:
        """Return the incumbent, any challenger, and new trials if they can be afforded."""
        count, starts = round_size(self.space.episodes, self._spent, self.options.rounds)
        rows = [self._incumbent, *([] if self._challenger is None else [self._challenger])]
        if self._spent and self._credit >= 0:
            random = np.random.default_rng([self.space.seed, LEARNING, self._spent])
            rows += self._nearby(count - len(rows), random)
        return self._designs.trials(np.array(rows[:count]), self._spent + np.arange(starts))

    def tell(self, trials: Trials, outcomes: Outcomes) -> None:
        """Fit the model, promote what has beaten the incumbent, and resize the trust region."""
        count = int(np.count_nonzero(trials.starts == trials.starts[0]))
        earned = outcomes.reward.reshape(-1, count)
        self._credit += float(np.sum(earned - earned[:, :1] + ALLOWANCE * np.abs(earned[:, :1])))
        forecasts = np.array(self.forecasts or [None] * earned.size, float)
        outcomes = outcomes._replace(reward=np.fmin(outcomes.reward, forecasts))
        # Measures are held against the last design of a round.
        order = np.roll(np.arange(len(trials.starts)).reshape(-1, count), -1, axis=1).ravel()
        super().tell(rows_of(trials, order), rows_of(outcomes, order))
        rows = self._designs.of(rows_of(trials, slice(count)))
        scores = np.column_stack([outcomes.reward, outcomes.measures])
        scores = scores.reshape(-1, count, scores.shape[1]).mean(axis=0)
        cut = np.isfinite(forecasts).reshape(-1, count).any(axis=0)
        worth = self._worth(self._model.mean, self._designs.features(rows))[:, 0]
        wins = (scores[:, 0] > scores[0, 0]) & (scores[:, 1:] <= scores[0, 1:]).all(axis=1)
        wins &= ~cut & ~cut[0] & (worth > worth[0])
        if failures := np.count_nonzero(cut & ~self._reordered(rows)):
            self._radius = max(self._radius * SHRINK**failures, RADII[0])
        elif count > 1:
            self._radius = min(self._radius * GROW, RADII[1])
        if cut[0] and len(self._incumbents) > 1:
            self._incumbents.pop()
        elif self._challenger is not None and wins[1:2].any():
            self._incumbents.append(rows[1])
            del self._incumbents[1:-PREDECESSORS]
            wins &= (scores[:, 0] > scores[1, 0]) & (worth > worth[1])
        self._challenger = rows[np.where(wins, worth, -np.inf).argmax()] if wins.any() else None

    def best(self) -> Design:
        """Return the incumbent."""
        if len(self._incumbents) == 1:
            return self.space.start
        return self._designs.design(self._incumbent)

    def state(self) -> dict[str, Any]:
        """Add the incumbents, the challenger, the radius and the credit."""
        return super().state() | {
            "incumbents": [each.tolist() for each in self._incumbents],
            "challenger": None if self._challenger is None else self._challenger.tolist(),
            "radius": self._radius,
            "credit": self._credit,
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        super().restore(state)
        self._incumbents = [*np.reshape(state["incumbents"], (-1, len(self._incumbent)))]
        self._challenger = state["challenger"] and np.array(state["challenger"])
        self._radius, self._credit = float(state["radius"]), float(state["credit"])

    def _nearby(self, count: int, random: np.random.Generator) -> list[Floats]:
        """Let each of some draws from the model pick a change. One at most is of the order."""
        designs, numbers = self._designs, self._designs.numbers
        copies = np.tile(self._incumbent, (CANDIDATES, 1))
        varied = designs.varied(copies, np.zeros(CANDIDATES, bool), random)
        steps = varied[:, :numbers] - copies[:, :numbers]
        lengths = np.linalg.norm(steps, axis=1, keepdims=True)
        varied[:, :numbers] -= steps * (1 - self._radius / np.maximum(lengths, self._radius))
        rows = np.vstack([self._incumbent, varied, designs.reordered(copies, random)])
        features, reordered = designs.features(rows), self._reordered(rows)
        open_ = (features != features[0]).any(axis=1) & _one_move(rows[:, numbers:])
        acting = designs.orders.acting(rows[:, numbers:])
        listed = rows[:, numbers:-1] < rows[:, -1:]
        open_ &= ((acting >= acting[0]) & (listed >= listed[0])).all(axis=1)
        boldness = np.full(max(count, 0), self.options.exploration)
        chosen, tunes = [], (open_ & ~reordered).any()
        for worth in self._worth(self._model.draws(random, boldness), features).T:
            if open_.any():
                chosen.append(best := np.where(open_, worth, -np.inf).argmax())
                open_ &= (features != features[best]).any(axis=1)
                open_ &= ~(reordered & reordered[best] & tunes)
        return [*rows[chosen]]

    def _reordered(self, rows: Floats) -> Flags:
        """Say which designs have another structure than the first."""
        ranks = rows[:, self._designs.numbers :]
        differs: Flags = (ranks != ranks[0]).any(axis=1)
        return differs


def _one_move(ranks: Floats) -> Flags:
    """Say which rows of ranks come of the first by moving, dropping or adding at most one layer."""
    above = ranks[:, :, None] < ranks[:, None]
    flipped = above != above[0]
    # Every pair whose order has changed must hold the layer that moved.
    single: Flags = flipped.sum(axis=(1, 2)) == 2 * flipped[:, :-1].sum(axis=2).max(axis=1)
    return single
