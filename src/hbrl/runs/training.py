"""What every way of learning gives, so that one piece of code runs, saves and resumes them all."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from hbrl.core.errors import InputError
from hbrl.runs.conclusion import Conclusion
from hbrl.runs.online import Online
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.settings import Settings

Metrics = dict[str, Any]
"""One row of metrics.csv."""
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""Like `map`, but perhaps on other processes: the function and its items must pickle."""


class Method(ABC):
    """One value of `learn`: its settings, and the parts that nodes play."""

    Settings: ClassVar[type[Settings]]

    @abstractmethod
    def __init__(self, settings: Any) -> None:
        """Get ready from resolved settings, raising an `InputError` if they cannot work."""

    def online(self) -> Online:
        """Return the run, cut into the parts that ROS nodes play."""
        raise InputError("learn: this way of learning needs the twin alone; use `hbrl train`")


class Training(Method):
    """A method that also works in the twin: by steps, between any two of which it can stop."""

    unit: ClassVar[str]
    """What one step is, such as "episode"."""
    steps: int

    @abstractmethod
    def advance(self, step: int, spread: Map) -> Metrics:
        """Do one step, counted from 0. The result does not depend on what `spread` is."""

    @abstractmethod
    def policy(self) -> PolicyFile:
        """Return the best policy so far. This changes nothing."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Return, ready for JSON, all that it needs to go on exactly."""

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""

    def advance_many(self, step: int, spread: Map) -> list[Metrics]:
        """Do one or more steps, and return rows that are led by their steps' numbers, from 1.

        The last row is that of the last step done.
        """
        return [{self.unit: step + 1} | self.advance(step, spread)]

    def conclude(self) -> Conclusion:
        """Return the best policy so far, with the start that it must beat. This changes nothing."""
        return Conclusion(self.policy())
