"""A run, cut into the parts that nodes play. Each part takes and gives plain arrays.

An episode of N ticks has N + 1 observations, numbered by `tick` from 0. The last is answered by
the command to stand still.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from hbrl.core.arrays import Floats
from hbrl.core.control_paths import PathColumns
from hbrl.core.robot import Robot, World
from hbrl.core.tunables import Tunable
from hbrl.runs.conclusion import Conclusion
from hbrl.runs.policy_file import PolicyFile

Parts = Mapping[str, Mapping[str, Any]]
"""Each learner's part of the policy, by the learner's name, as plain data."""


class PolicyUpdate(NamedTuple):
    """One version of a learner's part of the policy, and the block of ticks that it is for."""

    version: int
    episode: int
    tick: int
    ticks: int
    start: int | None
    """The number of the start state to run the episode from. None takes a fresh one."""
    part: Mapping[str, Any]


class Transition(NamedTuple):
    """What came of one decision. Each array has one row a robot."""

    episode: int
    tick: int
    versions: tuple[int, ...]
    """The version of each learner's part that decided."""
    before: Floats
    decision: Floats
    after: Floats


class Episode(NamedTuple):
    """What the nodes have said of an episode that is over."""

    number: int
    parts: Parts
    """The parts that it began with."""
    control: Mapping[str, int]
    """How many of its decisions each controller made, by name."""
    rewards: Floats
    """(ticks, robots)."""
    performance: float


class Decider(ABC):
    """The arbiter's part."""

    @abstractmethod
    def adopt(self, learner: str, part: Mapping[str, Any]) -> None:
        """Take a learner's part of the policy in place of the one before."""

    @abstractmethod
    def decide(self, episode: int, tick: int, observations: Floats) -> Floats:
        """Return one row of `Online.decision_fields` a robot."""


class OnlineLearner(ABC):
    """A learner's part."""

    block: int
    """How many ticks it takes between one update and the next. It divides an episode."""

    @abstractmethod
    def update(self, tick: int) -> tuple[Mapping[str, Any], int | None]:
        """Return its part of the policy for the block from `tick`, and the start that it wants."""

    @abstractmethod
    def take(self, transition: Transition, rewards: Floats, others: Parts) -> None:
        """Learn from the next tick, in which the other learners' parts were `others`."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Return, at an episode's end, what `Online.policy` needs of it."""

    def pass_over(self) -> None:  # noqa: B027 - most learners keep no count
        """Note that one of the run's episodes has gone by, and taught it nothing."""


class Online(ABC):
    """What the learners, the recorder and the supervisor need of any run."""

    robots: int
    dt: float
    ticks: int
    episodes: int
    unit = "episode"
    """What users call an episode."""
    observation_fields: Sequence[str]
    command_fields: Sequence[str]
    decision_fields: Sequence[str]
    """`controller`, then the command's fields, then whatever else the learners need."""
    learners: Sequence[str]
    controllers: Sequence[str] = ()
    """What users call each value of a decision's `controller`."""
    tunables: Sequence[Tunable] = ()
    """The constants of its policies that a user may change while it runs."""

    @abstractmethod
    def learner(self, name: str) -> OnlineLearner:
        """Make one learner's part."""

    @abstractmethod
    def metrics(self, episode: Episode) -> dict[str, Any]:
        """Make an episode's row."""

    @abstractmethod
    def policy(self, states: Mapping[str, dict[str, Any]]) -> PolicyFile:
        """Return the best policy that learners in these states know."""

    def conclude(self, states: Mapping[str, dict[str, Any]]) -> Conclusion:
        """Return that policy, with the start that it must beat and the verdict so far."""
        return Conclusion(self.policy(states))

    def note_state(self, learner: str, state: dict[str, Any]) -> None:  # noqa: B027 - optional
        """Take a learner's state after each episode, to `conclude` with how the run went."""

    def story(self) -> str:
        """Return what is worth telling, at the run's end, of the rows that `metrics` has made."""
        return ""

    @abstractmethod
    def whole(self, policy: PolicyFile | None) -> Mapping[str, Any]:
        """Return a whole policy, or the run's first, as a part that the arbiter can adopt."""

    def tuned_in(self, part: Mapping[str, Any]) -> dict[str, float]:
        """Return the value of each of `tunables` in a part of the policy, if the part has them."""
        return dict(zip((each.name for each in self.tunables), part.get("tuned", ()), strict=False))

    def controller_name(self, controller: int) -> str:
        """Name a decision's `controller`."""
        return self.controllers[controller] if 0 <= controller < len(self.controllers) else "none"

    def paths_of(self, decision: Floats) -> list[str]:
        """Name each robot's path of control: its controller, and the layers within that."""
        names, taken = self._paths.names, self._paths.taken(decision).tolist()
        return [names[path] if 0 <= path < len(names) else "none" for path in taken]

    @cached_property
    def _paths(self) -> PathColumns:
        return PathColumns(self.controllers, self.decision_fields)

    def step(self, episode: int, tick: int) -> int:
        """Count a run's observations from 0, across its episodes."""
        return episode * (self.ticks + 1) + tick

    def following(self, episode: int, tick: int) -> tuple[int, int]:
        """Return the episode and the tick of the next observation."""
        return (episode, tick + 1) if tick < self.ticks else (episode + 1, 0)


class RobotOnline(Online):
    """A run in which hbrl itself senses, decides and judges at each tick.

    Attributes:
        robot: Its topics and how it senses, as the run's settings have them.
        constants: What that robot's functions get as `c`.
        scored_by_world: Whether its `world` is a twin that gives the performance from its state.
    """

    robot: Robot
    constants: Any
    scored_by_world = False

    @abstractmethod
    def decider(self) -> Decider:
        """Make the arbiter's part, with the policy that the run starts from."""

    @abstractmethod
    def judge(self) -> Callable[[Transition], Floats]:
        """Make the critic's part, which gives each robot's reward."""

    @abstractmethod
    def scorer(self) -> Callable[[Transition], float]:
        """Make what gives a tick's part of the performance, where the world does not."""

    @abstractmethod
    def world(self) -> World:
        """Start the simulation that the run's settings ask for."""

    @abstractmethod
    def start(self, number: int) -> Any:
        """Return the start of this number, for `World.reset`."""

    @abstractmethod
    def stand_in(self, dt: float | None) -> World:
        """Start a simulation of the real robots, at a start, whose steps may take other seconds."""

    def way_to(self, start: int) -> Callable[[Floats], Floats | None] | None:
        """Make what leads real robots to a start, if anything does.

        It takes their observations and returns their commands, or None once they are there.
        """
        return None

    def commands(self, decision: Floats) -> Floats:
        """Return the columns of a decision that are the commands."""
        return decision[:, 1 : 1 + len(self.command_fields)]
