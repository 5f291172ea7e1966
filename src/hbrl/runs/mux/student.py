"""The structure learner, fed with a mux's windows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.experience import NOBODY, blank_experience
from hbrl.runs.online import Parts, Student, Transition
from hbrl.subsumption.learner import Plan
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.structure.learner import StructureLearner
from hbrl.subsumption.structure.search import Problem
from hbrl.tasks.mux.constants import MuxConstants
from hbrl.tasks.mux.evidence import Evidence
from hbrl.tasks.mux.task import mux_task


class MuxStudent(Student):
    """Shows a search only the choices that were its to make.

    At each tick those are the active inputs in the controller's band. An input that the search
    leaves out is not dropped but goes last in its band, where to the search it is the idle rule.
    """

    def __init__(self, mux: MuxConstants, settings: Any, windows: int) -> None:
        self._mux, self._best = mux, mux.order()
        self._task = task = mux_task(mux)
        self.block = task.constants.ticks
        # The last row is NOBODY's.
        self._peers = np.zeros((len(mux.topics) + 1, len(mux.topics)), np.int64)
        for band in map(task.indices, mux.bands()):
            self._peers[np.ix_(band, band)] = 1
        free = task.indices(name for band in mux.bands() for name in band)
        problem = Problem(free, (), windows, settings.seed, initial=free, repeatable=False)
        options = settings.sections(dict(settings))["options"].read(settings.options)
        self._learner = StructureLearner(settings.learner, problem, options)
        self._trial, self._evidence = make_policy(task, free), Evidence()
        self._experience = blank_experience(task)
        self._experience.proposals[..., 0] = np.arange(len(mux.topics))
        self._controllers = np.zeros(self.block, np.int64)

    def offer(self, tick: int) -> tuple[Mapping[str, Any], int | None]:
        """Return the number of every input, top first, for the next window."""
        self._trial = self._learner.plan(Plan(self._trial)).policy
        wish = self._task.names(self._trial.structure)
        return {"structure": self._task.indices(self._mux.reordered(wish).order())}, None

    def take(self, transition: Transition, rewards: Floats, others: Parts) -> None:
        """Note a tick, and learn after a window's last."""
        experience, tick = self._experience, transition.tick
        self._controllers[tick] = controller = int(transition.decision[0, 0])
        experience.choices[tick] = transition.before * self._peers[controller]
        experience.controllers[tick] = controller if controller in self._trial.structure else NOBODY
        experience.rewards[tick] = rewards
        if tick + 1 == self.block:
            self._learn()

    def state(self) -> dict[str, Any]:
        """Return the best order so far."""
        return {"structure": self._best}

    def _learn(self) -> None:
        self._learner.learn(self._experience, self._trial)
        tried = tuple(self._trial.structure.tolist())
        self._evidence.record(tried, self._controllers, self._experience.choices[:, 0])
        best = tuple(self._learner.best(self._trial).structure.tolist())
        if order := self._evidence.order(best, self._task.indices(self._mux.order())):
            self._best = self._task.names(order)
