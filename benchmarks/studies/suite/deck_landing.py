"""A drone lands on the heaving deck of a moving ship, in gusts, before its battery runs out.

It is seen from the side, and is told an acceleration. Metres and seconds, relative to the pad.
"""

from collections import namedtuple

import numpy as np

import hbrl

X, Z, VX, VZ, DECK, HEAVE, WIND, TIME, EARNED, DOWN = range(10)
MAST_X, MAST_HEIGHT, PAD, ENDURANCE = 3.0, 5.0, 1.0, 25.0

Observation = namedtuple("Observation", "x height vx sink heave wind time earned")
Command = namedtuple("Command", "forward up")


class Constants(hbrl.Constants):
    mast_gap: float = hbrl.tunable(1.5, 0.3, 2.5)
    sink_limit: float = hbrl.tunable(1.5, 0.5, 4.0)
    low: float = hbrl.tunable(1.0, 0.2, 3.0)
    off_pad: float = hbrl.tunable(0.7, 0.2, 1.5)
    hurry_after: float = hbrl.tunable(20.0, 8.0, 25.0)
    gusty: float = hbrl.tunable(1.5, 0.5, 3.0)
    rising: float = hbrl.tunable(0.3, 0.0, 1.0)
    touch_speed: float = hbrl.tunable(0.3, 0.1, 1.2)
    aligned: float = hbrl.tunable(1.0, 0.3, 5.0)
    descent: float = hbrl.tunable(1.0, 0.3, 3.0)
    cruise: float = hbrl.tunable(2.0, 1.0, 6.0)
    cruise_height: float = hbrl.tunable(6.0, 1.5, 9.0)
    pull: float = hbrl.tunable(0.6, 0.2, 2.5)
    damping: float = hbrl.tunable(2.0, 0.5, 6.0)


def clip(value, limit):
    return min(max(value, -limit), limit)


def reset(random, c):
    s = np.zeros(10)
    s[X], s[Z] = hbrl.uniform(random, -20.0, -6.0), hbrl.uniform(random, 3.0, 9.0)
    s[DECK], s[HEAVE] = hbrl.uniform(random, -0.5, 0.5), hbrl.uniform(random, -0.6, 0.6)
    return s


def observe(s, robot, c):
    """`sink` is the speed toward the deck, and `heave` the deck's own upward speed."""
    return s[X], s[Z] - s[DECK], s[VX], s[HEAVE] - s[VZ], s[HEAVE], s[WIND], s[TIME], s[EARNED]


def step(s, commands, random, c):
    """Earn up to 10 for a soft landing on the pad; pay 5 for a crash, and 0.2 a second."""
    s[WIND] += -0.05 * s[WIND] + hbrl.uniform(random, -0.55, 0.55)
    s[HEAVE] -= c.dt * 1.1 * s[DECK]
    s[DECK] += c.dt * s[HEAVE]
    s[VX] += c.dt * (clip(commands[0, 0], 3.0) + s[WIND] - 0.4 - 0.2 * s[VX])
    s[VZ] += c.dt * (clip(commands[0, 1], 2.5) + hbrl.uniform(random, -1.5, 1.5))
    s[X], s[Z], s[TIME] = s[X] + c.dt * s[VX], s[Z] + c.dt * s[VZ], s[TIME] + c.dt
    touched, impact = s[Z] <= s[DECK], s[HEAVE] - s[VZ] + 0.5 * abs(s[VX])
    landed = touched & (abs(s[X]) < PAD) & (impact < 1.2)
    struck = (abs(s[X] - MAST_X) < 0.7) & (s[Z] - s[DECK] < MAST_HEIGHT)
    ended = touched | struck | (s[TIME] > ENDURANCE - 1.5 * c.dt)
    prize = 10.0 - 3.0 * abs(s[X]) - 3.0 * impact if landed else -5.0 * ended
    s[EARNED] = 0.0 if s[DOWN] else prize - 0.2 * c.dt
    s[DOWN] = max(s[DOWN], 1.0 * ended)


def fly(o, c, speed, climb):
    """Return the acceleration toward a forward speed and a rate of climb over the sea."""
    return Command(c.damping * (speed - o.vx), c.damping * (climb + o.sink - o.heave))


def over_pad(o, c, climb):
    return fly(o, c, clip(-c.pull * o.x, c.cruise), climb)


def shun_mast(o, c):
    """When the mast is within mast_gap, back off and climb."""
    near = abs(o.x - MAST_X) < c.mast_gap and o.height < MAST_HEIGHT + 0.5
    return fly(o, c, -c.cruise, 1.0) if near else None


def arrest(o, c):
    """When sink > sink_limit, climb with full thrust."""
    return Command(0.0, 2.5) if o.sink > c.sink_limit else None


def wave_off(o, c):
    """When under low and over off_pad from the pad, climb."""
    return over_pad(o, c, 1.0) if o.height < c.low and abs(o.x) > c.off_pad else None


def commit(o, c):
    """When time > hurry_after, come down at descent."""
    return over_pad(o, c, -c.descent) if o.time > c.hurry_after else None


def ride_gust(o, c):
    """When the wind is over gusty, lean into it and keep the height."""
    held = over_pad(o, c, 0.0)
    return Command(held.forward - o.wind, held.up) if abs(o.wind) > c.gusty else None


def wait_for_crest(o, c):
    """When under low and the deck rises faster than rising, rise with it."""
    return over_pad(o, c, o.heave) if o.height < c.low and o.heave > c.rising else None


def touch_down(o, c):
    """When under low, close on the deck at touch_speed."""
    return over_pad(o, c, o.heave - c.touch_speed) if o.height < c.low else None


def descend(o, c):
    """When within aligned of the pad, come down at descent."""
    return over_pad(o, c, -c.descent) if abs(o.x) < c.aligned else None


def approach(o, c):
    """Always, fly to the pad at cruise_height."""
    return over_pad(o, c, clip(c.cruise_height - o.height, 1.0))


TASK = hbrl.Task(
    constants=Constants(ticks=250, dt=0.1),
    observation=Observation,
    command=Command,
    reset=reset,
    observe=observe,
    step=step,
    reward=lambda before, command, after, tick, c: after.earned,
    behaviors=[
        *(shun_mast, arrest, wave_off, commit, ride_gust),
        *(wait_for_crest, touch_down, descend, approach),
    ],
)
