"""What every search for reinforcers gives."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.floating[Any]]


class Plan(NamedTuple):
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
    def __init__(self, plan: Plan, random: np.random.Generator) -> None:
        """Get ready for the first generation."""

    @abstractmethod
    def ask(self) -> Numbers:
        """Return the next generation, shape (population, genes). Each row gets one life."""

    @abstractmethod
    def tell(self, fitness: Numbers) -> None:
        """Take the fitness of each row that `ask` last gave."""
