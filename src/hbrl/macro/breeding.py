"""Evolution of reinforcers on any task. Offspring inherit their parents' skills and adults.

A mutation changes one reinforcer, and only that skill has a childhood. So a good skill is never
lost to an unlucky childhood, and an adult has only the newcomer to get to know.

A new reinforcer has one feature in it. That keeps it readable, and leaves few to try.
"""

from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.macro.lives import Individual, Lives, Survey

FEATURE_GENE = 0.6
COMMAND_GENES = (-0.5, 0.0, 0.0, 0.5)
REWARD_GENES = (1.0, 4.0)
"""What a new reinforcer's genes are drawn from. That of its feature has either sign."""
REPLACING = 0.7
"""The share of mutations that replace a reinforcer. The others adjust it, and its skill goes on."""
ADJUSTMENT = 0.4
"""The standard deviation of the logarithm of the factor by which an adjustment changes a gene."""


class Life(NamedTuple):
    """One individual's life, ready to be lived by any process.

    Attributes:
        individual: As it is born.
        young: The skills that have a childhood.
        childhood: In ticks.
        adulthood: In ticks.
        seeds: Of the two. A generation's adults share their starts, which makes them comparable.
    """

    individual: Individual
    young: tuple[int, ...]
    childhood: int
    adulthood: int
    seeds: tuple[int, int]

    def live(self, lives: Lives, survey: Survey) -> tuple[float, Individual]:
        """Return its fitness, and the individual with all that it has learned."""
        individual = self.individual.copy()
        if self.young:
            lives.childhood(survey, individual, self.young, self.childhood, self.seeds[0])
        return lives.adulthood(survey, individual, self.adulthood, self.seeds[1]), individual


def new_reinforcer(survey: Survey, fields: int, random: np.random.Generator, out: Floats) -> None:
    """Draw a reinforcer's genes. A feature that changes often is the likelier to be in it.

    The distance from the centre is rewarded only for a feature that swings about zero.
    """
    count = len(survey.lively)
    odds = np.sqrt(survey.lively)[:, None] * np.transpose([np.ones(count), survey.centres == 0.0])
    out[:] = 0.0
    if odds.any():
        gene = random.choice(2 * count, p=odds.ravel() / odds.sum())
        out[gene] = random.choice([-FEATURE_GENE, FEATURE_GENE])
    out[2 * count : 2 * count + fields] = random.choice(COMMAND_GENES, fields)
    out[2 * count + fields] = random.choice(REWARD_GENES)


def founder(survey: Survey, skills: int, fields: int, random: np.random.Generator) -> Individual:
    """Return an individual of the first generation."""
    individual = Individual.blank(skills, len(survey.lively), fields)
    for genes in individual.reinforcers:
        new_reinforcer(survey, fields, random, genes)
    return individual


def mutant(
    parent: Individual, survey: Survey, random: np.random.Generator
) -> tuple[Individual, int]:
    """Return a copy in which one skill has another reinforcer, and that skill."""
    child = parent.copy()
    (skills, fields, _), first = child.actors.shape, 2 * len(survey.lively)
    if random.random() >= REPLACING:
        skill = int(random.integers(skills))
        genes = child.reinforcers[skill]
        genes[:] = np.round(genes * random.lognormal(0.0, ADJUSTMENT, len(genes)), 2)
        return child, skill
    odds = (1.05 - parent.shares) ** 2  # The adult's least used skills are the first to go.
    skill = int(random.choice(skills, p=odds / odds.sum()))
    new_reinforcer(survey, fields, random, child.reinforcers[skill])
    if random.random() < 0.5:  # What suits one skill, such as driving forwards, may suit all.
        child.reinforcers[skill, first:] = parent.reinforcers[random.integers(skills), first:]
    child.actors[skill] = 0.0
    if skills > 1:
        child.preferences[skill] = np.delete(parent.preferences, skill, axis=0).mean(axis=0)
    return child, skill
