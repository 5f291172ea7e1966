"""`lifting`: behaviors set a lift's speed outright, and each can also be learned as a table."""

import math

from hbrl.core.behavior import Behavior, Table
from hbrl.core.schema import NotNegative, Positive, Real
from hbrl.core.tunables import tunable
from hbrl.robots import lifts


class Constants(lifts.Constants):
    """The behaviors' numbers, and the reward's. The ranges also hold those of slow, real lifts."""

    fast: Positive = tunable(5.0, 0.1, 6.0)
    tilted: NotNegative = tunable(5.0, 0.5, 45.0)
    push: Positive = tunable(1.0, 0.1, 6.0)
    """The speed at which behaviors raise or lower a lift."""
    brake: Positive = tunable(0.5, 0.02, 2.0)
    margin: NotNegative = tunable(0.2, 0.0, 0.4)
    """How near the goal counts as there."""
    still: NotNegative = 0.2
    """The speed below which a lift counts as at rest."""
    tilt_weight: Real = 0.5
    rest_weight: Real = 0.1
    rise_weight: Real = 5.0
    speed_weight: Real = 0.1


def push_more(_o: lifts.Observation, c: Constants) -> float:
    """Always, v = push."""
    return c.push


def dont_go_fast(o: lifts.Observation, c: Constants) -> float | None:
    """When v > fast, v = v - brake."""
    return _slower(o, c) if o.speed > c.fast else None


def stop(o: lifts.Observation, c: Constants) -> float | None:
    """When z ≥ goal - margin, v = 0."""
    return 0.0 if _arrived(o, c) else None


def hurry_up(o: lifts.Observation, c: Constants) -> float | None:
    """When tilted and lowest, v = push."""
    return c.push if o.tilt > c.tilted and o.rank == lifts.LOWEST else None


def slow_down(o: lifts.Observation, c: Constants) -> float | None:
    """When tilted and highest, v = -push."""
    return -c.push if o.tilt > c.tilted and o.rank == lifts.HIGHEST else None


def reward(
    before: lifts.Observation,
    _command: lifts.Command,
    after: lifts.Observation,
    _tick: int,
    c: Constants,
) -> float:
    """Reward levelling, resting at the goal and rising to it, and charge for speed.

    -0.5·Δτ·[τ > τ0] + 0.1·[|z - goal| < 0.2 and at rest] + 5·Δz·[z < goal] - 0.1·[v > v_max]
    """
    rise = after.height - before.height
    resting = (abs(after.height - c.goal) < c.margin) & (abs(rise) < c.still * c.dt)
    return (
        (c.tilt_weight * (before.tilt - after.tilt) if after.tilt > c.tilted else 0.0)
        + (c.rest_weight if resting else 0.0)
        + (c.rise_weight * rise if after.height < c.goal else 0.0)
        - (c.speed_weight if after.speed > c.fast else 0.0)
    )


def _slower(o: lifts.Observation, c: Constants) -> float:
    return max(0.0, o.speed - c.brake)


def _arrived(o: lifts.Observation, c: Constants) -> int:
    return int(o.height >= c.goal - c.margin)


def _speed_bin(o: lifts.Observation, _c: Constants) -> int:
    return math.ceil(min(max(o.speed, 0.0), 5.0))


def _posture(o: lifts.Observation, c: Constants) -> int:
    return 2 * int(o.rank) + int(o.tilt > c.tilted)


_SPEEDS = ("v ≤ 0", "0 < v ≤ 1", "1 < v ≤ 2", "2 < v ≤ 3", "3 < v ≤ 4", "v > 4")
_PLACES = ("z < goal - margin", "z ≥ goal - margin")
_POSTURES = tuple(
    f"{tilt} and {rank}" for rank in ("lowest", "middle", "highest") for tilt in ("level", "tilted")
)

TASK = lifts.task(
    name="lifting",
    constants=Constants(),
    reward=reward,
    behaviors=(
        Behavior(
            "push_more", push_more, Table(lambda o, c: 0, ["always"], {"v = push": push_more})
        ),
        Behavior(
            "dont_go_fast", dont_go_fast, Table(_speed_bin, _SPEEDS, {"v = v - brake": _slower})
        ),
        Behavior("stop", stop, Table(_arrived, _PLACES, {"v = 0": lambda o, c: 0.0})),
        Behavior("hurry_up", hurry_up, Table(_posture, _POSTURES, {"v = push": push_more})),
        Behavior(
            "slow_down", slow_down, Table(_posture, _POSTURES, {"v = -push": lambda o, c: -c.push})
        ),
    ),
    hand_design=("stop", "slow_down", "hurry_up", "dont_go_fast", "push_more"),
)
