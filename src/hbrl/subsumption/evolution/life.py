"""Lives: a team of tables runs for some episodes, and learns its structure as it goes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hbrl.core.arrays import Floats, Integers, borrowed
from hbrl.core.columns import copy, rolled
from hbrl.core.experience import NOBODY
from hbrl.core.task import Task
from hbrl.subsumption.batch import Batch, Note, Tick, blank_batch, lane_count, twin_batch
from hbrl.subsumption.batch_arbitration import set_structure
from hbrl.subsumption.single_lane import single_lane
from hbrl.subsumption.structure.assignment import EMPTY, assign
from hbrl.subsumption.structure.zero_order_rules import Layers, earned, moved, write_structure

RATE, DECAY = 0.1, 0.99
"""A life learns its structure at α = RATE·DECAY^episode."""


class Lives(NamedTuple):
    """What some lives are born with. They are the first axis of each array."""

    choices: Integers
    """(lives, rows): the choice in each row of the policy's tables."""
    fixed: Integers
    """(lives, behaviors): the layers above those that it learns, and then NOBODY."""
    values: Floats
    """(lives, layers, free): its first zero-order values."""
    seeds: Integers
    """(lives,): lives with one seed meet the same start states."""


class Terms(NamedTuple):
    """What some lives have in common."""

    free: Integers
    """The behaviors that a life may order or leave out. With none, its structure is fixed."""
    tenure: Floats
    """(free,): what each one is worth just for having a layer, beside its value there."""
    episodes: int
    scored: int
    """How many of the last episodes count."""


class Results(NamedTuple):
    """How some lives did, as means over their scored episodes."""

    reward: Floats
    performance: Floats
    earned: Floats
    """(lives, behaviors): the part of the reward that came while each one controlled."""
    largest: Floats
    """The largest size of any one tick's reward."""
    structures: Integers
    """(lives, behaviors): the structure of the last episode, and then NOBODY."""


class _Notes(NamedTuple):
    """What an episode of a batch of lives leaves behind. The lane is each array's last axis."""

    rate: float
    values: Floats
    """(behaviors, lanes): each one's V in the layer that it holds."""
    earned: Floats
    """(behaviors, lanes)."""
    largest: Floats


Rows = TypeVar("Rows", Lives, Results)
Live = Callable[[Lives, Terms], Results]
"""Has lives lived, here or elsewhere. What becomes of one does not depend on the others."""


def select(rows: Rows, which: slice | Integers) -> Rows:
    """Return the part of some `Lives` or `Results` that belongs to these lives."""
    parts: list[Any] = [part[which] for part in rows]
    return type(rows)(*parts)


def living(task: Task, tabled: Sequence[int], tuned: Sequence[float]) -> Live:
    """Make the function that runs lives in a task's twin, with these `Policy` fields for all."""
    run = (twin_batch if task.compiles else single_lane)(task, tabled, _noting(task))
    lanes, behaviors = lane_count(task), len(task.behaviors)

    def live_batch(lives: Lives, terms: Terms, batch: Batch, results: Results, c: Any) -> None:
        placements = np.empty((lanes, len(terms.free)), np.int64)
        for number in range(terms.episodes):
            values, earnings = np.zeros((behaviors, lanes)), np.zeros((behaviors, lanes))
            notes = _Notes(RATE * DECAY ** (number + 1), values, earnings, np.zeros(lanes))
            for lane in range(lanes):
                rolled()
                batch.starts[lane] = number
                layers = Layers(lives.values[lane], terms.free, placements[lane])
                _arrange(layers, terms.tenure, lives.fixed[lane], results.structures[lane])
                set_structure(batch.policies, lane, results.structures[lane])
                _lend(layers, notes.values[:, lane])
            run(batch, notes, c)
            for lane in range(lanes):
                rolled()
                layers = Layers(lives.values[lane], terms.free, placements[lane])
                _take_back(layers, notes.values[:, lane])
                if number >= terms.episodes - terms.scored:
                    _tally(results, lane, batch, notes, 1.0 / terms.scored)
                if not np.isfinite(batch.reward[lane]):
                    results.reward[lane] = batch.reward[lane]  # `assign` needs finite values
                    return

    runnable = task.runnable(live_batch)

    def live(lives: Lives, terms: Terms) -> Results:
        count, batch = len(lives.seeds), blank_batch(task)
        batch.policies.tuned.T[:] = tuned
        # Spare lanes live the first lives again, and so meet nothing that those do not.
        padded = np.arange(count + -count % lanes) % count
        results = _blank_results(len(padded), behaviors)
        for first in range(0, count, lanes):
            at = slice(first, first + lanes)
            born = select(lives, padded[at])
            batch.seeds[:], batch.policies.choices[:] = born.seeds, born.choices.T
            runnable(born, terms, batch, select(results, at), task.record)
        return select(results, slice(count))

    return live


def _noting(task: Task) -> Note:
    """Make the zero-order update of every tick, and keep count of who earned what."""
    lanes, robots, behaviors = lane_count(task), task.constants.robots, len(task.behaviors)

    def note(given: _Notes, tick: Tick) -> None:
        notes, (controllers, rewards) = borrowed((given, (tick.controllers, tick.rewards)))
        for behavior in range(behaviors):
            for lane in range(lanes):
                rolled()
                sample = earned(behavior, controllers[:, lane], rewards[:, lane])
                value = notes.values[behavior, lane]
                notes.values[behavior, lane] = moved(value, sample, notes.rate)
                notes.earned[behavior, lane] += sample
        for robot in range(robots):
            for lane in range(lanes):
                rolled()
                notes.largest[lane] = max(notes.largest[lane], abs(rewards[robot, lane]))

    return note


def _arrange(layers: Layers, tenure: Floats, fixed: Integers, structure: Integers) -> None:
    """Place the free behaviors by their values, and write them in `structure` below the fixed."""
    worth, depth = np.empty_like(layers.values), 0
    for layer in range(len(worth)):
        for column in range(len(tenure)):  # numba's broadcasting takes several times as long
            worth[layer, column] = layers.values[layer, column] + tenure[column]
    copy(assign(worth), layers.placement)
    for layer in range(len(fixed)):
        structure[layer] = fixed[layer]
        depth += fixed[layer] != NOBODY
    write_structure(layers, structure[depth:])


def _lend(layers: Layers, values: Floats) -> None:
    """Copy out each placed behavior's value, for an episode to move."""
    for layer, column in enumerate(layers.placement):
        if column != EMPTY:
            values[layers.behaviors[column]] = layers.values[layer, column]


def _take_back(layers: Layers, values: Floats) -> None:
    for layer, column in enumerate(layers.placement):
        if column != EMPTY:
            layers.values[layer, column] = values[layers.behaviors[column]]


def _tally(results: Results, lane: int, batch: Batch, notes: _Notes, weight: float) -> None:
    """Add an episode to a life's means."""
    results.reward[lane] += weight * batch.reward[lane]
    results.performance[lane] += weight * batch.performance[lane]
    results.largest[lane] = max(results.largest[lane], notes.largest[lane])
    for behavior in range(len(notes.earned)):
        results.earned[lane, behavior] += weight * notes.earned[behavior, lane]


def _blank_results(count: int, behaviors: int) -> Results:
    earnings, structures = np.zeros((count, behaviors)), np.full((count, behaviors), NOBODY)
    return Results(np.zeros(count), np.zeros(count), earnings, np.zeros(count), structures)
