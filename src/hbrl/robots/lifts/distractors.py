"""`lifting-20` and `lifting-incremental-20`: the five behaviors, among 15 random ones.

Each distractor is drawn from the constant `distractors` as it runs, so a new draw compiles nothing.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from hbrl.core.behavior import Behavior
from hbrl.core.randomness import mix
from hbrl.core.schema import Schema, Whole
from hbrl.core.task import Task
from hbrl.robots.lifts import direct, incremental
from hbrl.robots.lifts.twin import Observation

COUNT = 15
STEEPEST = 45.0
"""The largest tilt, in degrees, that a distractor's threshold may be."""


class Draw(Schema):
    """The seed of the distractors.

    As a last base it gives the first field. Were that last, numba would take the constants for a
    subtype of the plain task's, and warn.
    """

    distractors: Annotated[Whole, Field(ge=0, lt=2**62)] = 0


class DirectConstants(direct.Constants, Draw):
    """The constants of `lifting`, and the seed of the distractors."""


class IncrementalConstants(incremental.Constants, Draw):
    """The constants of `lifting-incremental`, and the seed of the distractors."""


def _digit(key: int, place: int) -> float:
    """Read ten bits of a key as a number in [0, 1), which costs less than a new key."""
    return ((key >> (10 * place)) & 1023) / 1024


def _excited(key: int, o: Observation, c: Any) -> bool:
    """Say if the height, speed or tilt is past a threshold; half of all keys also ask one rank."""
    sense, rank = int(3 * _digit(key, 0)), int(6 * _digit(key, 1))
    share = _digit(key, 2)
    if sense == 0:
        above = o.height > c.travel[0] + share * (c.travel[1] - c.travel[0])
    elif sense == 1:
        above = o.speed > share * c.fast
    else:
        above = o.tilt > share * STEEPEST
    return bool(above == (_digit(key, 3) < 0.5) and (rank > 2 or o.rank == rank))


def _distractor(number: int, command: Callable[[float, Observation, Any], float]) -> Behavior:
    def rule(o: Observation, c: Any) -> float | None:
        """When a random condition holds, a random command."""
        key = mix(c.distractors, number)
        return command(2.0 * _digit(key, 4) - 1.0, o, c) if _excited(key, o, c) else None

    return Behavior(f"distractor_{number}", rule)


def _distracted(task: Task, constants: Any, command: Callable[..., float]) -> Task:
    """Add distractors whose `command(amount, o, c)`, for an amount in ±1, is like its own."""
    extra = [_distractor(number, command) for number in range(1, COUNT + 1)]
    behaviors = (*task.behaviors, *extra)
    return replace(task, name=f"{task.name}-20", constants=constants, behaviors=behaviors)


DIRECT = _distracted(direct.TASK, DirectConstants(), lambda amount, _o, c: amount * c.push)
INCREMENTAL = _distracted(
    incremental.TASK, IncrementalConstants(), lambda amount, o, c: o.speed + amount * c.increment
)
