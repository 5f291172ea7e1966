"""The twin of lifts that answer late and read with noise. It runs only where constants ask for it.

Behaviors, limits, reward and score all see the noisy readings, as they do on real lifts.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.behavior import Behavior
from hbrl.core.dependencies import constants_read
from hbrl.core.randomness import Random, mix, normal
from hbrl.core.task import Task
from hbrl.tasks.lifting import twin
from hbrl.tasks.lifting.twin import LIFT, MOST_LATE, LiftingConstants, Lifts

_OWN = [("actual", "f8"), ("queue", "f8", (MOST_LATE,)), ("random", "i8", (2,))]
LATE_LIFT = np.dtype((np.record, [*LIFT.descr, *_OWN]), align=True)
"""A lift with its noiseless height, the speeds that are on their way, and its stream of noise."""

Reset = Callable[[Random, Any], Lifts]
_EXACT: dict[Reset, Reset] = {}
"""The function that each result of `late_reset` was made from."""


@cache
def late_reset(draw: Reset) -> Reset:
    """Make the function that draws the start that the exact twin would, and reads it."""

    def reset(random: Random, c: LiftingConstants) -> Lifts:
        exact, lifts = draw(random, c), np.zeros(c.robots, dtype=LATE_LIFT)
        for robot in range(c.robots):
            lift, start = lifts[robot], exact[robot]
            lift.height, lift.tilt = start.height, start.tilt
            lift.speed, lift.commanded = start.speed, start.commanded
            lift.random[0] = mix(random[0], robot)
        blur(lifts, c)
        return lifts

    _EXACT[reset] = draw
    return reset


def step(lifts: Lifts, commands: Floats, _random: Random, c: LiftingConstants) -> None:
    """Have each robot drive its lift, which moves at the speed that it was told `delay` ago."""
    for robot in range(c.robots):
        speed = lag(lifts, robot, twin.drive(lifts, robot, commands[robot, 0], c), c)
        lifts[robot].height = lifts[robot].actual + c.dt * speed
    twin.set_tilt(lifts, twin.tilt_of(lifts, c), c)
    blur(lifts, c)


def lag(lifts: Lifts, robot: int, speed: float, c: LiftingConstants) -> float:
    """Send a speed on its way, and return the one that arrives, up to the ends of the travel."""
    lift = lifts[robot]
    for place in range(round(c.delay / c.dt)):
        speed, lift.queue[place] = lift.queue[place], speed
    down, up = (c.travel[0] - lift.actual) / c.dt, (c.travel[1] - lift.actual) / c.dt
    arrived: float = min(max(speed, down), up)
    return arrived


def blur(lifts: Lifts, c: LiftingConstants) -> None:
    """Add Gaussian noise to heights and a tilt that have none."""
    twin.set_tilt(lifts, abs(lifts[0].tilt + c.tilt_noise * normal(lifts[0].random)), c)
    for robot in range(c.robots):
        lift = lifts[robot]
        lift.actual = lift.height
        lift.height += c.height_noise * normal(lift.random)


def is_imperfect(c: Any) -> bool:
    """Whether a lifting task's constants ask for delay or noise."""
    return bool(c.delay or c.height_noise or c.tilt_noise)


def ignored_constants(task: Task) -> dict[str, str]:
    """Say of each constant that asks for what a user's own functions leave out, why it is idle.

    Only the lifts' own `step` and `idle` can be given delay, noise, limits or a stop.
    """
    c, found = task.constants, {}
    if not isinstance(c, LiftingConstants):
        return {}
    parts: list[Any] = [task.reset, task.observe, task.step, task.idle]
    read = {name for part in parts for name in constants_read(Behavior("", part), c)}
    for key in ("delay", "height_noise", "tilt_noise", "max_speed", "max_acceleration", "coast"):
        off, part = LiftingConstants.model_fields[key].default, "idle" if key == "coast" else "step"
        if getattr(c, key) != off and key not in read and getattr(task, part) is not None:
            typed = str(off).lower().replace("inf", ".inf")
            found[key] = (
                f"has no effect, since the task's own `{part}` never reads it; apply c.{key} there,"
                f" or set it to {typed}"
            )
    return found


class LiftingTask(Task):
    """Picks its twin by its constants, so that the exact one pays nothing for the other."""

    def configured(self, constants: Mapping[str, Any], where: str = "") -> Self:
        """Return the same task with some constants changed. A user's own parts stay."""
        task: Any = super().configured(constants, where)
        if task.step in (twin.step, step):
            draw, late = _EXACT.get(task.reset, task.reset), is_imperfect(task.constants)
            chosen = (late_reset(draw), step) if late else (draw, twin.step)
            task = replace(task, reset=chosen[0], step=chosen[1])
        before: Any = self.constants
        if task.idle is twin.keep_speed or (task.idle is None and not before.coast):
            task = replace(task, idle=twin.keep_speed if task.constants.coast else None)
        configured: Self = task
        return configured
