"""`markov`: rate every order by a Markov chain that is fitted to the ticks of all windows.

A state is the set of active inputs, and an order chooses each state's controller. The ticks in
which a state had that controller give its mean reward r and its transitions P. The order's value is

    (1 − γ)·μᵀ(I − γP)⁻¹r

where μ is how often each state has occurred. So an order is charged for the trouble that it drives
into, even after its window, and not for the trouble that the last order left it in.

The active inputs are not the robot's whole state, so a tick misleads if another order has just
brought the robot there. An order's rating is therefore the mean of two values: one from all the
ticks that it would have decided alike, and one in which such a tick has the weight
min(1, n/`SETTLING`)², where n counts the ticks since the last that it would have decided otherwise.

A conflict is a state that has two or more inputs which may trade places. The distance d of two
orders is the share of conflicts that they decide differently. The doubt about an order's rating
shrinks with each window, which counts as exp(−d/`REACH`) windows of that order.
"""

from collections import Counter, deque
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.core.randomness import LEARNING
from hbrl.mux.order_search import Order, OrderSearch, Window
from hbrl.mux.structure_search import raised

DISCOUNT = 0.99
"""γ, which looks a hundred ticks ahead."""
SETTLING = 25
"""Ticks after which the robot is taken to have recovered from another order's choice."""
REACH = 0.07
"""The distance at which another order's window counts as 1/e of an order's own."""
OPTIMISM, CAUTION = 2.0, 0.5
"""How many times its doubt a trial's rating is raised by, and a result's is lowered by."""
MOST_WINDOWS, MOST_STATES, MOST_NEIGHBORS = 200, 64, 100
"""Bounds on one step's work: the latest windows, the commonest states, and random neighbors."""

State = tuple[int, ...]
"""The active inputs."""


class Ticks(NamedTuple):
    """The ticks of some windows, in the order of time. Each array has the shape (ticks,)."""

    state: Integers
    controller: Integers
    following: Integers
    """The state of the next tick."""
    reward: Floats


class MarkovSearch(OrderSearch):
    """Tries the order that may be best, among those that have run and the best one's neighbors.

    Args:
        given: The user's order.
        bands: The runs of inputs in it that may trade places.
        seed: Breaks ties.
    """

    def __init__(self, given: Order, bands: Sequence[Sequence[int]], seed: int) -> None:
        self._given = self._trial = self._leader = given
        places = ([given.index(each) for each in band] for band in bands)
        self._moves = [move for band in places for move in permutations(band, 2)]
        self._random = np.random.default_rng([seed, LEARNING])
        self._orders: deque[Order] = deque(maxlen=MOST_WINDOWS)
        self._windows: deque[tuple[Integers, Window]] = deque(maxlen=MOST_WINDOWS)
        """Each window, after the numbers of its states."""
        self._numbers: dict[State, int] = {}
        self._conflicts: dict[int, State] = {}
        """For each state that is a conflict, the inputs that may control it."""
        self._occurrences: Counter[int] = Counter()
        """In how many windows each state has occurred."""

    def trial(self) -> Order:
        """Choose the order whose rating is highest once it has the benefit of the doubt."""
        if self._conflicts:
            orders = sorted({*self._orders, *self._neighbors(self._leader)})
            orders = [orders[index] for index in self._random.permutation(len(orders))]
            ratings, doubts = self._rate(orders)
            self._trial = orders[(ratings + OPTIMISM * doubts).argmax()]
        return self._trial

    def learn(self, window: Window) -> None:
        """Add the window's ticks, and choose the leader among the orders that have run."""
        states = [self._numbers.setdefault(_inputs(x), len(self._numbers)) for x in window.active]
        for state, rivals in zip(states, window.rivals, strict=False):
            if state not in self._conflicts and rivals.sum() > 1:
                self._conflicts[state] = _inputs(rivals)
        self._occurrences.update(set(states))
        self._orders.append(self._trial)
        self._windows.append((np.array(states), window))
        if self._conflicts:
            orders = sorted(set(self._orders))
            ratings, doubts = self._rate(orders)
            self._leader = orders[(ratings - CAUTION * doubts).argmax()]

    def best(self) -> Order:
        """Return the given order, changed just enough to decide conflicts as the leader does."""
        beaten: dict[int, set[int]] = {}
        for rivals in set(self._conflicts.values()):
            winner = min(rivals, key=self._leader.index)
            beaten.setdefault(winner, set()).update(set(rivals) - {winner})
        return tuple(raised(self._given, beaten))

    def _neighbors(self, order: Order) -> list[Order]:
        """Return orders in which one input has moved to another place in its band."""
        found = []
        for index in self._random.permutation(len(self._moves))[:MOST_NEIGHBORS]:
            (source, target), moved = self._moves[index], list(order)
            moved.insert(target, moved.pop(source))
            found.append(tuple(moved))
        return found

    def _rate(self, orders: Sequence[Order]) -> tuple[Floats, Floats]:
        """Return each order's rating, and its doubt s/√(windows like it + 0.3).

        The spread s is that of the better windows' rewards, as a few bad ones may lose far more.
        """
        states = [state for state, _ in self._occurrences.most_common(MOST_STATES)]
        ticks, tried = self._ticks(states), self._choices(self._orders, states)
        choices, of_order = np.unique(self._choices(orders, states), axis=0, return_inverse=True)
        # A rare conflict, such as a bump, matters more than its share of the windows.
        shares = np.sqrt([self._occurrences[x] * (x in self._conflicts) for x in states] + [0])
        distances = (choices[:, None] != tried) @ shares / max(shares.sum(), 1.0)
        ratings = np.array([rating(ticks, each) for each in choices])

        means = np.array([window.rewards.mean() for _, window in self._windows])
        spread = max(np.quantile(means, 0.84) - np.median(means), means.std() / 4)
        spread += 1e-6 * np.abs(means).max() + 1e-12  # or equal windows would leave no doubt
        doubts = spread / np.sqrt(np.exp(-distances / REACH).sum(axis=1) + 0.3)
        return ratings[of_order.ravel()], doubts[of_order.ravel()]

    def _choices(self, orders: Sequence[Order], states: Sequence[int]) -> Integers:
        """Return each order's controller in each state, or -1 where it has no choice."""
        places, choices = np.argsort(orders, axis=1), np.full((len(orders), len(states) + 1), -1)
        for column, state in enumerate(states):
            if rivals := self._conflicts.get(state):
                choices[:, column] = np.array(rivals)[places[:, rivals].argmin(axis=1)]
        return choices

    def _ticks(self, states: Sequence[int]) -> Ticks:
        """Number the states as listed. All the others count as one more."""
        column = np.full(len(self._numbers), len(states))
        column[states] = np.arange(len(states))
        rows = (
            (column[numbers[:-1]], window.controllers, column[numbers[1:]], window.rewards)
            for numbers, window in self._windows
        )
        return Ticks(*map(np.concatenate, zip(*rows, strict=True)))


def rating(ticks: Ticks, choices: Integers) -> float:
    """Return the mean of an order's two values, (1 − γ)·μᵀ(I − γP)⁻¹r, in reward a tick.

    Each estimate of a state has one imagined tick from a broader one, which decides it where it has
    no tick of its own. The settled ticks lean on all that the order would have decided alike, and
    those on every controller's ticks.

    Args:
        ticks: What was seen.
        choices: (states,): the order's controller in each state, or -1 for any.
    """
    size, times = len(choices), np.arange(len(ticks.state))
    alike = (choices[ticks.state] < 0) | (choices[ticks.state] == ticks.controller)
    since_unlike = times - np.maximum.accumulate(np.where(alike, -SETTLING, times))
    settled = np.minimum(since_unlike / SETTLING, 1.0) ** 2

    shares = np.bincount(ticks.state, minlength=size) / len(times)
    # A state that no tick has left goes on like any other.
    transitions = np.tile(shares, (size, 1))
    rewards, values = np.full(size, ticks.reward.mean()), []
    for weight in (np.ones(len(times)), alike, settled):
        pairs = np.bincount(ticks.state * size + ticks.following, weight, size**2)
        counts = pairs.reshape(size, size)
        totals = counts.sum(axis=1) + 1
        transitions = (counts + transitions) / totals[:, None]
        rewards = (np.bincount(ticks.state, weight * ticks.reward, size) + rewards) / totals
        values.append(shares @ np.linalg.solve(np.eye(size) - DISCOUNT * transitions, rewards))
    return float((1 - DISCOUNT) * (values[1] + values[2]) / 2)


def _inputs(row: Integers) -> State:
    return tuple(np.flatnonzero(row).tolist())
