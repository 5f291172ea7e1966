"""Any of the tasks' structure searches, as a search for a mux's order."""

import numpy as np

from hbrl.core.experience import NOBODY, blank_experience
from hbrl.core.schema import Schema
from hbrl.subsumption.learner import Plan
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.structure.learner import StructureLearner
from hbrl.subsumption.structure.search import Problem
from hbrl.tasks.mux.constants import MuxConstants
from hbrl.tasks.mux.evidence import Evidence
from hbrl.tasks.mux.order_search import Order, OrderSearch, Window
from hbrl.tasks.mux.task import mux_task


class StructureSearch(OrderSearch):
    """An input that the search leaves out goes last in its band, and to it is the idle rule.

    Args:
        mux: In the given order.
        name: The structure search.
        options: Its options.
        windows: How many it may use.
        seed: The run's seed.
    """

    def __init__(
        self, mux: MuxConstants, name: str, options: Schema, windows: int, seed: int
    ) -> None:
        self._mux, self._task = mux, mux_task(mux)
        self._given = self._best = tuple(self._task.indices(mux.order()))
        free = self._task.indices(each for band in mux.bands() for each in band)
        problem = Problem(free, (), windows, seed, initial=free, repeatable=False)
        self._learner = StructureLearner(name, problem, options)
        self._trial, self._evidence = make_policy(self._task, free), Evidence()
        self._experience = blank_experience(self._task)
        self._experience.proposals[..., 0] = np.arange(len(mux.topics))

    def trial(self) -> Order:
        """Follow the search's next structure as far as the bands allow."""
        self._trial = self._learner.plan(Plan(self._trial)).policy
        wish = self._task.names(self._trial.structure)
        return tuple(self._task.indices(self._mux.reordered(wish).order()))

    def learn(self, window: Window) -> None:
        """Show the search the window as an episode."""
        experience, tried = self._experience, self._trial.structure
        own = np.isin(window.controllers, tried)
        experience.choices[:, 0] = window.rivals
        experience.controllers[:, 0] = np.where(own, window.controllers, NOBODY)
        experience.rewards[:, 0] = window.rewards
        self._learner.learn(experience, self._trial)
        self._evidence.record(tuple(tried.tolist()), window.controllers, window.rivals)
        best = tuple(self._learner.best(self._trial).structure.tolist())
        self._best = tuple(self._evidence.order(best, self._given) or self._best)

    def best(self) -> Order:
        """Return the order of the search's last best structure that has run."""
        return self._best
