"""The twin of lifts that answer late and read with noise. It runs only where constants ask for it.

Behaviors, limits, reward and score all see the noisy readings, as they do on real lifts.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.compiling import compiled
from hbrl.core.randomness import Random, mix, normal
from hbrl.core.robot import Readings, World
from hbrl.core.uncertainty import drawn_of
from hbrl.robots.lifts import twin
from hbrl.robots.lifts.gazebo import LiftingWorld
from hbrl.robots.lifts.sensing import fill_in, orientation_of, read_tilt
from hbrl.robots.lifts.twin import LIFT, MOST_LATE, LiftingConstants, Lifts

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
    settle(lifts, c)


def settle(lifts: Lifts, c: LiftingConstants) -> None:
    """Tilt the load as the lifts now stand, and read all with noise."""
    twin.set_tilt(lifts, twin.tilt_of(lifts, c), c)
    blur(lifts, c)


def delayed(lifts: Lifts, robot: int, speed: float, c: LiftingConstants) -> float:
    """Send a speed on its way, and return the one that arrives."""
    lift = lifts[robot]
    for place in range(round(c.delay / c.dt)):
        speed, lift.queue[place] = lift.queue[place], speed
    return speed


def lag(lifts: Lifts, robot: int, speed: float, c: LiftingConstants) -> float:
    """Return the `delayed` speed, up to the ends of the travel."""
    lift, speed = lifts[robot], delayed(lifts, robot, speed, c)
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
    """Whether a lifting task's constants ask for delay or noise, in any episode."""
    most = dict(c) | {each.name: each.high for each in drawn_of(c)}
    return any(most[name] for name in ("delay", "height_noise", "tilt_noise"))


def exact_reset(reset: Reset) -> Reset:
    """Undo `late_reset`, if a function came of it."""
    return _EXACT.get(reset, reset)


class ImperfectWorld(World):
    """Gazebo behind the same delay and noise as the twin's, draw for draw."""

    def __init__(self, world: LiftingWorld, c: Any) -> None:
        self._world, self._c, self.dt = world, c, world.dt
        self._lag, self._blur = compiled(lag), compiled(blur)
        self._read_tilt, self._orientation = compiled(read_tilt), compiled(orientation_of)

    def reset(self, start: tuple[Lifts, Random]) -> None:
        """Go to a start that the task has drawn, and read with its noise."""
        self._lifts, self._speeds = start[0].copy(), [0.0] * len(start[0])
        self._world.put(self._lifts["actual"].tolist())

    def step(self, commands: Sequence[Sequence[float]]) -> None:
        """Send the speeds on their way, and let one tick pass."""
        lifts, c, self._speeds = self._lifts, self._c, [speed for (speed,) in commands]
        arrived = [self._lag(lifts, robot, speed, c) for robot, speed in enumerate(self._speeds)]
        lifts["height"], _, orientation = self._world.drive(arrived)
        self._read_tilt(lifts, orientation, c)
        self._blur(lifts, c)

    def read(self, readings: Readings) -> None:
        """Report the noisy heights and tilt, and the speeds that were last sent."""
        heights = self._lifts["height"].tolist()
        fill_in(readings, heights, self._speeds, self._orientation(self._lifts))

    def close(self) -> None:
        """Free the world."""
        self._world.close()
