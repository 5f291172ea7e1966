"""The twin that both lifting tasks share. Heights are in metres, and tilts in degrees."""

import math
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from hbrl.core.arrays import Floats
from hbrl.core.limits import Limits, limited
from hbrl.core.randomness import Random, uniform
from hbrl.core.schema import Limit, NotNegative, Positive, Real
from hbrl.core.task import Constants, Robots, Seconds, Ticks
from hbrl.core.uncertainty import fittable

LOWEST, MIDDLE, HIGHEST = 0.0, 1.0, 2.0

TILT_RESOLUTION = 2.0**-30
"""Tilts are rounded to this, so that one comes back unchanged from an IMU's quaternion."""

LIFT = np.dtype(
    (np.record, [("height", "f8"), ("speed", "f8"), ("commanded", "f8"), ("tilt", "f8")]),
    align=True,
)
"""One robot's part of the state: `speed` is what its limits left of the `commanded` one."""

MOST_LATE = 64
"""The longest delay, in ticks."""

Lifts = NDArray[Any]
Range = tuple[Real, Real]


class LiftingConstants(Constants):
    """The robots, the load and the score."""

    robots: Annotated[Robots, Field(ge=2)] = 3
    ticks: Ticks = 300
    dt: Seconds = 0.005
    physics_step: Seconds = 0.005
    """The longest step that Gazebo's physics may take."""
    side: Positive = 1.0
    """L, the distance between three robots. Other teams stand on the same circle."""
    travel: Range = (0.0, 4.5)
    start: Range = (2.0, 3.0)
    """Start heights are uniform in this range..."""
    last_start: Range = (2.0, 3.0)
    """...but for the last robot's."""
    max_speed: Limit = math.inf
    max_acceleration: Limit = math.inf
    delay: NotNegative = fittable(0.0, 0.0, 1.0)
    """The seconds from a command to the reading that shows it, rounded to whole ticks."""
    height_noise: NotNegative = fittable(0.0, 0.0, 0.05)
    """The standard deviation of a height's reading."""
    tilt_noise: NotNegative = fittable(0.0, 0.0, 3.0)
    coast: bool = True
    """Whether a lift with no active behavior keeps its speed. A real one never does."""
    goal: Real = 3.0
    fast: Positive = 5.0
    """v_max: a commanded speed above this costs reward."""
    tilted: NotNegative = 5.0
    """τ0: the tilt above which behaviors and rewards call the load tilted."""
    score_band: Positive = 0.5
    score_tilt: Positive = 10.0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.delay > MOST_LATE * self.dt:
            raise ValueError(f"delay: should be at most {MOST_LATE} ticks, not {self.delay} s")
        low, high = self.travel
        if low >= high:
            raise ValueError(f"travel: should go from low to high, not {list(self.travel)}")
        for key in ("start", "last_start", "goal"):
            value = np.array(getattr(self, key))
            if not low <= value.flat[0] <= value.flat[-1] <= high:
                wanted = f"should lie in order within travel, {low} to {high}"
                raise ValueError(f"{key}: {wanted}, not {value.tolist()}")
        return self


class Observation(NamedTuple):
    """What one lift senses."""

    height: float
    speed: float
    """The last commanded speed: a measured one would flip the behaviors' thresholds."""
    tilt: float
    rank: float
    """LOWEST, MIDDLE or HIGHEST of the team; ties go by index."""


class Command(NamedTuple):
    """What one lift is told."""

    speed: float


def reset(random: Random, c: LiftingConstants) -> Lifts:
    """Put the lifts at rest at random heights."""
    lifts = np.zeros(c.robots, dtype=LIFT)
    for robot in range(c.robots):
        heights = c.last_start if robot == c.robots - 1 else c.start
        lifts[robot].height = uniform(random, heights[0], heights[1])
    set_tilt(lifts, tilt_of(lifts, c), c)
    return lifts


def observe(lifts: Lifts, robot: int, c: LiftingConstants) -> Observation:
    """Return what one lift senses."""
    own = lifts[robot]
    lowest, highest = _extremes(lifts, c)
    rank = LOWEST if robot == lowest else HIGHEST if robot == highest else MIDDLE
    return Observation(own.height, own.commanded, own.tilt, rank)


def _extremes(lifts: Lifts, c: LiftingConstants) -> tuple[int, int]:
    """Return the first of the lowest lifts, and the last of the highest."""
    lowest = highest = 0
    low = high = lifts[0].height
    for robot in range(1, c.robots):
        height = lifts[robot].height
        lowest = robot if height < low else lowest
        highest = robot if height >= high else highest
        low, high = min(low, height), max(high, height)
    return lowest, highest


def step(lifts: Lifts, commands: Floats, _random: Random, c: LiftingConstants) -> None:
    """Have each robot drive its lift, and the world move."""
    for robot in range(c.robots):
        drive(lifts, robot, commands[robot, 0], c)
    move(lifts, c)


def drive(lifts: Lifts, robot: int, wanted: float, c: LiftingConstants) -> float:
    """Do a robot's part of a tick: set, and return, the speed that its limits allow."""
    lift = lifts[robot]
    limits = Limits(c.max_speed, c.max_acceleration, c.travel[0], c.travel[1])
    speed = limited(wanted, lift.speed, lift.height, limits, c.dt)
    lift.commanded, lift.speed = wanted, speed
    return speed


def move(lifts: Lifts, c: LiftingConstants) -> None:
    """Do the world's part of a tick: z += dt·v."""
    for robot in range(c.robots):
        lifts[robot].height += c.dt * lifts[robot].speed
    set_tilt(lifts, tilt_of(lifts, c), c)


def tilt_of(lifts: Lifts, c: LiftingConstants) -> float:
    """Return τ = atan(√(6·var(z))/L), which for three lifts is atan(√(⅔·Σ(zi - zj)²)/L)."""
    total = squares = 0.0
    for robot in range(1, c.robots):
        rise = lifts[robot].height - lifts[0].height
        total += rise
        squares += rise * rise
    spread = math.sqrt(6.0 * (c.robots * squares - total * total))
    return math.degrees(arctangent(spread, c.robots * c.side))


def set_tilt(lifts: Lifts, tilt: float, c: LiftingConstants) -> None:
    """Have every lift read the load's tilt."""
    for robot in range(c.robots):
        lifts[robot].tilt = np.rint(tilt / TILT_RESOLUTION) * TILT_RESOLUTION


def keep_speed(observation: Observation, _c: LiftingConstants) -> float:
    """Go on as before."""
    return observation.speed


def score(lifts: Lifts, tick: int, c: LiftingConstants) -> float:
    """Return w·([|mean z - goal| < 0.5] + ½·[τ < 10°])/2N; w is 1, and 2 in the last third."""
    total = 0.0
    for robot in range(c.robots):
        total += lifts[robot].height
    near = abs(total - c.robots * c.goal) < c.robots * c.score_band
    level = lifts[0].tilt < c.score_tilt
    weight = 1.0 if 3 * tick <= 2 * c.ticks else 2.0
    return weight / (2 * c.ticks) * ((1.0 if near else 0.0) + (0.5 if level else 0.0))


_TAN_EIGHTH = math.sqrt(2.0) - 1.0
"""tan(π/8)."""
_SERIES = (
    -0.3333333333333325,
    0.19999999999898324,
    -0.1428571426608229,
    0.11111109635603796,
    -0.09090852527088296,
    0.07691054614825626,
    -0.06649607953399536,
    0.05736296959351681,
    -0.04483218628992735,
    0.022748939747747648,
)
"""(atan(r)/r - 1)/r² in powers of r², lowest first, interpolated at Chebyshev points."""


def arctangent(rise: float, run: float) -> float:
    """Return atan(rise/run) to one part in 10¹⁵, for rise ≥ 0 and run > 0.

    It is plain arithmetic, since the C library's takes one number at a time and not a vector.
    The angle is measured from the nearest of 0, π/4 and π/2, where its tangent r ≤ tan(π/8).
    """
    if rise <= _TAN_EIGHTH * run:
        base = 0.0
    elif run <= _TAN_EIGHTH * rise:
        base, rise, run = math.pi / 2, -run, rise
    else:
        base, rise, run = math.pi / 4, rise - run, rise + run
    r = rise / run
    a, x = _SERIES, r * r
    x2 = x * x
    x4 = x2 * x2
    # Estrin's scheme: its terms need not wait for each other, as Horner's must.
    low = (a[0] + a[1] * x) + (a[2] + a[3] * x) * x2
    high = (a[4] + a[5] * x) + (a[6] + a[7] * x) * x2 + (a[8] + a[9] * x) * x4
    return base + (r + r * x * (low + high * x4))
