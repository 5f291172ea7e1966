"""A controller keeps a greenhouse warm, dry and watered through two days of changing weather.

A tick is a quarter of an hour. Degrees Celsius; humidity, soil water and the sun run from 0 to 1.
"""

import math
from collections import namedtuple

import numpy as np

import hbrl

HOUR, AIR, HUMIDITY, SOIL, CLIMATE, CLOUD, WIND = range(7)

Observation = namedtuple("Observation", "hour air humidity soil outside sun wind")
Command = namedtuple("Command", "heat vent water")


class Constants(hbrl.Constants):
    frost_at: float = hbrl.tunable(8.0, 2.0, 14.0)
    storm_at: float = hbrl.tunable(0.6, 0.3, 1.0)
    hot_at: float = hbrl.tunable(30.0, 22.0, 38.0)
    dry_at: float = hbrl.tunable(0.3, 0.1, 0.7)
    flow: float = hbrl.tunable(0.5, 0.1, 1.0)
    damp_at: float = hbrl.tunable(0.85, 0.6, 1.0)
    crack: float = hbrl.tunable(0.3, 0.05, 1.0)
    dawn: float = hbrl.tunable(5.0, 2.0, 8.0)
    day_target: float = hbrl.tunable(21.0, 12.0, 26.0)
    night_target: float = hbrl.tunable(15.0, 5.0, 22.0)
    heat_gain: float = hbrl.tunable(0.2, 0.03, 1.0)
    warm_at: float = hbrl.tunable(25.0, 18.0, 32.0)
    vent_gain: float = hbrl.tunable(0.1, 0.02, 0.6)
    soak_below: float = hbrl.tunable(0.6, 0.3, 0.9)


def share(value):
    return min(max(value, 0.0), 1.0)


def reset(random, c):
    air, soil = hbrl.uniform(random, 10.0, 18.0), hbrl.uniform(random, 0.3, 0.7)
    climate, cloud = hbrl.uniform(random, 4.0, 20.0), hbrl.uniform(random, 0.0, 0.7)
    return np.array([0.0, air, 0.7, soil, climate, cloud, 0.3])


def daylight(hour):
    """Return a parabola that is 1 at noon, and 0 from 18:00 to 6:00."""
    return max(0.0, 1.0 - (hour - 12.0) * (hour - 12.0) / 36.0)


def observe(s, robot, c):
    sun = daylight(s[HOUR]) * (1.0 - s[CLOUD])
    outside = s[CLIMATE] - 4.0 + 9.0 * daylight(s[HOUR] - 2.0)
    return s[HOUR], s[AIR], s[HUMIDITY], s[SOIL], outside, sun, s[WIND]


def step(s, commands, random, c):
    heat, vent, water = share(commands[0, 0]), share(commands[0, 1]), share(commands[0, 2])
    _, air, humidity, soil, outside, sun, wind = observe(s, 0, c)
    draught = vent * (0.2 + 0.3 * wind)
    drawn = soil * (0.003 + 0.03 * sun)
    s[AIR] += 2.0 * heat + 2.6 * sun - (0.08 + draught) * (air - outside) - 0.6 * water
    moisture = 2.0 * drawn + 0.05 * water - (0.02 + draught) * (humidity - 0.5)
    s[HUMIDITY] = share(humidity + moisture - 0.012 * (s[AIR] - air))
    s[SOIL] = share(soil + 0.08 * water - drawn)
    s[CLOUD] = min(max(s[CLOUD] + hbrl.uniform(random, -0.06, 0.06), 0.0), 0.9)
    s[WIND] = share(wind + 0.03 * (0.35 - wind) + hbrl.uniform(random, -0.1, 0.1))
    s[HOUR] = 0.0 if s[HOUR] > 23.7 else s[HOUR] + 0.25


def reward(before, command, after, tick, c):
    """Earn growth; pay for heat and water, and for cold, mould and a vent open in a gale."""
    comfort = max(0.0, 1.0 - (after.air - 23.0) * (after.air - 23.0) / 120.0)
    watered = share(2.0 * after.soil) * share(5.0 - 5.0 * after.soil)
    growth = comfort * watered * math.sqrt(after.sun)
    harm = 0.1 * max(0.0, 9.0 - after.air) + 2.0 * max(0.0, after.humidity - 0.88)
    gale = 3.0 * share(command.vent) * max(0.0, after.wind - 0.7)
    return growth - harm - gale - 0.25 * share(command.heat) - 0.1 * share(command.water)


def frost_guard(o, c):
    """When air < frost_at, heat in full."""
    return Command(1.0, 0.0, 0.0) if o.air < c.frost_at else None


def batten_down(o, c):
    """When wind > storm_at, shut everything."""
    return Command(0.0, 0.0, 0.0) if o.wind > c.storm_at else None


def cool(o, c):
    """When air > hot_at, open the vent and spray."""
    return Command(0.0, 1.0, c.flow) if o.air > c.hot_at else None


def irrigate(o, c):
    """When soil < dry_at, water."""
    return Command(0.0, 0.0, c.flow) if o.soil < c.dry_at else None


def dry_out(o, c):
    """When humidity > damp_at and it is cool, heat with the vent open by crack."""
    cool_and_damp = o.humidity > c.damp_at and o.air < c.day_target
    return Command(0.5, c.crack, 0.0) if cool_and_damp else None


def air_out(o, c):
    """When humidity > damp_at, open the vent by crack."""
    return Command(0.0, c.crack, 0.0) if o.humidity > c.damp_at else None


def soak(o, c):
    """In the two hours after dawn, when soil < soak_below, water."""
    early = c.dawn < o.hour < c.dawn + 2.0
    return Command(0.0, 0.0, c.flow) if early and o.soil < c.soak_below else None


def ventilate(o, c):
    """When air > warm_at, open the vent in proportion."""
    return Command(0.0, c.vent_gain * (o.air - c.warm_at), 0.0) if o.air > c.warm_at else None


def heat_by_day(o, c):
    """From dawn to 18:00, heat toward day_target."""
    cold = c.dawn < o.hour < 18.0 and o.air < c.day_target
    return Command(c.heat_gain * (c.day_target - o.air), 0.0, 0.0) if cold else None


def tick_over(o, c):
    """Always, heat toward night_target."""
    return Command(c.heat_gain * (c.night_target - o.air), 0.0, 0.0)


TASK = hbrl.Task(
    constants=Constants(ticks=192),
    observation=Observation,
    command=Command,
    reset=reset,
    observe=observe,
    step=step,
    reward=reward,
    behaviors=[
        *(frost_guard, batten_down, cool, irrigate, dry_out),
        *(air_out, soak, ventilate, heat_by_day, tick_over),
    ],
)
