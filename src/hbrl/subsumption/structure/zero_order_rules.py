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


def earned(behavior: int, controllers: Integers, rewards: Floats) -> float:
    """Return the robots' mean of r·[behavior controls] in one tick."""
    total = 0.0
    for robot in range(len(rewards)):
        total += rewards[robot] if controllers[robot] == behavior else 0.0
    return total * (1.0 / len(rewards))


def moved(value: float, sample: float, rate: float) -> float:
    """Return V + α·(sample - V)."""
    return value + rate * (sample - value)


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
                total = 0.0
                for tick in range(first, first + span):
                    total += earned(layers.behaviors[column], controllers[tick], rewards[tick])
                value = moved(value, total / span, rate)
            layers.values[layer, column] = value
