"""Gymnasium's MountainCar: an engine too weak for the hill, and a cost of 1 a step until the top.

    hbrl train examples/mountain_car.py --set episodes=300

It counts as solved at a mean of -110 over 100 episodes.
"""

import hbrl

LEFT, COAST, RIGHT = 0, 1, 2
RIGHT_SLOPE = -0.48


def drive(o, c):
    """Always, push right."""
    return RIGHT


def save_fuel(o, c):
    """When fast, coast."""
    return COAST if abs(o.velocity) > 0.03 else None


def swing_left(o, c):
    """When rolling left, push left."""
    return LEFT if o.velocity < 0.0 else None


def climb(o, c):
    """When on the right slope, push right."""
    return RIGHT if o.position > RIGHT_SLOPE else None


def back_up(o, c):
    """When at rest on the right slope, push left."""
    return LEFT if o.velocity == 0.0 and o.position > RIGHT_SLOPE else None


def turn_early(o, c):
    """When far up the left slope, push right."""
    return RIGHT if o.position < -0.9 else None


TASK = hbrl.gym_task(
    "MountainCar-v0",
    [drive, save_fuel, swing_left, climb, back_up, turn_early],
    observation="position velocity",
    hand_design=["swing_left", "drive"],
)
