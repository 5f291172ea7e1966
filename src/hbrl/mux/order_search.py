"""What a search for the order of a mux's inputs is told, and what it must give."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from hbrl.core.arrays import Floats, Integers

Order = tuple[int, ...]
"""The number of every input, top first."""


class Window(NamedTuple):
    """What happened under one order. Each array has a row for each tick."""

    active: Integers
    """(ticks + 1, inputs): 1 for the active inputs. The last row is from the window's end."""
    controllers: Integers
    rivals: Integers
    """(ticks, inputs): 1 for the active inputs that may trade places with the controller."""
    rewards: Floats


class OrderSearch(ABC):
    """A way of choosing the orders to try. It moves inputs only within their bands."""

    @abstractmethod
    def trial(self) -> Order:
        """Choose the order of the next window."""

    @abstractmethod
    def learn(self, window: Window) -> None:
        """Take the window of the last trial."""

    @abstractmethod
    def best(self) -> Order:
        """Return the given order, changed as far as the windows have shown a reason to."""
