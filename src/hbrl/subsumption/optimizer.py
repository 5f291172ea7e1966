"""The contract of a learner that searches structures and tunable constants by whole episodes.

The default learner is one, and users can write their own. An optimizer works in rounds: `ask` gives
some trials, and `tell` takes their outcomes. The twin runs a round's trials side by side, and a
robot runs them one after another, in their order. An optimizer never drives a world.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from hbrl.core.arrays import Floats
from hbrl.core.schema import Schema
from hbrl.core.task import Task
from hbrl.subsumption.trials import Outcomes, Trials


class Design(NamedTuple):
    """A structure, and the numbers that its behaviors see."""

    structure: tuple[int, ...]
    """Indices into the task's `behaviors`, top layer first, the pinned ones included."""
    tuned: Floats
    """The value of each of the task's `tunables`."""


class SearchSpace(NamedTuple):
    """What an optimizer is asked."""

    task: Task
    start: Design
    """The user's design. From scratch, its structure holds only the pinned layers."""
    pinned: tuple[int, ...]
    """The layers with which every structure must begin."""
    reorder: bool
    """False if every trial must have the start's structure."""
    tune: bool
    """False if every trial must have the start's numbers."""
    episodes: int
    """How many trials it may ask for in all. A round that goes past this is cut, and never told."""
    seed: int
    """All of its random numbers should follow from this."""
    repeatable: bool = True
    """False if the world ignores the trials' `starts`, as a robot that cannot be reset does."""


class Optimizer(ABC):
    """A way of choosing designs to try, and of learning from how they did."""

    Options: ClassVar[type[Schema]] = Schema
    """Its settings, which users give in the section `options`."""

    def __init__(self, space: SearchSpace, options: Any) -> None:
        self.space, self.options = space, options

    @abstractmethod
    def ask(self) -> Trials:
        """Return the next round: at least one trial. From one `state` it is always the same."""

    @abstractmethod
    def tell(self, trials: Trials, outcomes: Outcomes) -> None:
        """Take the last round's trials, and what came of them."""

    @abstractmethod
    def best(self) -> Design:
        """Return the best design that it knows. This changes nothing."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Return, as data for JSON, all that it needs to go on exactly after `tell`."""

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""

    def untested(self) -> Sequence[int]:
        """Return the behaviors that never had a say, and so keep their rank without evidence."""
        return ()
