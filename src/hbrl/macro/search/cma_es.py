"""The default search: diagonal CMA-ES, and then a short race on fresh lives."""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from hbrl.macro.search.search import Numbers, Search, SearchPlan

SPREAD = 0.6
"""Each gene's standard deviation at first."""
RACING_SHARE = 0.1
"""Of the generations."""
POOLED_SHARE = 1 / 3
"""Of the search's means: the latest, which are averaged into a finalist."""


class CmaEs(Search):
    """One life says little about a genome, so this settles on a mean, which pools many lives."""

    usual: ClassVar = {"population": 32, "generations": 30, "template": True, "haste": 0.7}

    def __init__(self, plan: SearchPlan, random: np.random.Generator) -> None:
        self.champion = np.zeros(plan.genes) if plan.start is None else plan.start
        options = {
            "popsize": plan.population,
            "CMA_diagonal": True,
            "randn": lambda *shape: random.standard_normal(shape),
            "seed": np.nan,  # leaves NumPy's global generator alone
            "verbose": -9,
        }
        import cma  # slow to import, and only this search needs it

        self._strategy = cma.CMAEvolutionStrategy(self.champion, SPREAD, options)
        self._population = plan.population
        self._searching = plan.generations - round(RACING_SHARE * plan.generations)
        self._asked: list[Numbers] = []
        self._means: list[Numbers] = []
        self._race: list[Numbers] = []

    def ask(self) -> Numbers:
        """Sample around the mean or, in the race, repeat the finalists."""
        if len(self._means) < self._searching:
            self._asked = self._strategy.ask()
            return np.array(self._asked)
        finalists, entries = self._entries()
        return finalists[entries]

    def tell(self, fitness: Numbers) -> None:
        """Move the mean or, in the race, favour the finalist whose worst quarter is best."""
        if len(self._means) < self._searching:
            self._strategy.tell(self._asked, (-fitness).tolist())
            self.champion = np.array(self._strategy.mean)
            self._means.append(self.champion)
            return
        self._race.append(fitness)
        finalists, entries = self._entries()
        lives = (np.array(self._race)[:, entries == k] for k in range(len(finalists)))
        self.champion = finalists[np.argmax([_worst_quarter(each) for each in lives])]

    def _entries(self) -> tuple[Numbers, NDArray[np.intp]]:
        """Return the finalists, and which of them each life of a racing generation tests.

        The pooled mean is the better once the search only wanders, and the last while it climbs.
        """
        pooled = np.mean(self._means[-math.ceil(POOLED_SHARE * len(self._means)) :], axis=0)
        finalists = np.array([pooled, self._means[-1]])
        return finalists, np.arange(self._population) % len(finalists)


def _worst_quarter(fitness: Numbers) -> float:
    return float(fitness[fitness <= np.quantile(fitness, 0.25)].mean())
