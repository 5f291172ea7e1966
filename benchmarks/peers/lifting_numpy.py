"""`lifting` in batched NumPy: arrays are (robots, episodes), in chunks that stay in the cache."""

import numpy as np

TICKS, DT, GOAL = 300, 0.005, 3.0
CHUNK = 12_288
"""Robots in a chunk."""


def evaluate(starts, layers=None, masks=None):
    """Return each episode's reward and performance.

    Args:
        starts: Heights, (robots, episodes).
        layers: Each behavior's layer, (5, episodes); 5 leaves it out. None runs the hand design.
        masks: A bit for each of a behavior's states, set where it acts, (5, episodes).
    """
    size = CHUNK // len(starts)
    chunks = [slice(first, first + size) for first in range(0, starts.shape[1], size)]
    results = [
        run(
            starts[:, at].copy(),
            by_rules if layers is None else by_tables(layers[:, at], masks[:, at]),
        )
        for at in chunks
    ]
    return np.concatenate(results, axis=1)


def by_rules(z, v, tilted):
    v = np.where(v > 5.0, v - 0.5, 1.0)
    np.putmask(v, tilted & (z == z.min(axis=0)), 1.0)
    np.putmask(v, tilted & (z == z.max(axis=0)), -1.0)
    np.putmask(v, z >= GOAL - 0.2, 0.0)
    return v


def by_tables(layers, masks):
    layers, masks = layers.astype(np.int8), masks.astype(np.int8)

    def decide(z, v, tilted):
        rank = 1 + (z == z.max(axis=0)).view(np.int8) - (z == z.min(axis=0)).view(np.int8)
        posture, speed = 2 * rank + tilted, np.ceil(v.clip(0.0, 5.0)).astype(np.int8)
        states = 0, speed, (z >= GOAL - 0.2).view(np.int8), posture, posture
        commands = 1.0, np.maximum(v - 0.5, 0.0), 0.0, 1.0, -1.0
        best = np.full(z.shape, 5, np.int8)
        for layer, mask, state, command in zip(layers, masks, states, commands, strict=True):
            wins = ((mask >> state) & 1).view(bool) & (layer < best)
            best -= wins * (best - layer)
            np.putmask(v, wins, command)
        return v

    return decide


def tilt_of(z):
    rises = z[1:] - z[0]
    spread = len(z) * np.einsum("ij,ij->j", rises, rises) - rises.sum(axis=0) ** 2
    return np.arctan(np.sqrt(spread * (6.0 / len(z) ** 2))) * (180.0 / np.pi)


def run(z, decide):
    v, tilt = np.zeros_like(z), tilt_of(z)
    rises, rests, speeding = (
        np.zeros_like(z),
        np.zeros(z.shape, np.int16),
        np.zeros(z.shape, np.int16),
    )
    tilting, performance = np.zeros_like(tilt), np.zeros_like(tilt)
    for tick in range(1, TICKS + 1):
        v = decide(z, v, tilt > 5.0)
        moved = (z + DT * v).clip(0.0, 4.5)
        rise, z, before, tilt = moved - z, moved, tilt, tilt_of(moved)
        tilting += (tilt - before) * (tilt > 5.0)
        rests += (abs(z - GOAL) < 0.2) & (abs(rise) < 0.001)
        rises += rise * (z < GOAL)
        speeding += v > 5.0
        near = abs(z.sum(axis=0) - GOAL * len(z)) < 0.5 * len(z)
        performance += (1.0 if 3 * tick <= 2 * TICKS else 2.0) * (near + 0.5 * (tilt < 10.0))
    reward = (5.0 * rises + 0.1 * (rests - speeding)).mean(axis=0) - 0.5 * tilting
    return reward, performance / (2 * TICKS)
