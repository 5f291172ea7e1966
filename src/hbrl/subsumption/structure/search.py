"""What a way of searching structures must give, and what it is told."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hbrl.core.experience import Experience
from hbrl.core.randomness import LEARNING
from hbrl.core.schema import Schema

Structure = tuple[int, ...]
"""Behaviors, top layer first. Those that a search gives are only the layers below the pinned."""


class Problem(NamedTuple):
    """What a search is asked."""

    free: tuple[int, ...]
    """The behaviors that it may order or leave out."""
    pinned: Structure
    """The layers that lie above whatever it chooses."""
    episodes: int
    """How many episodes the run has."""
    seed: int
    initial: Structure | None = None
    """The structure that the user starts from, if any."""
    repeatable: bool = True
    """Whether the world can go back to a numbered start state."""
    world: int = 0
    """A digest of all else that decides an episode's reward, such as the task's constants."""

    def random(self, episode: int) -> np.random.Generator:
        """Open the random numbers of a search's step, so that no state need hold them."""
        return np.random.default_rng([self.seed, LEARNING, episode])

    def read(self, saved: Iterable[Any]) -> Structure:
        """Read a saved structure, raising ValueError unless it orders some free behaviors."""
        structure = tuple(map(int, saved))
        if len(set(structure) & set(self.free)) < len(structure):
            raise ValueError(f"{structure} is not an order of some of {self.free}")
        return structure


class Trial(NamedTuple):
    """One episode that a search wants run."""

    structure: Structure
    start: int | None = None
    """The number of the start state to run it from. None takes a fresh one."""


class Search(ABC):
    """A way of choosing structures to try, and of learning from how they did."""

    Options: ClassVar[type[Schema]]

    @abstractmethod
    def __init__(self, problem: Problem, options: Any) -> None: ...

    @abstractmethod
    def trial(self) -> Trial:
        """Choose the next episode."""

    @abstractmethod
    def learn(self, experience: Experience) -> None:
        """Take the episode of the last trial."""

    @abstractmethod
    def best(self) -> Structure:
        """Return the best structure that it knows. This changes nothing."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Return, as plain data, all that it needs to go on exactly after `learn`."""

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""

    @abstractmethod
    def renew(self) -> None:
        """Keep the restored knowledge, but not its scores or schedule: they are another run's."""

    def untested(self) -> list[int]:
        """Return the start's layers that it has kept only because they were never active."""
        return []
