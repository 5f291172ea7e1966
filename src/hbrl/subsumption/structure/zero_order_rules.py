"""The updates of zero-order values, as plain functions that a compiled life can call.

V[layer, column] is the mean of r·[the column's behavior controls from that layer]. The structure
of the largest sum is `assignment.assign(values)`, which is the next episode's `placement`.
"""

from typing import NamedTuple

from hbrl.core.arrays import Floats, Integers
from hbrl.subsumption.structure.assignment import EMPTY


class Layers(NamedTuple):
    """The layers below the pinned ones: what is known of them, and what they hold now."""

    values: Floats
    """(layers, columns): V."""
    behaviors: Integers
    """(columns,): the behavior that each column stands for."""
    placement: Integers
    """(layers,): the column that each layer holds, or EMPTY."""


def write_structure(layers: Layers, structure: Integers) -> int:
    """Write the placed behaviors at the start of `structure`, top first, and count them."""
    count = 0
    for column in layers.placement:
        if column != EMPTY:
            structure[count] = layers.behaviors[column]
            count += 1
    return count


def earned(behavior: int, controllers: Integers, rewards: Floats, first: int, end: int) -> float:
    """Return the mean of r·[behavior controls] over the robots and the ticks first to end - 1."""
    total = 0.0
    for tick in range(first, end):
        for robot in range(rewards.shape[1]):
            total += rewards[tick, robot] * (controllers[tick, robot] == behavior)
    return total / ((end - first) * int(rewards.shape[1]))


def update_per_episode(layers: Layers, controllers: Integers, rewards: Floats, rate: float) -> None:
    """Move each placed entry once: V ← V + α·(the episode's mean of r·[it controls] - V).

    `controllers` and `rewards` are (ticks, robots).
    """
    _update(layers, controllers, rewards, rate, len(rewards))


def update_per_tick(layers: Layers, controllers: Integers, rewards: Floats, rate: float) -> None:
    """Move each placed entry at every tick: V ← V + α·(the robots' mean of r·[it controls] - V)."""
    _update(layers, controllers, rewards, rate, 1)


def _update(layers: Layers, controllers: Integers, rewards: Floats, rate: float, span: int) -> None:
    for layer in range(len(layers.placement)):
        column = layers.placement[layer]
        if column != EMPTY:
            value = layers.values[layer, column]
            for first in range(0, len(rewards), span):
                sample = earned(layers.behaviors[column], controllers, rewards, first, first + span)
                value += rate * (sample - value)
            layers.values[layer, column] = value
