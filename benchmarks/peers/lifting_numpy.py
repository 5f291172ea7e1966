"""`lifting` in batched NumPy: arrays are (robots, episodes), in chunks that stay in the cache."""

from functools import partial

import numpy as np

TICKS, DT, GOAL = 300, 0.005, 3.0
WEIGHTS = np.where(3 * np.arange(1, TICKS + 1) <= 2 * TICKS, 1.0, 2.0) / (2 * TICKS)
CHUNK = 12_288
"""Robots in a chunk."""


def evaluate(starts, layers=None, masks=None, extras=()):
    """Return each episode's reward and performance.

    Args:
        starts: Heights, (robots, episodes).
        layers: Each behavior's layer, (behaviors, episodes); one past the last leaves it out.
            None runs the hand design.
        masks: A bit for each of a behavior's states, set where it acts, (behaviors, episodes).
        extras: The behaviors after the first five. In the hand design, the last is on top.
    """
    size = CHUNK // len(starts)
    chunks = [slice(first, first + size) for first in range(0, starts.shape[1], size)]
    results = []
    for at in chunks:
        policy = None if layers is None else (layers[:, at], masks[:, at])
        decide = by_tables(*policy, extras) if policy else partial(by_rules, extras)
        results.append(run(starts[:, at].copy(), decide))
    return np.concatenate(results, axis=1)


def by_rules(extras, z, v, tilt):
    senses, tilted = (z, v, tilt), tilt > 5.0
    v = np.where(v > 5.0, v - 0.5, 1.0)
    np.putmask(v, tilted & (z == z.min(axis=0)), 1.0)
    np.putmask(v, tilted & (z == z.max(axis=0)), -1.0)
    np.putmask(v, z >= GOAL - 0.2, 0.0)
    for sense, threshold, speed in extras:
        np.copyto(v, speed, where=senses[sense] > threshold)
    return v, None


def by_tables(layers, masks, extras):
    """Make the function that gives commands and controllers. The lowest bid wins."""
    nobody, lanes = len(layers), np.arange(layers.shape[1])
    acts = (masks >> np.arange(6)[:, None, None]) & (layers < nobody)
    bids = np.where(acts, 64 * layers + np.arange(nobody)[:, None], 64 * nobody + nobody)
    bids = bids.astype(np.int16).swapaxes(0, 1)  # (behaviors, states, episodes)
    speeds = np.array([1.0, 0.0, 0.0, 1.0, -1.0, *(each.speed for each in extras), 0.0])
    # One look-up serves all the behaviors that share their states.
    by_speed = np.minimum(bids[0, 0], bids[1]).ravel()
    by_posture = np.minimum(bids[3], bids[4]).ravel()
    groups = [[i for i, each in enumerate(extras) if each.sense == sense] for sense in range(3)]
    thresholds = [np.array([extras[i].threshold for i in own])[:, None, None] for own in groups]
    below = [bids[5:][own, :1] for own in groups]
    step_up = [bids[5:][own, 1:2] - low for own, low in zip(groups, below, strict=True)]

    def decide(z, v, tilt):
        rank = 1 + (z == z.max(axis=0)).view(np.int8) - (z == z.min(axis=0)).view(np.int8)
        posture = (2 * rank + (tilt > 5.0)).astype(np.intp)
        speed = np.ceil(np.minimum(np.maximum(v, 0.0), 5.0)).astype(np.intp)
        best = np.where(z >= GOAL - 0.2, bids[2, 1], bids[2, 0])
        np.minimum(best, by_speed.take(speed * len(lanes) + lanes), out=best)
        np.minimum(best, by_posture.take(posture * len(lanes) + lanes), out=best)
        for sense, sensed in enumerate((z, v, tilt) if extras else ()):
            offers = below[sense] + (sensed > thresholds[sense]) * step_up[sense]
            np.minimum(best, offers.min(axis=0), out=best)
        controllers = best & 63
        commands = speeds.take(controllers)
        np.putmask(commands, controllers == 1, np.maximum(v - 0.5, 0.0))
        np.putmask(commands, controllers == nobody, v)
        return commands, controllers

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
    for weight in WEIGHTS:
        v, _ = decide(z, v, tilt)
        moved = (z + DT * v).clip(0.0, 4.5)
        rise, z, before, tilt = moved - z, moved, tilt, tilt_of(moved)
        tilting += (tilt - before) * (tilt > 5.0)
        rests += (abs(z - GOAL) < 0.2) & (abs(rise) < 0.001)
        rises += rise * (z < GOAL)
        speeding += v > 5.0
        near = abs(z.sum(axis=0) - GOAL * len(z)) < 0.5 * len(z)
        performance += weight * (near + 0.5 * (tilt < 10.0))
    reward = (5.0 * rises + 0.1 * (rests - speeding)).mean(axis=0) - 0.5 * tilting
    return reward, performance
