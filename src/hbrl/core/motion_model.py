"""What `hbrl fit` needs of a twin: to set it from what was sensed, and to run it on from there."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from hbrl.core.arrays import Floats
from hbrl.core.randomness import Random


@dataclass(frozen=True, kw_only=True)
class MotionModel:
    """The part of a twin that follows the controller's commands, which limits have already shaped.

    A robot needs one of its own only if its twin holds more than a bag can set, such as a map.

    Attributes:
        fields: The fields of the observation that it predicts.
        decisive: Those of them that the fit goes by. The others are only reported.
        angles: Those that wrap around at ±π.
        steps: Into how many steps a tick may be cut, by a smaller `c.dt`. A robot moves in
            continuous time, and a fit in whole ticks would bend its constants to make up for them.
        topics: The readings that `sense` needs, beside the joints.
        sense: `sense(readings, c)` returns one robot's `fields`.
        start: `start(random, c)` returns a state at rest.
        restore: `restore(state, sensed, c)` returns the state, set to the team's rows of `fields`.
            What sensors cannot tell, such as the commands that are on their way, stays.
        step: As a task's, but its commands are those that the controller was sent.
        observe: `observe(rows, state, c)` writes each robot's `fields`.
    """

    fields: Sequence[str]
    decisive: Collection[str]
    angles: Collection[str] = ()
    steps: int = 1
    topics: Sequence[str]
    sense: Callable[[Any, Any], Any]
    start: Callable[[Random, Any], Any]
    restore: Callable[[Any, Any, Any], Any]
    step: Callable[[Any, Floats, Random, Any], None]
    observe: Callable[[Floats, Any, Any], None]
