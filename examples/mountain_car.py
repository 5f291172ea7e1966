"""Gymnasium's MountainCar: an engine too weak for the hill, and a cost of 1 a step until the top.

    hbrl train examples/mountain_car.py

It counts as solved at a mean of -110 over 100 episodes.
"""

import hbrl

LEFT, COAST, RIGHT = 0, 1, 2


class Constants(hbrl.Constants):
    fast: float = hbrl.tunable(0.03, 0.01, 0.07)
    rolling: float = hbrl.tunable(0.0, -0.02, 0.02)
    right_slope: float = hbrl.tunable(-0.48, -0.6, 0.0)
    far_left: float = hbrl.tunable(-0.9, -1.2, -0.6)


def drive(o, c):
    """Always, push right."""
    return RIGHT


def save_fuel(o, c):
    """When the speed is over fast, coast."""
    return COAST if abs(o.velocity) > c.fast else None


def swing_left(o, c):
    """When velocity < rolling, push left."""
    return LEFT if o.velocity < c.rolling else None


def climb(o, c):
    """When position > right_slope, push right."""
    return RIGHT if o.position > c.right_slope else None


def back_up(o, c):
    """When at rest and position > right_slope, push left."""
    return LEFT if o.velocity == 0.0 and o.position > c.right_slope else None


def turn_early(o, c):
    """When position < far_left, push right."""
    return RIGHT if o.position < c.far_left else None


TASK = hbrl.gym_task(
    "MountainCar-v0",
    [drive, save_fuel, swing_left, climb, back_up, turn_early],
    observation="position velocity",
    constants=Constants(),
    hand_design=["swing_left", "drive"],
)
