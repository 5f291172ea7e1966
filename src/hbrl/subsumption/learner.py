"""What a learner is. The twin's trainer and the learners' nodes drive it in the same way."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from hbrl.core.experience import Experience
from hbrl.subsumption.episode import AfterTick
from hbrl.subsumption.policy import Policy


class Plan(NamedTuple):
    """What to run next."""

    policy: Policy
    start: int | None = None
    """The number of the start state to run it from. None takes a fresh one."""


class Learner(ABC):
    """Takes experience, and gives back the next policy. It never drives a world.

    Each episode goes `plan`, then `after_tick` for every tick, then `learn`. A learner with no
    `after_tick` takes its experience in blocks of one episode.
    """

    name: ClassVar[str]
    """What it learns: the key of its state in a policy file, and the name of its topic."""
    owns: ClassVar[tuple[str, ...]]
    """The fields of `Policy` that it sets."""

    after_tick: AfterTick | None = None
    """A plain function, which the twin compiles into its loop and a node calls once a tick."""
    memory: Any = None
    """The first argument of `after_tick`."""

    @abstractmethod
    def plan(self, plan: Plan) -> Plan:
        """Fill in its own part of the next episode's plan, exploration included."""

    @abstractmethod
    def learn(self, experience: Experience, policy: Policy) -> None:
        """Take the episode that `policy` has just run. The arrays are reused afterwards."""

    @abstractmethod
    def best(self, policy: Policy) -> Policy:
        """Fill in its own part of the best policy that it knows. This changes nothing."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Return, as plain data, all that it needs to go on exactly from an episode's end."""

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`, raising ValueError, KeyError or TypeError if it does not fit."""
