"""Gymnasium's Pendulum: swing it up with a weak motor, and hold it there."""

import math

import hbrl


class Constants(hbrl.Constants):
    catch_at: float = hbrl.tunable(0.4, 0.1, 1.2)
    stiffness: float = hbrl.tunable(8.0, 2.0, 30.0)
    damping: float = hbrl.tunable(1.0, 0.2, 8.0)
    pump_torque: float = hbrl.tunable(1.5, 0.5, 2.0)
    enough: float = hbrl.tunable(0.0, -4.0, 4.0)
    too_fast: float = hbrl.tunable(6.0, 3.0, 8.0)
    brake_torque: float = hbrl.tunable(1.0, 0.2, 2.0)
    still: float = hbrl.tunable(0.3, 0.0, 1.5)


def energy(o):
    """It is 0 at rest on top."""
    return 0.5 * o.spin * o.spin + 15.0 * (o.cos - 1.0)


def balance(o, c):
    """When within catch_at of the top, pull back by stiffness and damping."""
    near = o.cos > 0.0 and abs(o.sin) < c.catch_at
    return -c.stiffness * o.sin - c.damping * o.spin if near else None


def slow_down(o, c):
    """When the spin is over too_fast, brake by brake_torque."""
    return -math.copysign(c.brake_torque, o.spin) if abs(o.spin) > c.too_fast else None


def kick(o, c):
    """When it hangs with a spin under still, push with the weight."""
    return math.copysign(2.0, o.sin) if o.cos < 0.0 and abs(o.spin) < c.still else None


def coast(o, c):
    """When the energy is over enough, let go."""
    return 0.0 if energy(o) > c.enough else None


def bleed(o, c):
    """When the energy is over enough, brake by brake_torque."""
    return -math.copysign(c.brake_torque, o.spin) if energy(o) > c.enough else None


def pump(o, c):
    """Always, push with the spin by pump_torque."""
    return math.copysign(c.pump_torque, o.spin)


TASK = hbrl.gym_task(
    "Pendulum-v1",
    [balance, slow_down, kick, coast, bleed, pump],
    observation="cos sin spin",
    constants=Constants(),
    hand_design=["balance", "slow_down", "kick", "coast", "pump"],
)
