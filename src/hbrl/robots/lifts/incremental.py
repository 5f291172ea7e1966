"""`lifting-incremental`: behaviors change a lift's speed by steps, from a steeper start."""

import math

from hbrl.core.schema import NotNegative, Positive, Real
from hbrl.core.task import Seconds, Ticks
from hbrl.core.tunables import tunable
from hbrl.robots import lifts


class Constants(lifts.Constants):
    """The behaviors' numbers, and the reward's."""

    ticks: Ticks = 150
    physics_step: Seconds = 0.001
    start: lifts.Range = (1.0, 2.0)
    fast: Positive = tunable(5.0, 0.1, 6.0)
    tilted: NotNegative = tunable(5.0, 0.5, 45.0)
    increment: Positive = tunable(1.0, 0.02, 5.0)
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


def push_more(o: lifts.Observation, c: Constants) -> float:
    """Always, v = v + increment."""
    return o.speed + c.increment


def dont_go_fast(o: lifts.Observation, c: Constants) -> float | None:
    """When v > fast, v = fast."""
    return c.fast if o.speed > c.fast else None


def stop(o: lifts.Observation, c: Constants) -> float | None:
    """When z > goal, v = 0."""
    return 0.0 if o.height > c.goal else None


def hurry_up(o: lifts.Observation, c: Constants) -> float | None:
    """When tilted and lowest, v = v + increment, up to fast."""
    return (
        min(o.speed + c.increment, c.fast) if o.tilt > c.tilted and o.rank == lifts.LOWEST else None
    )


def slow_down(o: lifts.Observation, c: Constants) -> float | None:
    """When tilted, v = v - increment if highest and v - increment/2 if middle, down to 0."""
    if o.tilt <= c.tilted or o.rank == lifts.LOWEST:
        return None
    return max(o.speed - (c.increment if o.rank == lifts.HIGHEST else c.increment / 2), 0.0)


def reward(
    before: lifts.Observation,
    _command: lifts.Command,
    after: lifts.Observation,
    tick: int,
    c: Constants,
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


TASK = lifts.task(
    name="lifting-incremental",
    constants=Constants(),
    reward=reward,
    behaviors=(push_more, dont_go_fast, stop, hurry_up, slow_down),
    hand_design=("stop", "slow_down", "hurry_up", "dont_go_fast", "push_more"),
)
