"""One population of tables for each behavior, from which teams are drawn."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from hbrl.core.arrays import Floats, Integers
from hbrl.core.task import Task
from hbrl.subsumption.evolution import breeding
from hbrl.subsumption.evolution.options import EvolutionOptions
from hbrl.subsumption.policy import Policy, table_rows
from hbrl.subsumption.tables import choice_counts

Members = Mapping[int, Integers]
"""For each evolving behavior, the member of its population that is in each team."""


class Populations:
    """Random tables at first. Member 0 of a behavior that `start` has a table for is that table."""

    def __init__(
        self, task: Task, start: Policy, behaviors: Sequence[int], size: int, random: Generator
    ) -> None:
        rows = table_rows(task)
        self._rows = {each: slice(rows[each].start, rows[each].stop) for each in behaviors}
        self._counts = choice_counts(task, behaviors)
        self._given = start.tables.argmax(axis=1)
        self.genes: Integers = np.tile(self._given, (size, 1))
        """(members, rows): all the populations side by side, in the rows of a policy's tables."""
        for behavior, own in self._rows.items():
            drawn = self.genes[int(start.tabled[behavior]) :, own]
            drawn[:] = random.integers(self._counts[own], size=drawn.shape)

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
        hard = mutating * breeding.mutation_rate(options.hard_mutation, generation)
        soft = mutating * breeding.mutation_rate(options.soft_mutation, generation)
        for behavior, rows in self._rows.items():
            tables, choices = self.genes[:, rows], self._counts[rows.start]
            count = 2 * (len(tables) - 1)
            parents = breeding.tournaments(fitness[behavior], options.tournament, count, random)
            children = breeding.cross(
                tables[parents[::2]], tables[parents[1::2]], options.crossover, random
            )
            children = breeding.mutate_hard(children, choices, hard, random)
            children = breeding.mutate_soft(children, choices, soft, random)
            tables[:] = np.vstack([tables[fitness[behavior].argmax()], children])
