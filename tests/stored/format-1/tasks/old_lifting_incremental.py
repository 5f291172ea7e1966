"""`lifting-incremental`: behaviors change a lift's speed by steps, from a steeper start."""

import math
from dataclasses import replace

from hbrl.core.behavior import Behavior
from hbrl.core.schema import NotNegative, Positive, Real
from hbrl.core.task import Seconds, Ticks
from hbrl.tasks.lifting import direct, twin
from hbrl.tasks.lifting.twin import HIGHEST, LOWEST, Command, Observation


class Constants(twin.LiftingConstants):
    """The behaviors' numbers, and the reward's."""

    ticks: Ticks = 150
    physics_step: Seconds = 0.001
    start: twin.Range = (1.0, 2.0)
    increment: Positive = 1.0
    """Δv."""
    levelling: NotNegative = 100.0
    """The rate, in degrees a second, at which the tilt must fall to be rewarded."""
    band: NotNegative = 0.5
    margin: NotNegative = 0.2
    miss: Real = 0.1
    """What each of the first three terms charges when its condition fails."""
    levelling_weight: Real = 1.0
    level_weight: Real = 1.0
    goal_weight: Real = 1.0
    overshoot_weight: Real = 1.0
    speed_weight: Real = 0.1


def push_more(o: Observation, c: Constants) -> float:
    """Always, v = v + increment."""
    return o.speed + c.increment


def dont_go_fast(o: Observation, c: Constants) -> float | None:
    """When v > fast, v = fast."""
    return c.fast if o.speed > c.fast else None


def stop(o: Observation, c: Constants) -> float | None:
    """When z > goal, v = 0."""
    return 0.0 if o.height > c.goal else None


def hurry_up(o: Observation, c: Constants) -> float | None:
    """When tilted and lowest, v = v + increment, up to fast."""
    return min(o.speed + c.increment, c.fast) if o.tilt > c.tilted and o.rank == LOWEST else None


def slow_down(o: Observation, c: Constants) -> float | None:
    """When tilted, v = v - increment if highest and v - increment/2 if middle, down to 0."""
    if o.tilt <= c.tilted or o.rank == LOWEST:
        return None
    return max(o.speed - (c.increment if o.rank == HIGHEST else c.increment / 2), 0.0)


def reward(
    before: Observation, _command: Command, after: Observation, tick: int, c: Constants
) -> float:
    """Reward levelling, being level early and being at the goal; charge for overshoot and speed.

    (1 if Δτ < -0.5 else -0.1) + (1/√k if τ < τ0 else -0.1·√k) + (1 if |z - goal| < 0.5 else -0.1)
    - [z > goal + 0.2] - 0.1·[v > v_max]
    """
    root = math.sqrt(tick)
    return (
        c.levelling_weight * (1.0 if after.tilt - before.tilt < -c.levelling * c.dt else -c.miss)
        + c.level_weight * (1.0 / root if after.tilt < c.tilted else -c.miss * root)
        + c.goal_weight * (1.0 if abs(after.height - c.goal) < c.band else -c.miss)
        - (c.overshoot_weight if after.height > c.goal + c.margin else 0.0)
        - (c.speed_weight if after.speed > c.fast else 0.0)
    )


TASK = replace(
    direct.TASK,
    constants=Constants(),
    reward=reward,
    behaviors=tuple(
        Behavior(rule.__name__, rule)
        for rule in (push_more, dont_go_fast, stop, hurry_up, slow_down)
    ),
)
