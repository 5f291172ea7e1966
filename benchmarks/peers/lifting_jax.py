"""`lifting` in JAX: one tick under `vmap`, `scan` and `jit`, in float64.

Given a vector `width` in bits, it is tuned further: XLA is told to use that width, and the
arctangent is hbrl's polynomial. XLA's own is slower, and in JAX 0.10.2 wrong at 512 bits.
"""

from functools import cache, partial

import jax
import jax.numpy as jnp
import numpy as np

from hbrl.robots.lifts.twin import _SERIES, _TAN_EIGHTH
from peers.lifting_numpy import DT, GOAL, WEIGHTS

jax.config.update("jax_enable_x64", True)

CHUNK = 3072
"""Robots in a chunk. Larger ones leave the cache, and are slower."""


def evaluate(starts, layers=None, masks=None, extras=(), width=None):
    """Return each episode's reward and performance; see `lifting_numpy.evaluate`."""
    results, size = [], CHUNK // len(starts) // 32 * 32
    for first in range(0, starts.shape[1], size):
        at = np.s_[:, first : first + size]
        policy = None if layers is None else (layers[at], masks[at])
        results.append(jitted(run, width)(starts[at], policy, extras=extras))
    return np.concatenate(results, axis=1)


@cache
def jitted(function, width):
    options = {"xla_cpu_prefer_vector_width": width} if width else None
    function = partial(function, atan=polynomial_arctangent if width else jnp.arctan)
    return jax.jit(function, static_argnames="extras", compiler_options=options)


def polynomial_arctangent(x):
    low, high = x <= _TAN_EIGHTH, _TAN_EIGHTH * x >= 1.0

    def pick(near_zero, near_one, large):
        return jnp.where(low, near_zero, jnp.where(high, large, near_one))

    r, series = pick(x, x - 1.0, -1.0) / pick(1.0, x + 1.0, x), 0.0
    for coefficient in reversed(_SERIES):
        series = (series + coefficient) * (r * r)
    return pick(0.0, np.pi / 4, np.pi / 2) + r + r * series


def by_rules(z, v, tilt, lowest, highest, extras):
    senses, tilted = (z, v, tilt), tilt > 5.0
    v = jnp.where(v > 5.0, v - 0.5, 1.0)
    v = jnp.where(tilted & lowest, 1.0, v)
    v = jnp.where(tilted & highest, -1.0, v)
    v = jnp.where(z >= GOAL - 0.2, 0.0, v)
    for sense, threshold, speed in extras:
        v = jnp.where(senses[sense] > threshold, speed, v)
    return v, None


def by_tables(z, v, tilt, lowest, highest, extras, layers, masks):
    posture = jnp.where(lowest, 0, jnp.where(highest, 4, 2)) + (tilt > 5.0)
    states = [0, jnp.ceil(v.clip(0.0, 5.0)).astype(int), z >= GOAL - 0.2, posture, posture]
    commands = [1.0, jnp.maximum(v - 0.5, 0.0), 0.0, 1.0, -1.0]
    best, controller, v_next = len(layers), len(layers), v
    for behavior, (state, command) in enumerate(zip(states, commands, strict=True)):
        wins = ((masks[behavior] >> state) & 1 == 1) & (layers[behavior] < best)
        best, v_next = jnp.where(wins, layers[behavior], best), jnp.where(wins, command, v_next)
        controller = jnp.where(wins, behavior, controller)
    if extras:
        # One reduction over them all is quicker than a chain that long.
        sense, threshold, speed = map(np.array, zip(*extras, strict=True))
        above = jnp.stack([z, v, jnp.full_like(z, tilt)])[sense] > threshold[:, None]
        acts = jnp.where(above, masks[5:, None] & 2, masks[5:, None] & 1) != 0
        bids = (64 * layers[5:] + np.arange(len(extras))).astype(np.int32)
        bid = jnp.where(acts, bids[:, None], 64 * len(layers)).min(axis=0)
        top, which = bid >> 6, bid & 63
        v_next = jnp.where(top < best, jnp.asarray(speed)[which], v_next)
        controller = jnp.where(top < best, 5 + which, controller)
    return v_next, controller


def tilt_of(z, atan):
    rises = z[1:] - z[0]
    spread = len(z) * (rises * rises).sum() - rises.sum() ** 2
    return atan(jnp.sqrt(spread * (6.0 / len(z) ** 2))) * (180.0 / np.pi)


def step(state, weight, policy, extras, atan):
    """Return the next state, and each robot's controller and reward."""
    z, v, before, reward, performance = state
    seen = z, v, before, z == z.min(), z == z.max(), extras
    v, controllers = by_rules(*seen) if policy is None else by_tables(*seen, *policy)
    moved = (z + DT * v).clip(0.0, 4.5)
    rise, z, tilt = moved - z, moved, tilt_of(moved, atan)
    resting = (abs(z - GOAL) < 0.2) & (abs(rise) < 0.001)
    own = 0.1 * resting + 5.0 * rise * (z < GOAL) - 0.1 * (v > 5.0)
    shared = -0.5 * (tilt - before) * (tilt > 5.0)
    reward += own.sum() / len(z) + shared
    performance += weight * ((abs(z.sum() / len(z) - GOAL) < 0.5) + 0.5 * (tilt < 10.0))
    return (z, v, tilt, reward, performance), (controllers, own + shared)


def scanned(z, policy, extras, atan):
    """Return the last state, and the controllers and rewards of all the ticks."""
    # Mapping the step keeps episodes on the last axis, which is faster than mapping the scan.
    steps = jax.vmap(partial(step, extras=extras, atan=atan), (-1, None, -1), -1)
    zero = jnp.zeros(z.shape[1])
    start = z, jnp.zeros_like(z), jax.vmap(partial(tilt_of, atan=atan), -1)(z), zero, zero
    return jax.lax.scan(lambda state, weight: steps(state, weight, policy), start, WEIGHTS)


def run(z, policy, extras, atan):
    return jnp.stack(scanned(z, policy, extras, atan)[0][3:])
