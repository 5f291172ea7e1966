"""The genetic operators. A population is (members, states): each member's choice in each state."""

import math

import numpy as np
from numpy.random import Generator

from hbrl.core.arrays import Floats, Integers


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
