"""`lifting` in JAX: one tick under `vmap`, `scan` and `jit`, in float64."""

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)

TICKS, DT, GOAL = 300, 0.005, 3.0
WEIGHTS = np.where(3 * np.arange(1, TICKS + 1) <= 2 * TICKS, 1.0, 2.0) / (2 * TICKS)
CHUNK = 3072
"""Robots in a chunk. Larger ones leave the cache, and are slower."""


def evaluate(starts, layers=None, masks=None):
    """Return each episode's reward and performance; see `lifting_numpy.evaluate`."""
    results, size = [], CHUNK // len(starts)
    for first in range(0, starts.shape[1], size):
        at = np.s_[:, first : first + size]
        results.append(run(starts[at], None if layers is None else (layers[at], masks[at])))
    return np.concatenate(results, axis=1)


def by_rules(z, v, tilted, lowest, highest):
    v = jnp.where(v > 5.0, v - 0.5, 1.0)
    v = jnp.where(tilted & lowest, 1.0, v)
    v = jnp.where(tilted & highest, -1.0, v)
    return jnp.where(z >= GOAL - 0.2, 0.0, v)


def by_tables(z, v, tilted, lowest, highest, layers, masks):
    posture = jnp.where(lowest, 0, jnp.where(highest, 4, 2)) + tilted
    states = 0, jnp.ceil(v.clip(0.0, 5.0)).astype(int), z >= GOAL - 0.2, posture, posture
    commands = 1.0, jnp.maximum(v - 0.5, 0.0), 0.0, 1.0, -1.0
    best = 5
    for layer, mask, state, command in zip(layers, masks, states, commands, strict=True):
        wins = ((mask >> state) & 1 == 1) & (layer < best)
        best, v = jnp.where(wins, layer, best), jnp.where(wins, command, v)
    return v


def tilt_of(z):
    rises = z[1:] - z[0]
    spread = len(z) * (rises * rises).sum() - rises.sum() ** 2
    return jnp.arctan(jnp.sqrt(spread * (6.0 / len(z) ** 2))) * (180.0 / np.pi)


def step(state, weight, policy):
    z, v, before, reward, performance = state
    seen = z, v, before > 5.0, z == z.min(), z == z.max()
    v = by_rules(*seen) if policy is None else by_tables(*seen, *policy)
    moved = (z + DT * v).clip(0.0, 4.5)
    rise, z, tilt = moved - z, moved, tilt_of(moved)
    resting = (abs(z - GOAL) < 0.2) & (abs(rise) < 0.001)
    own = 0.1 * resting + 5.0 * rise * (z < GOAL) - 0.1 * (v > 5.0)
    reward += own.sum() / len(z) - 0.5 * (tilt - before) * (tilt > 5.0)
    performance += weight * ((abs(z.sum() / len(z) - GOAL) < 0.5) + 0.5 * (tilt < 10.0))
    return z, v, tilt, reward, performance


@jax.jit
def run(z, policy):
    # Mapping the step keeps episodes on the last axis, which is faster than mapping the scan.
    steps, zero = jax.vmap(step, (-1, None, -1), -1), jnp.zeros(z.shape[1])
    start = z, jnp.zeros_like(z), jax.vmap(tilt_of, -1)(z), zero, zero
    end, _ = jax.lax.scan(
        lambda state, weight: (steps(state, weight, policy), None), start, WEIGHTS
    )
    return jnp.stack(end[3:])
