"""The base alone, with no map and no lidar, which is what `hbrl fit` holds against odometry."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats, named, store
from hbrl.core.motion_model import MotionModel
from hbrl.core.randomness import Random
from hbrl.robots.mobile.constants import MOST_DELAYED
from hbrl.robots.mobile.sensing import Motion
from hbrl.robots.mobile.twin import moved, reached_speeds

STEPS = 8
_RING = STEPS * MOST_DELAYED
_MOTION = Motion(0.0, 0.0, 0.0, 0.0, 0.0)
_BASE = np.dtype(
    [("motion", float, len(_MOTION)), ("commands", float, (_RING, 2)), ("tick", np.int64)]
)


def base_motion(odom: str, sense: Callable[[Any, Any], Motion]) -> MotionModel:
    """Make the model of a base whose odometry is on this topic.

    The fit goes by the speeds, since a pose also holds the odometry's drift.
    """
    return MotionModel(
        fields=Motion._fields,
        decisive=("speed", "turn"),
        angles=("heading",),
        steps=STEPS,
        topics=[odom],
        sense=sense,
        start=_start,
        restore=_restore,
        step=_step,
        observe=_observe,
    )


def _start(_random: Random, _c: Any) -> Any:
    return np.zeros(1, _BASE)


def _restore(state: Any, sensed: Floats, _c: Any) -> Any:
    """Take the speeds only at first: to start from noisy ones would make the lag look short."""
    for field in range(3 if state[0]["tick"] else len(_MOTION)):
        state[0]["motion"][field] = sensed[0, field]
    return state


def _step(state: Any, commands: Floats, _random: Random, c: Any) -> None:
    s = state[0]
    tick, was = s["tick"], named(_MOTION, s["motion"])
    store(s["commands"][tick % _RING], (commands[0, 0], commands[0, 1]))
    speed, turn = reached_speeds(s["commands"], tick, was, c)
    store(s["motion"], moved(was, speed, turn, speed * c.dt, turn * c.dt))
    s["tick"] = tick + 1


def _observe(rows: Floats, state: Any, _c: Any) -> None:
    store(rows[0], named(_MOTION, state[0]["motion"]))
