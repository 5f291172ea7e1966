"""What a task is: a twin of the world, a reward, and the behaviors to choose from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import numpy as np
from pydantic import Field

from hbrl.core.arrays import Floats
from hbrl.core.behavior import Behavior, Rule, as_behavior
from hbrl.core.compiling import compiled
from hbrl.core.errors import InputError, unknown
from hbrl.core.hardware import Hardware
from hbrl.core.randomness import Random
from hbrl.core.robot import Robot
from hbrl.core.schema import Positive, Whole
from hbrl.core.tunables import Tunable, tunables_of, tuning
from hbrl.core.uncertainty import (
    UNCERTAINTY,
    Drawing,
    RoughConstants,
    check_ranges,
    drawing,
    drawn_of,
)

Robots = Annotated[Whole, Field(ge=1, le=64)]
Ticks = Annotated[Whole, Field(ge=1, le=100_000)]
Seconds = Annotated[Positive, Field(ge=1e-6, le=60)]

F = TypeVar("F", bound=Callable[..., Any])


class Constants(RoughConstants):
    """A task's settings. Subclass it to add numbers, which every function gets as `c`."""

    robots: Robots = 1
    ticks: Ticks = 100
    """An episode's length."""
    dt: Seconds = 0.1
    """A tick's length."""


class _Behaviors:
    """A field that takes a plain function for the behavior of the same name."""

    def __get__(self, task: object, _owner: object = None) -> tuple[Behavior, ...]:
        behaviors: tuple[Behavior, ...] = vars(task)["behaviors"] if task else ()
        return behaviors

    def __set__(self, task: object, given: Sequence[Behavior | Rule]) -> None:
        vars(task)["behaviors"] = tuple(map(as_behavior, given))


def _no_score(_state: Any, _tick: int, _c: Any) -> float:
    return 0.0


@dataclass(frozen=True, kw_only=True)
class BehaviorSet:
    """Behaviors to choose from, with what they sense and command: all that arbitration needs.

    Attributes:
        name: What users call it. A task in a file is named after the file.
        constants: Its settings.
        observation: A NamedTuple class of floats: what one robot senses.
        command: A NamedTuple class of floats: what one robot is told.
        behaviors: What a structure is made of. A plain function stands for a `Behavior`.
        hand_design: The structure to beat, top layer first. By default, `behaviors` as listed.
        pinned: Behaviors that stay on top, unless a policy or a run names its own.
        idle: The rule that gives the command when no behavior is active. None stands still.
    """

    name: str = "task"
    constants: Constants = field(default_factory=Constants)
    observation: type[Any]
    command: type[Any]
    behaviors: _Behaviors = _Behaviors()
    hand_design: Sequence[str] = ()
    pinned: Sequence[str] = ()
    idle: Rule | None = None

    def __post_init__(self) -> None:
        if not self.hand_design:
            below = (each.name for each in self.behaviors if each.name not in self.pinned)
            object.__setattr__(self, "hand_design", (*self.pinned, *below))

    @cached_property
    def record(self) -> Any:
        """The constants as compiled code takes them: a record, so a change compiles nothing."""
        values = {name: np.asarray(value) for name, value in self.constants}
        if drawn := drawn_of(self.constants):
            # It comes first, or numba would take the record for a subtype of the plain one.
            values = {UNCERTAINTY: np.array([(x.low, x.high) for x in drawn], float)} | values
        fields = [(name, value.dtype, value.shape) for name, value in values.items()]
        return np.rec.array([tuple(values.values())], dtype=np.dtype(fields, align=True))[0]

    @cached_property
    def tunables(self) -> tuple[Tunable, ...]:
        """The constants that learning may change, in the order in which they are declared."""
        return tunables_of(self.constants)

    @property
    def tune(self) -> Callable[[Any, Floats], Any]:
        """`tune(c, values)` gives the constants that behaviors see, for values of `tunables`."""
        return tuning(tuple(each.name for each in self.tunables))

    @cached_property
    def blank_observation(self) -> Any:
        """An observation of zeros."""
        return self.observation(*[0.0] * len(self.observation._fields))

    @cached_property
    def zero_command(self) -> Any:
        """The command to stand still."""
        return self.command(*[0.0] * len(self.command._fields))

    @cached_property
    def memory_size(self) -> int:
        """How many numbers a robot keeps for the behaviors that have memory."""
        return sum(each.memory_size(len(self.command._fields)) for each in self.behaviors)

    def indices(self, names: Iterable[str], where: str = "structure") -> tuple[int, ...]:
        """Look up behaviors by name, refusing an unknown or a repeated one."""
        known = [behavior.name for behavior in self.behaviors]
        found: list[int] = []
        for place, name in enumerate(names):
            if name not in known:
                raise InputError(f"{where}[{place}]: {unknown('behavior', name, known)}")
            if known.index(name) in found:
                raise InputError(f"{where}[{place}]: {name!r} is listed twice")
            found.append(known.index(name))
        return tuple(found)

    def names(self, indices: Iterable[int]) -> list[str]:
        """Name the behaviors at these indices."""
        return [self.behaviors[index].name for index in indices]


@dataclass(frozen=True, kw_only=True)
class Task(BehaviorSet):
    """A team of robots with something to do: a `BehaviorSet`, a twin and a reward.

    Its functions are plain Python that numba compiles.

    Attributes:
        reset: `reset(random, c)` returns a start state, as one array of any shape and dtype.
        observe: `observe(state, robot, c)` returns that robot's observation.
        step: `step(state, commands, random, c)` moves the state on by one tick, in place.
            `commands` has one row a robot.
        reward: `reward(before, command, after, tick, c)` judges one robot's tick by its
            observations. Ticks count from 1.
        score: `score(state, tick, c)` is a tick's part of the performance, which no learner sees.
        measures: Costs, such as collisions, that a learned policy must not raise. Each is a
            function with the arguments of `reward`, and is summed in the same way.
        features: What grown skills see, in place of the observation. Each is the name of one of
            its fields, or a function `feature(o, c)` that returns a number.
        command_range: The (low, high) of each field of a command, for grown skills and other
            learners with no behaviors; or each field's `range`, if they are all whole numbers. By
            default it is ±1.
        compiles: False runs the functions as ordinary Python, and lets the state be any object.
        effort: How many times as long a tick takes as in a twin of a few equations. The default
            budget is divided by it.
        robot: How it meets ROS and Gazebo: a `Robot`, or a subclass of `Hardware` that makes one.
        folder: Where its robot's files are looked for. That is the folder of a task's file.
        end_flag: The field of the observation that is 1 once an episode has ended early, if any.
        below_layers: hbrl sets it to let grown skills act where no layer is active.
    """

    behaviors: _Behaviors = _Behaviors()  # again, or mypy would not see through the descriptor
    reset: Callable[[Random, Any], Any]
    observe: Callable[[Any, int, Any], Any]
    step: Callable[[Any, Floats, Random, Any], None]
    reward: Callable[[Any, Any, Any, int, Any], float]
    score: Callable[[Any, int, Any], float] = _no_score
    measures: Sequence[Callable[[Any, Any, Any, int, Any], float]] = ()
    features: Sequence[str | Callable[[Any, Any], float]] = ()
    command_range: Sequence[tuple[float, float]] | Sequence[range] = ()
    compiles: bool = True
    effort: float = 1.0
    robot: Robot | type[Hardware] | None = None
    folder: Path = Path()
    end_flag: str = ""
    below_layers: Callable[..., None] | None = None

    def runnable(self, function: F) -> F:
        """Compile a function that calls this task's, if they can be compiled."""
        return compiled(function) if self.compiles else function

    def configured(self, constants: Mapping[str, Any], where: str = "") -> Self:
        """Return the same task with some constants changed."""
        changed = self.constants.changed(constants, where)
        check_ranges(changed, where)
        return replace(self, constants=changed)

    @cached_property
    def drawing(self) -> Drawing:
        """Draws the uncertain constants that `reset`, `observe` and `step` see in an episode."""
        drawn = drawn_of(self.constants)
        return drawing(tuple(each.name for each in drawn), tuple(each.whole for each in drawn))

    def world_record(self, random: Random) -> Any:
        """Return `record` as the twin sees it in the episode that has this stream."""
        return self.drawing.swap(self.record, self.drawing.draw(random, self.record))

    @property
    def hardware(self) -> type[Hardware]:
        """The schema of its `hardware` settings."""
        return self.robot if isinstance(self.robot, type) else Hardware

    def wired(self, hardware: Hardware) -> Robot | None:
        """Return its robot, if it has one, as some `hardware` settings describe it."""
        return self.robot if isinstance(self.robot, Robot) else hardware.robot(self.constants)

    def ignored_constants(self) -> dict[str, str]:
        """Say of each constant that asks for something which the task leaves out, why it does."""
        return {}

    @property
    def command_limits(self) -> tuple[Floats, Floats, bool]:
        """The least and the greatest of each field of a command, and whether they are whole."""
        ranges = self.command_range or [(-1.0, 1.0)] * len(self.zero_command)
        low, high = np.array([(each[0], each[-1]) for each in ranges], dtype=float).T
        return low, high, isinstance(ranges[0], range)

    @property
    def feature_names(self) -> list[str]:
        """The names of `features`, which by default are the observation's."""
        features = self.features or self.observation._fields
        return [x if isinstance(x, str) else getattr(x, "__name__", repr(x)) for x in features]

    @property
    def measure_names(self) -> list[str]:
        """The names of `measures`, which are those of their functions."""
        return [getattr(each, "__name__", repr(each)) for each in self.measures]
