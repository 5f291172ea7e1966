"""`bayesian`: Bayesian optimization of a mux's order, with a Gaussian process.

Windows are few, so each must tell about many orders. A *conflict* is a set of inputs that were
active together. Two orders are alike as far as they give each conflict to the same input:

    k(a, b) = exp(−Σ w(c)·[a and b give conflict c to different inputs])

The weight w(c) grows as the square root of the windows in which c arose, so that a rare conflict,
such as a bump, still counts. The weights add up to 1.

A window's score begins after its washout, and runs on through the next window's: an order that
leaves the robot against a wall pays for it. Scores are replaced by the normal quantiles of their
ranks, since a few bad orders lose many times more than the others differ by.
"""

from collections import Counter, deque
from collections.abc import Sequence
from itertools import permutations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.core.randomness import LEARNING
from hbrl.tasks.mux.evidence import raised
from hbrl.tasks.mux.order_search import Order, OrderSearch, Window

NOISE = 0.5
"""The variance of a window's score, where that of an unknown order's mean is 1."""
MOST_WINDOWS, MOST_CONFLICTS, MOST_NEIGHBORS = 200, 100, 200
"""Bounds on one step's work: the latest windows, the commonest conflicts, and random neighbors."""


class _Belief(NamedTuple):
    """The posterior over the scores of some orders."""

    mean: Floats
    covariance: Floats

    @property
    def deviation(self) -> Floats:
        return np.sqrt(self.covariance.diagonal())


class BayesianSearch(OrderSearch):
    """Runs the leading order, or the neighbor that may most outdo it, whichever is less known.

    Args:
        given: The user's order.
        bands: The runs of inputs in it that may trade places.
        seed: Breaks ties.
    """

    def __init__(self, given: Order, bands: Sequence[Sequence[int]], seed: int) -> None:
        self._given = self._trial = given
        places = ([given.index(each) for each in band] for band in bands)
        self._moves = [move for band in places for move in permutations(band, 2)]
        self._random = np.random.default_rng([seed, LEARNING])
        self._orders: deque[Order] = deque(maxlen=MOST_WINDOWS)
        self._scores: deque[float] = deque(maxlen=MOST_WINDOWS)
        self._conflicts: Counter[tuple[int, ...]] = Counter()
        self._last: Window | None = None

    def trial(self) -> Order:
        """Choose among the orders that have run and the neighbors of the best of them."""
        if not self._conflicts:
            return self._trial
        tried = sorted(set(self._orders))
        neighbors = self._neighbors(tried[self._belief(tried).mean.argmax()])
        orders = sorted({*tried, *neighbors})
        orders = [orders[index] for index in self._random.permutation(len(orders))]
        belief = self._belief(orders)
        leader, variance = belief.mean.argmax(), belief.covariance.diagonal()
        # The variance of each order's lead over the leader, which is 0 if the two act alike.
        doubt = variance + variance[leader] - 2 * belief.covariance[leader]
        promise = np.where(doubt > 1e-8, belief.mean + np.sqrt(np.abs(doubt)), -np.inf)
        rival = promise.argmax()
        self._trial = orders[leader if variance[leader] > variance[rival] else rival]
        return self._trial

    def learn(self, window: Window) -> None:
        """Score the window, and finish the score of the one before."""
        if self._last is not None and window.number == self._last.number + 1:
            self._scores[-1] = float(np.mean([*self._last.late_rewards(), *window.early_rewards()]))
        self._last = window
        self._orders.append(self._trial)
        self._scores.append(float(window.late_rewards().mean()))
        rows = np.unique(window.rivals, axis=0)
        self._conflicts.update(tuple(np.flatnonzero(row).tolist()) for row in rows if row.sum() > 1)

    def best(self) -> Order:
        """Return what the tried order with the best mean, less one deviation, does in conflicts."""
        if not self._conflicts:
            return self._given
        tried = sorted(set(self._orders))
        belief = self._belief(tried)
        order = tried[(belief.mean - belief.deviation).argmax()]
        beaten: dict[int, set[int]] = {}
        for conflict in self._conflicts:
            winner = min(conflict, key=order.index)
            beaten.setdefault(winner, set()).update(set(conflict) - {winner})
        return tuple(raised(self._given, beaten))

    def _neighbors(self, order: Order) -> list[Order]:
        """Return orders in which one input has moved to another place in its band."""
        found = []
        for index in self._random.permutation(len(self._moves))[:MOST_NEIGHBORS]:
            (source, target), moved = self._moves[index], list(order)
            moved.insert(target, moved.pop(source))
            found.append(tuple(moved))
        return found

    def _belief(self, orders: Sequence[Order]) -> _Belief:
        """Condition on the scores y: mean = K*(K + σ²I)⁻¹y, covariance = K** − K*(K + σ²I)⁻¹K*ᵀ."""
        count, kernel = len(self._orders), self._kernel([*self._orders, *orders])
        cross = kernel[count:, :count]
        gains = np.linalg.solve(kernel[:count, :count] + NOISE * np.eye(count), cross.T).T
        return _Belief(
            gains @ _normal_scores(self._scores), kernel[count:, count:] - gains @ cross.T
        )

    def _kernel(self, orders: Sequence[Order]) -> Floats:
        places: Integers = np.argsort(orders, axis=1)
        distance, total = np.zeros((len(orders), len(orders))), 0.0
        for conflict, windows in self._conflicts.most_common(MOST_CONFLICTS):
            winners = places[:, conflict].argmin(axis=1)
            distance += windows**0.5 * (winners[:, None] != winners)
            total += windows**0.5
        return np.exp(-distance / total)


def _normal_scores(values: Sequence[float]) -> Floats:
    """Return Φ⁻¹((rank − ½)/n) for each value. Equal values share their mean rank."""
    column = np.array(values)[:, None]
    shares = ((column > column.T).mean(axis=1) + (column >= column.T).mean(axis=1)) / 2
    return np.array([NormalDist().inv_cdf(share) for share in shares])
