"""The default search: diagonal CMA-ES, and then a race of its latest means on fresh lives."""

import numpy as np

from hbrl.macro.search.search import Numbers, Plan, Search

SPREAD = 0.6
"""Each gene's standard deviation at first."""
RACING_SHARE = 1 / 8
"""Of the generations."""
FINALISTS = 4
"""Taken from every other generation, since neighbouring means hardly differ."""


class CmaEs(Search):
    """One life says little about a genome, so this settles on a mean, which pools many lives."""

    usual_population = 32
    usual_generations = 30

    def __init__(self, plan: Plan, random: np.random.Generator) -> None:
        import cma  # takes a second, which only a search should pay

        self.champion = np.zeros(plan.genes) if plan.start is None else plan.start
        options = {
            "popsize": plan.population,
            "CMA_diagonal": True,
            "randn": lambda *shape: random.standard_normal(shape),
            "seed": np.nan,  # leaves NumPy's global generator alone
            "verbose": -9,
        }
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
        """Move the mean or, in the race, favour the finalist whose mean fitness is best."""
        if len(self._means) < self._searching:
            self._strategy.tell(self._asked, (-fitness).tolist())
            self.champion = np.array(self._strategy.mean)
            self._means.append(self.champion)
            return
        self._race.append(fitness)
        finalists, entries = self._entries()
        means = np.bincount(entries, np.mean(self._race, axis=0)) / np.bincount(entries)
        self.champion = finalists[means.argmax()]

    def _entries(self) -> tuple[Numbers, list[int]]:
        """Return the finalists, and which of them each life of a racing generation tests."""
        finalists = np.array(self._means[::-2][:FINALISTS])
        return finalists, [life % len(finalists) for life in range(self._population)]
