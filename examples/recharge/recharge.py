"""Two levels: a trained patrol, under a layer that recharges at the pad which each goal has.

patrol.yaml is a policy of the task that `hbrl new patrol --from mobile` writes. Training this file
learns when to recharge, and leaves the patrol as it is. docs/nesting.md walks through it.
"""

from pathlib import Path

import hbrl
from hbrl import mobile

PATROL = hbrl.load_policy(Path(__file__).parent / "patrol.yaml")  # or a run's folder


class Constants(mobile.Constants):
    pad: float = 0.8  # the radius about each goal within which a standing robot charges
    drain: float = 0.06  # of the battery, a metre
    charging: float = 0.1  # of the battery, a second

    low: float = hbrl.tunable(0.3, 0.1, 0.9)
    full: float = hbrl.tunable(0.95, 0.3, 1.0)


def next_charge(o, c):
    standing = o.goal_range < c.pad and abs(o.speed) < 0.05
    change = c.charging if standing else -c.drain * abs(o.speed)
    return min(max(o.battery + change * c.dt, 0.0), 1.0)


def recharge(o, c, memory):
    """When it comes to a pad with battery < low, stand until battery reaches full."""
    wanted = c.full if memory[0] else c.low
    memory[0] = o.goal_range < c.pad and o.battery < wanted
    return mobile.Command(0.0, 0.0) if memory[0] else None


def charged(o, c):
    """When the battery is not flat."""
    return o.battery > 0.0


def reward(before, command, after, tick, c):
    """Earn the metres gained on the path, and lose for each second of touching or of lying flat."""
    flat = after.battery == 0.0
    return mobile.progress(before, after) - c.dt * (10.0 * after.contact + flat)


TASK = mobile.task(
    constants=Constants(),
    sensors=[mobile.Sensor("battery", 1.0, next_charge)],
    reward=reward,
    behaviors=[
        hbrl.Behavior("recharge", recharge, memory=1),
        PATROL.as_behavior("patrol", when=charged),
    ],
)
