"""The paper's genetic algorithm."""

import math
from typing import ClassVar

import numpy as np

from hbrl.macro.search.search import Numbers, Search, SearchPlan

CHILDREN = 6
MUTATION_RATE = 0.1


def mutate(genomes: Numbers, random: np.random.Generator) -> Numbers:
    """Add U(−1, 1) to each gene with probability 0.1."""
    mutates = random.random(genomes.shape) < MUTATION_RATE
    return genomes + mutates * random.uniform(-1, 1, genomes.shape)


def breed(genomes: Numbers, fitness: Numbers, random: np.random.Generator) -> Numbers:
    """Give the best sixth 6 mutated children each."""
    parents = np.argsort(-fitness, kind="stable")[: math.ceil(len(genomes) / CHILDREN)]
    return mutate(np.repeat(genomes[parents], CHILDREN, axis=0)[: len(genomes)], random)


class GeneticAlgorithm(Search):
    """Starts from U(−1, 1), and settles on the last generation's best, however lucky it was."""

    usual: ClassVar = {"population": 96, "generations": 100, "template": False, "haste": 0.0}

    def __init__(self, plan: SearchPlan, random: np.random.Generator) -> None:
        self._random = random
        self._genomes: Numbers = random.uniform(-1, 1, (plan.population, plan.genes))
        if plan.start is not None:
            self._genomes = mutate(np.tile(plan.start, (plan.population, 1)), random)
        self.champion = self._genomes[0]

    def ask(self) -> Numbers:
        """Return the present generation."""
        return self._genomes

    def tell(self, fitness: Numbers) -> None:
        """Note the best, and breed."""
        self.champion = self._genomes[fitness.argmax()]
        self._genomes = breed(self._genomes, fitness, self._random)
