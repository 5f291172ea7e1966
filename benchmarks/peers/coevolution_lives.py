"""What the NumPy and JAX peers of co-evolution share: all of a life but its episodes."""

from functools import cache
from itertools import permutations

import numpy as np
from scipy.optimize import linear_sum_assignment

from hbrl.subsumption.evolution.life import DECAY, RATE, Results
from peers.lifting_numpy import TICKS

MOST_ENUMERATED = 6
"""Up to this many behaviors, one matrix product over all orders beats a solver for each life."""


def live(episode, lives, terms, masks, starts):
    """Return the `Results` of lives in which all behaviors are free, or none.

    Args:
        episode: `episode(heights, layers, masks)`; see `coevolution_numpy.episode`.
        lives: What they are born with.
        terms: What they have in common.
        masks: Their tables; see `lifting_numpy.evaluate`.
        starts: Heights, (episodes, robots, lives).
    """
    if not len(terms.free):
        return frozen(episode, lives.fixed, masks, starts)
    values, scored = lives.values.copy(), []
    life, layer = np.ogrid[: len(values), : len(masks)]
    for number, heights in enumerate(starts):
        worth, rate = values + terms.tenure, RATE * DECAY ** (number + 1)
        columns = assign(np.maximum(worth, 0.0))
        placed = worth[life, layer, columns] >= 0.0
        structures = np.where(placed, columns, -1)
        performance, controllers, rewards = episode(heights, layers_of(structures), masks)
        # The updates of all the ticks at once: V ← (1 - α)^T·V + Σ α·(1 - α)^(T - t)·sample.
        recency = rate * (1.0 - rate) ** np.arange(TICKS)[::-1, None, None]
        learned = by_controller(controllers, recency * rewards, len(masks))
        old = values[life, layer, columns]
        new = (1.0 - rate) ** TICKS * old + learned[columns, life]
        values[life, layer, columns] = np.where(placed, new, old)
        if number >= terms.episodes - terms.scored:
            scored.append(tally(performance, controllers, rewards, len(masks)))
    order = np.argsort(~placed, axis=1, kind="stable")
    return results(*map(np.array, zip(*scored, strict=True)), structures[life, order])


def frozen(episode, structures, masks, starts):
    """Run all the episodes at once, since none depends on another."""
    count = len(starts)
    layers, masks = np.tile(layers_of(structures), count), np.tile(masks, count)
    sums = tally(*episode(np.hstack(starts), layers, masks), len(masks))
    return results(*(np.array(np.split(each, count, axis=-1)) for each in sums), structures)


def by_controller(controllers, amounts, behaviors):
    """Return (behaviors, lives): the robots' mean of what came while each one controlled."""
    _, robots, lives = controllers.shape
    bins = controllers * lives + np.arange(lives)
    sums = np.bincount(bins.ravel(), amounts.ravel(), (behaviors + 1) * lives)
    return sums.reshape(-1, lives)[:-1] / robots


def tally(performance, controllers, rewards, behaviors):
    reward, largest = rewards.sum(axis=0).mean(axis=0), abs(rewards).max(axis=(0, 1))
    return reward, performance, by_controller(controllers, rewards, behaviors), largest


def results(reward, performance, earned, largest, structures):
    """Join the tallies of some episodes, which are the first axis."""
    means = (each.mean(axis=0).T for each in (reward, performance, earned))
    return Results(*means, largest.max(axis=0), structures)


def layers_of(structures):
    count, behaviors = structures.shape
    layers = np.full((behaviors + 1, count), behaviors)
    layers[structures.T, np.arange(count)] = np.arange(behaviors)[:, None]
    return layers[:-1]


def assign(worth):
    """Return (lives, layers): the order of the behaviors with the largest sum."""
    if worth.shape[1] > MOST_ENUMERATED:
        return np.array([linear_sum_assignment(each)[1] for each in -worth])
    orders, entries = all_orders(worth.shape[1])
    return orders[(worth.reshape(len(worth), -1) @ entries).argmax(axis=1)]


@cache
def all_orders(count):
    orders = np.array(list(permutations(range(count))))
    return orders, np.eye(count)[orders].reshape(len(orders), -1).T.copy()
