"""What every search for reinforcers gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.floating[Any]]


class SearchPlan(NamedTuple):
    """The size of a search, and where it starts."""

    genes: int
    population: int
    generations: int
    start: Numbers | None = None
    """A genome to search around; None starts from scratch."""


class Search(ABC):
    """Proposes genomes a generation at a time. Its only randomness is the generator it is given."""

    usual: ClassVar[dict[str, Any]]
    """The settings that go with it, where a user gives none."""
    champion: Numbers
    """The genome that it would settle on now, shape (genes,)."""

    @abstractmethod
    def __init__(self, plan: SearchPlan, random: np.random.Generator) -> None:
        """Get ready for the first generation."""

    @abstractmethod
    def ask(self) -> Numbers:
        """Return the next generation, shape (population, genes). Each row gets one life."""

    @abstractmethod
    def tell(self, fitness: Numbers) -> None:
        """Take the fitness of each row that `ask` last gave."""


Live: TypeAlias = Callable[[Sequence[int], Numbers], Numbers]
"""(a number for each life, its genome, shape (lives, genes)) → each fitness."""

FIRST_LIFE = 10**9
"""Evolution numbers its lives from here, so that lives counted from 0 are fresh ones."""


class Evolution:
    """A search in progress. Its whole state is `history`: the rest follows from the seed."""

    def __init__(self, search: type[Search], plan: SearchPlan, seed: int) -> None:
        self.history: list[list[float]] = []
        """The fitness of each life of each generation so far."""
        self._search = search(plan, np.random.default_rng(seed))

    @property
    def champion(self) -> Numbers:
        """The genome that the search would settle on now."""
        return self._search.champion

    def advance(self, live: Live) -> None:
        """Give each genome of the next generation a life of its own."""
        genes = self._search.ask()
        first = FIRST_LIFE + len(self.history) * len(genes)
        fitness = live(range(first, first + len(genes)), genes)
        self._search.tell(fitness)
        self.history.append(fitness.tolist())

    def replay(self, history: Sequence[Sequence[float]]) -> None:
        """Catch up with another evolution of the same settings, without living its lives again."""
        known = iter(history)
        for _ in history:
            self.advance(lambda _numbers, _genes: np.array(next(known), float))
