"""The meme pool: good structures that lives have learned, for later lives to start from."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from hbrl.core.arrays import Floats

Meme = tuple[int, ...]
"""The layers below the pinned ones, top first."""

RATE = 0.3
"""How far a known meme's fitness moves toward that of a life."""
AT_RANDOM = 0.1
"""The share of draws that ignore fitness."""


class MemePool:
    """At most `size` memes, each with a fitness."""

    def __init__(self, size: int) -> None:
        self._size = size
        self.fitness: dict[Meme, float] = {}

    def report(self, meme: Meme, fitness: float) -> None:
        """Take a life's last structure.

        A known one gets f ← 0.7·f + 0.3·fitness. A new one replaces the worst, if it is better.
        """
        if meme in self.fitness:
            self.fitness[meme] += RATE * (fitness - self.fitness[meme])
            return
        self.fitness[meme] = fitness
        if len(self.fitness) > self._size:
            del self.fitness[min(reversed(self.fitness), key=self.fitness.__getitem__)]

    def chances(self) -> Floats:
        """Return P = 0.9·(f - min f)/Σ(f - min f) + 0.1/n, or 1/n if all are equally fit."""
        fitness = np.array(list(self.fitness.values()))
        lead = fitness - fitness.min()
        wheel = lead if lead.any() else np.ones(len(lead))
        chances: Floats = (1.0 - AT_RANDOM) * wheel / wheel.sum() + AT_RANDOM / len(wheel)
        return chances

    def draw(self, count: int, random: Generator) -> Sequence[Meme | None]:
        """Draw a meme for each of `count` lives: None while the pool is empty."""
        memes = list(self.fitness)
        if not memes:
            return [None] * count
        return [memes[i] for i in random.choice(len(memes), count, p=self.chances())]


def first_values(meme: Meme | None, free: Sequence[int], optimism: float) -> Floats:
    """Return a life's first V[layer, behavior].

    With no meme every entry is optimistic, so the life tries them all. With one, only the meme's
    are and the rest are 0, so the life keeps each of its layers for as long as that pays.
    """
    if meme is None:
        return np.full((len(free), len(free)), optimism)
    values = np.zeros((len(free), len(free)))
    for layer, behavior in enumerate(meme):
        values[layer, free.index(behavior)] = optimism
    return values
