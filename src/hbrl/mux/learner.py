"""The mux's learner: a search for the order, and then a closing test against the given one."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.verdict import closing_pairs, judge
from hbrl.mux.constants import MuxConstants, inputs_of
from hbrl.mux.markov import MarkovSearch
from hbrl.mux.order_search import Order, OrderSearch, Window
from hbrl.mux.structure_search import StructureSearch
from hbrl.runs.online import OnlineLearner, Parts, Transition

MARKOV = "markov"
FEWEST_TEST_WINDOWS = 4
WASHOUT = 0.25
"""The share of a window, at its start, in which the robot is still where the last order left it."""


class MuxLearner(OnlineLearner):
    """Gives the run's last windows to a test of the search's result, on which it learns nothing.

    The test runs the learned order L and the given order G in pairs: LG, GL, LG and so on. Thus
    each follows the other as often as itself, and a steady drift favors neither. A window's washout
    is not scored. While the search prefers the given order there is nothing to test, so it goes on.

    Args:
        mux: In the given order.
        settings: The run's.
        windows: How many the run has, the test's included.
    """

    def __init__(self, mux: MuxConstants, settings: Any, windows: int) -> None:
        self._inputs = inputs = inputs_of(mux)
        self.block, count = inputs.constants.ticks, len(mux.topics)
        self._given: Order = tuple(inputs.indices(mux.order()))
        self._learned = self._given
        self._windows_left, self._test_windows = windows, 2 * closing_pairs(windows)
        self._test: list[float] | None = None
        """The score of each window of the closing test, once that has begun."""

        bands = [inputs.indices(band) for band in mux.bands()]
        self._search: OrderSearch
        if settings.learner == MARKOV:
            self._search = MarkovSearch(self._given, bands, settings.seed)
        else:
            options = settings.sections(dict(settings))["options"].read(settings.options)
            budget = windows - self._test_windows
            self._search = StructureSearch(mux, settings.learner, options, budget, settings.seed)
        self._peers = np.zeros((count + 1, count), np.int64)  # the last row is NOBODY's
        for band in bands:
            self._peers[np.ix_(band, band)] = 1
        self._controllers = np.zeros(self.block, np.int64)
        self._active = np.zeros((self.block + 1, count), np.int64)
        self._rewards = np.zeros(self.block)

    def update(self, tick: int) -> tuple[Mapping[str, Any], int | None]:
        """Return the number of every input, top first, for the next window."""
        if self._test is None:
            return {"structure": self._search.trial()}, None
        return {"structure": self._given if len(self._test) % 4 in (1, 2) else self._learned}, None

    def take(self, transition: Transition, rewards: Floats, others: Parts) -> None:
        """Note a tick, and learn or score after a window's last."""
        tick = transition.tick
        self._controllers[tick], self._rewards[tick] = transition.decision[0, 0], rewards[0]
        self._active[tick], self._active[tick + 1] = transition.before[0], transition.after[0]
        if tick + 1 < self.block:
            return
        self._windows_left -= 1
        if self._test is not None:
            self._test.append(self.block * self._rewards[int(WASHOUT * self.block) :].mean())
            return
        active, controllers = self._active.copy(), self._controllers.copy()
        rivals = active[:-1] * self._peers[controllers]
        self._search.learn(Window(active, controllers, rivals, self._rewards.copy()))
        self._learned = self._search.best()
        due = FEWEST_TEST_WINDOWS <= self._windows_left <= self._test_windows
        if due and self._learned != self._given:
            self._test = []

    def pass_over(self) -> None:
        """Count a window that the learner has missed."""
        self._windows_left -= 1

    def state(self) -> dict[str, Any]:
        """Return the best order so far, and the verdict of the test's whole pairs."""
        scores = self._test or []
        pairs = np.array(scores[: len(scores) // 2 * 2]).reshape(-1, 2)
        pairs[1::2] = pairs[1::2, ::-1]
        verdict = judge(pairs[:, :1], pairs[:, 1:], against="the given order")
        return {"structure": self._inputs.names(self._learned), "verdict": verdict}
