"""The populations of co-evolution, and how each breeds its next generation."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from hbrl.core.arrays import Floats, Integers
from hbrl.core.experience import NO_ACTION
from hbrl.core.task import Task
from hbrl.subsumption.evolution.options import EvolutionOptions
from hbrl.subsumption.policy import AS_RULE, WITH_EXCEPTIONS, Policy, choices_of, table_rows
from hbrl.subsumption.tables import choice_counts


def mutation_rate(scale: float, generation: int) -> float:
    """Return p = scale/log₂(generation + 1), where generations count from 1."""
    return scale / math.log2(generation + 1)


def tournaments(fitness: Floats, size: int, count: int, random: Generator) -> Integers:
    """Pick `count` members, each the fittest of `size` that are drawn at random."""
    rivals = random.integers(len(fitness), size=(count, size))
    winners: Integers = rivals[np.arange(count), fitness[rivals].argmax(axis=1)]
    return winners


def cross(mothers: Integers, fathers: Integers, chance: float, random: Generator) -> Integers:
    """Copy each mother, or by `chance` take each entry from either parent."""
    crossed = random.random((len(mothers), 1)) < chance
    return np.where(crossed & (random.random(mothers.shape) < 0.5), fathers, mothers)


def mutate_hard(tables: Integers, choices: int, chance: float, random: Generator) -> Integers:
    """Replace each table, by `chance`, with a new random one."""
    struck = random.random((len(tables), 1)) < chance
    return np.where(struck, random.integers(choices, size=tables.shape), tables)


def mutate_soft(
    tables: Integers, choices: int, chance: float | Floats, random: Generator
) -> Integers:
    """Change each entry, by `chance`, to one of its other choices."""
    struck = random.random(tables.shape) < chance
    return (tables + struck * random.integers(1, choices, size=tables.shape)) % choices


Members = Mapping[int, Integers]
"""For each evolving behavior, the member of its population that is in each team."""


class Populations:
    """The tables of some behaviors. At first every member is the table that `start` has."""

    def __init__(self, task: Task, start: Policy, behaviors: Sequence[int], size: int) -> None:
        rows = table_rows(task)
        self._rows = {each: slice(rows[each].start, rows[each].stop) for each in behaviors}
        self._counts = choice_counts(task, behaviors)
        self._given = choices_of(start.tables)
        self._lowest = np.where(start.tabled == WITH_EXCEPTIONS, AS_RULE, NO_ACTION)
        """Each behavior's first choice. To follow the rule is one more, where it has exceptions."""
        self.genes: Integers = np.tile(self._given, (size, 1))
        """(members, rows): all the populations side by side, in the rows of a policy's tables."""

    def randomize(self, random: Generator) -> None:
        """Draw every member anew."""
        for rows in self._rows.values():
            drawn = self.genes[:, rows]
            drawn[:] = random.integers(self._counts[rows], size=drawn.shape)

    def scatter(self, random: Generator) -> None:
        """Change each entry of member i of n with the chance i/2n, so that most stay near."""
        chances = np.linspace(0.0, 0.5, len(self.genes), endpoint=False)[:, np.newaxis]
        for behavior, rows in self._rows.items():
            lowest = self._lowest[behavior]
            tables, choices = self.genes[:, rows] - lowest, self._counts[rows.start] - lowest
            self.genes[:, rows] = mutate_soft(tables, choices, chances, random) + lowest

    def deal(self, count: int, random: Generator) -> Members:
        """Draw `count` teams in rounds, in each of which every member plays once."""
        size = len(self.genes)
        rounds = np.tile(np.arange(size), (-(-count // size), 1))
        return {each: random.permuted(rounds, axis=1).ravel()[:count] for each in self._rows}

    def teams(self, members: Members) -> Integers:
        """Return (teams, rows): each team's choice in each row."""
        choices = np.tile(self._given, (len(next(iter(members.values()))), 1))
        for behavior, rows in self._rows.items():
            choices[:, rows] = self.genes[members[behavior], rows]
        return choices

    def breed(
        self,
        fitness: Mapping[int, Floats],
        generation: int,
        options: EvolutionOptions,
        random: Generator,
    ) -> None:
        """Keep each population's best as its member 0, and replace the rest by children."""
        mutating = generation < options.mutating * options.generations
        hard = mutating * mutation_rate(options.hard_mutation, generation)
        soft = mutating * mutation_rate(options.soft_mutation, generation)
        for behavior, rows in self._rows.items():
            lowest = self._lowest[behavior]
            tables, choices = self.genes[:, rows] - lowest, self._counts[rows.start] - lowest
            count = 2 * (len(tables) - 1)
            parents = tournaments(fitness[behavior], options.tournament, count, random)
            children = cross(tables[parents[::2]], tables[parents[1::2]], options.crossover, random)
            children = mutate_hard(children, choices, hard, random)
            children = mutate_soft(children, choices, soft, random)
            self.genes[:, rows] = np.vstack([tables[fitness[behavior].argmax()], children]) + lowest
