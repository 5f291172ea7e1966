"""The default search: diagonal CMA-ES, then a race of its last means on fresh lives."""

import numpy as np

from hbrl.macro.search.search import Numbers, Search

SPREAD = 0.6
"""The first standard deviation of each gene, around 0."""
RACING_SHARE = 1 / 8
"""Of the generations."""
FINALISTS = 4


class CmaEs(Search):
    """One life says little about a genome, so it settles on a mean, which pools many."""

    usual_population = 32
    usual_generations = 30

    def __init__(
        self, genes: int, population: int, generations: int, random: np.random.Generator
    ) -> None:
        import cma  # takes a second, which only a search should pay

        options = {
            "popsize": population,
            "CMA_diagonal": True,
            "randn": lambda *shape: random.standard_normal(shape),
            "seed": np.nan,  # leaves NumPy's global generator alone
            "verbose": -9,
        }
        self._strategy = cma.CMAEvolutionStrategy(np.zeros(genes), SPREAD, options)
        self._population = population
        self._searching = generations - round(RACING_SHARE * generations)
        self._means: list[Numbers] = []
        self.champion = np.zeros(genes)

    def ask(self) -> Numbers:
        self._asked = self._strategy.ask()
        return np.array(self._asked)

    def tell(self, fitness: Numbers) -> None:
        self._strategy.tell(self._asked, (-fitness).tolist())
        self.champion = np.array(self._strategy.mean)
