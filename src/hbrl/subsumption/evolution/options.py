"""The settings of co-evolution, with its ways to share fitness. The defaults are the thesis's."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from hbrl.core.arrays import Floats, Integers
from hbrl.core.errors import unknown
from hbrl.core.schema import Schema, Share, Whole
from hbrl.subsumption.evolution.life import Results

Sharing = Callable[[Results, int], Floats]
"""`share(results, behavior)` gives that behavior's share of each life."""


def uniform(results: Results, _behavior: int) -> Floats:
    """Give every member the whole team's reward."""
    return results.reward


def value_based(results: Results, behavior: int) -> Floats:
    """Give each member the reward that came while it controlled."""
    return results.earned[:, behavior]


SHARINGS: dict[str, Sharing] = {"uniform": uniform, "value_based": value_based}


def fitness(members: Integers, shares: Floats) -> Floats:
    """Return each member's mean share, given which member took part in each life."""
    means: Floats = np.bincount(members, shares) / np.bincount(members)
    return means


Count = Annotated[Whole, Field(ge=1, le=100_000)]


class EvolutionOptions(Schema):
    """Sizes, sharing and operators. Generations count from 1."""

    generations: Count = 50
    population: Annotated[Count, Field(ge=2)] = 20
    """How many tables each behavior has."""
    evaluations: Count = 200
    """Lives in a generation."""
    scored: Count = 5
    """How many of a life's last episodes make its fitness. A fixed structure runs only these."""
    sharing: str = "uniform"
    structure: Literal["learned", "fixed"] = "learned"
    keep_tables: bool = True
    """Whether a life keeps a table that loses reward. Once dropped, it has no fitness to gain."""
    memes: Annotated[Whole, Field(ge=0, le=1000)] = 5
    """The size of the meme pool, where structures are learned."""
    tournament: Annotated[Count, Field(le=1000)] = 3
    crossover: Share = 0.5
    hard_mutation: Share = 0.01
    """A table is drawn anew with this chance, over log₂(generation + 1)."""
    soft_mutation: Share = 0.02
    """An entry changes with this chance, over log₂(generation + 1)."""
    mutating: Share = 0.8
    """The share of the generations after which mutation stops."""
    trials: Count = 40
    """Fresh episodes on which each generation's best teams meet the best so far."""

    @field_validator("sharing")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in SHARINGS:
            raise ValueError(unknown("sharing", name, SHARINGS))
        return name

    @model_validator(mode="after")
    def _all_get_a_life(self) -> Self:
        if self.evaluations < self.population:
            raise ValueError(
                f"evaluations: should be at least the population, {self.population}, so that every"
                f" member gets a life, not {self.evaluations}"
            )
        return self

    def without_effect(self) -> dict[str, str]:
        """Name the options of learned structures, where the structure is fixed."""
        idle = ("memes", "keep_tables") if self.structure == "fixed" else ()
        return dict.fromkeys(idle, "structure")
