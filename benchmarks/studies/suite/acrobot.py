"""Gymnasium's Acrobot: swing a tip above the bar, with a motor only at the elbow."""

import hbrl

BACK, REST, FORTH = 0, 1, 2


class Constants(hbrl.Constants):
    swinging: float = hbrl.tunable(0.5, 0.0, 3.0)
    lead: float = hbrl.tunable(0.0, -2.0, 2.0)
    bending: float = hbrl.tunable(0.2, 0.0, 3.0)
    whirling: float = hbrl.tunable(6.0, 2.0, 15.0)
    folded: float = hbrl.tunable(-0.5, -1.0, 0.5)
    high: float = hbrl.tunable(0.0, -1.0, 0.8)


def along(value):
    return FORTH if value > 0.0 else BACK


def calm(o, c):
    """When the elbow spins faster than whirling, brake it."""
    return along(-o.bend) if abs(o.bend) > c.whirling else None


def reach(o, c):
    """When the upper link's cosine is under high, straighten the elbow."""
    return along(-o.elbow_sin) if o.cos < c.high else None


def unfold(o, c):
    """When the elbow's cosine is under folded, rest."""
    return REST if o.elbow_cos < c.folded else None


def counter(o, c):
    """When the upper link spins faster than swinging, push against it, early by lead."""
    return along(c.lead * o.sin - o.spin) if abs(o.spin) > c.swinging else None


def follow(o, c):
    """When the elbow spins faster than bending, push with it."""
    return along(o.bend) if abs(o.bend) > c.bending else None


def lean(o, c):
    """Always, push toward the side that the upper link is on."""
    return along(o.sin)


TASK = hbrl.gym_task(
    "Acrobot-v1",
    [calm, reach, unfold, counter, follow, lean],
    observation="cos sin elbow_cos elbow_sin spin bend",
    constants=Constants(),
)
