"""A rover drives to a dock and stops there. Metres and seconds."""

from collections import namedtuple

import numpy as np

import hbrl

Observation = namedtuple("Observation", "gap speed")
Command = namedtuple("Command", "speed")


class Constants(hbrl.Constants):
    cruise: float = 1.0
    near: float = 1.5


def reset(random, c):  # the state: the gap to the dock, and the speed
    return np.array([hbrl.uniform(random, 2.0, 6.0), 0.0])


def observe(state, robot, c):
    return Observation(state[0], state[1])


def step(state, commands, random, c):
    state[1] += 0.1 * (commands[0, 0] - state[1])  # the wheels lag
    state[0] -= state[1] * c.dt


def reward(before, command, after, tick, c):
    return -c.dt * (after.gap if after.gap >= 0.0 else -20.0 * after.gap)  # a crash costs more


def drive(o, c):
    """Always, drive at cruise speed."""
    return c.cruise


def creep(o, c):
    """When gap < near, slow down with the gap."""
    return 0.3 * o.gap if o.gap < c.near else None


def brake(o, c):
    """When about to hit the dock, reverse."""
    return -c.cruise if o.gap < 0.5 * o.speed else None


TASK = hbrl.Task(
    constants=Constants(ticks=100, dt=0.1),
    observation=Observation,
    command=Command,
    reset=reset,
    observe=observe,
    step=step,
    reward=reward,
    behaviors=[drive, creep, brake],
)
