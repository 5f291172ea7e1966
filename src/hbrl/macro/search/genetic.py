"""The paper's genetic algorithm."""

import math

import numpy as np

from hbrl.macro.search.search import Numbers, Search

CHILDREN = 6
MUTATION_RATE = 0.1


def breed(genomes: Numbers, fitness: Numbers, random: np.random.Generator) -> Numbers:
    """Give the best sixth 6 children each. A child's gene gains U(−1, 1) with probability 0.1."""
    parents = np.argsort(-fitness, kind="stable")[: math.ceil(len(genomes) / CHILDREN)]
    children = np.repeat(genomes[parents], CHILDREN, axis=0)[: len(genomes)]
    mutates = random.random(children.shape) < MUTATION_RATE
    return children + mutates * random.uniform(-1, 1, children.shape)


class GeneticAlgorithm(Search):
    """Starts from U(−1, 1), and settles on the last generation's best, however lucky it was."""

    usual_population = 96
    usual_generations = 100

    def __init__(
        self, genes: int, population: int, generations: int, random: np.random.Generator
    ) -> None:
        self._random = random
        self._genomes: Numbers = random.uniform(-1, 1, (population, genes))
        self.champion = self._genomes[0]

    def ask(self) -> Numbers:
        """Return the present generation."""
        return self._genomes

    def tell(self, fitness: Numbers) -> None:
        """Note the best, and breed."""
        self.champion = self._genomes[fitness.argmax()]
        self._genomes = breed(self._genomes, fitness, self._random)
