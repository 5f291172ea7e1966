"""Any of the tasks' structure searches, as a search for a mux's order."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from hbrl.core.arrays import Integers
from hbrl.core.experience import NOBODY, blank_experience
from hbrl.core.schema import Schema
from hbrl.mux.constants import MuxConstants, inputs_of
from hbrl.mux.order_search import Order, OrderSearch, Window
from hbrl.subsumption.learner import EpisodePlan
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.structure.learner import StructureLearner
from hbrl.subsumption.structure.search import Problem, Structure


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
        self._mux, self._inputs = mux, inputs_of(mux)
        self._given = self._best = tuple(self._inputs.indices(mux.order()))
        free = self._inputs.indices(each for band in mux.bands() for each in band)
        problem = Problem(free, (), windows, seed, initial=free, repeatable=False)
        self._learner = StructureLearner(name, problem, options)
        self._trial, self._evidence = make_policy(self._inputs, free), Evidence()
        self._experience = blank_experience(self._inputs)
        self._experience.proposals[..., 0] = np.arange(len(mux.topics))

    def trial(self) -> Order:
        """Follow the search's next structure as far as the bands allow."""
        self._trial = self._learner.plan(EpisodePlan(self._trial)).policy
        wish = self._inputs.names(self._trial.structure)
        return tuple(self._inputs.indices(self._mux.reordered(wish).order()))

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


class Evidence:
    """For each structure that has run: how often, and whom each input was preferred to.

    A search drops a layer that never decided. In a mux that would bury an input, such as docking,
    just because it was not needed meanwhile. So the order changes only as far as this bears out.
    """

    def __init__(self) -> None:
        self._runs: Counter[Structure] = Counter()
        self._beaten: defaultdict[Structure, dict[int, set[int]]] = defaultdict(dict)

    def record(self, structure: Structure, controllers: Integers, rivals: Integers) -> None:
        """Take a window: (ticks,) who controlled, and (ticks, inputs) who might have."""
        self._runs[structure] += 1
        for controller, row in zip(controllers.tolist(), rivals, strict=True):
            if row.any():
                beaten = self._beaten[structure].setdefault(controller, set())
                beaten.update(set(np.flatnonzero(row).tolist()) - {controller})

    def order(self, best: Structure, given: Sequence[int]) -> list[int] | None:
        """Return `given`, with each input raised above those that it beat under `best`.

        None says that `best` has not run, whole or with layers that never decided.
        """
        for structure, _ in self._runs.most_common():
            beaten = self._beaten[structure]
            if best in (structure, tuple(layer for layer in structure if layer in beaten)):
                return raised(given, beaten)
        return None


def raised(given: Sequence[int], beaten: dict[int, set[int]]) -> list[int]:
    """Return an order with each input moved up just far enough to outrank those that it beat."""
    order: list[int] = []

    def place(loser: int) -> None:
        if loser not in order:
            for winner in given:
                if loser in beaten.get(winner, ()):
                    place(winner)
            order.append(loser)

    for each in given:
        place(each)
    return order
