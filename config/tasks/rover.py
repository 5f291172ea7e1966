"""A rover drives to a dock and stops there. Metres and seconds."""

from collections import namedtuple

import numpy as np

import hbrl


class Constants(hbrl.Constants):  # learning may change each from its value, within (low, high)
    cruise: float = hbrl.tunable(1.0, 0.2, 2.0)
    near: float = hbrl.tunable(1.5, 0.2, 3.0)
    gain: float = hbrl.tunable(0.3, 0.1, 2.0)
    lead: float = hbrl.tunable(0.5, 0.1, 2.0)


def reset(random, c):  # the state: the gap to the dock, and the speed
    return np.array([hbrl.uniform(random, 2.0, 6.0), 0.0])


def observe(state, robot, c):
    return state[0], state[1]


def step(state, commands, random, c):
    state[1] += 0.1 * (commands[0, 0] - state[1])  # the wheels lag
    state[0] -= state[1] * c.dt


def reward(before, command, after, tick, c):
    return -c.dt * (after.gap if after.gap >= 0.0 else -20.0 * after.gap)  # a crash costs more


def drive(o, c):
    """Always, drive at cruise speed."""
    return c.cruise


def creep(o, c):
    """When gap < near, drive at gain times the gap."""
    return c.gain * o.gap if o.gap < c.near else None


def brake(o, c):
    """When the dock is under lead seconds away, reverse."""
    return -c.cruise if o.gap < c.lead * o.speed else None


TASK = hbrl.Task(
    constants=Constants(ticks=100, dt=0.1),
    observation=namedtuple("Observation", "gap speed"),
    command=namedtuple("Command", "speed"),
    reset=reset,
    observe=observe,
    step=step,
    reward=reward,
    behaviors=[drive, creep, brake],
)
