"""Whole lives in the twin, compiled: childhood with each reinforcer, then adulthood."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hbrl.core.lanes import WIDTH, Rows, zeros
from hbrl.macro.mind import Pupil
from hbrl.tasks.trails.constants import TrailsConstants
from hbrl.tasks.trails.loops import Start, Tally, adulthood_loop, childhood_loop
from hbrl.tasks.trails.retina import POINTS, input_count
from hbrl.tasks.trails.target import par_rate
from hbrl.tasks.trails.twin import Lives, Twin

Table = NDArray[np.floating[Any]]
"""Results with one life in each row."""


class Outcome(NamedTuple):
    """How some lives went."""

    macro_actions: Table
    """What childhood gave, shape (lives, reinforcers, 2, inputs)."""
    scores: Table
    """Targets reached in the scored cycles, as a share of par, shape (lives, trails)."""
    overall: Table
    """The same over each whole turn, so that the time spent learning counts too."""
    picks: Table
    """Each macro action's share of the scored cycles, shape (lives, trails, reinforcers + 1)."""
    trace: Table
    """The x, y and macro action as each turn ends, shape (lives, trails, traced cycles, 3)."""

    @property
    def fitness(self) -> Table:
        """The mean score over the trails, shape (lives,)."""
        fitness: Table = self.scores.mean(axis=1)
        return fitness


def live(
    constants: TrailsConstants,
    seed: int,
    numbers: Sequence[int],
    genes: ArrayLike,
    spread: Callable[..., Iterable[Outcome]] = map,
    traced: int = 0,
) -> Outcome:
    """Live the numbered lives. Each comes out the same whichever others go with it.

    Args:
        constants: The floor and the lengths of the phases.
        seed: With a life's number, all of its randomness.
        numbers: One for each life.
        genes: Shape (reinforcers, inputs), or (lives, reinforcers, inputs) for one set each.
            With no reinforcers there is no childhood, and only the trainable macro action.
        spread: A `map` that may spread the batches over workers.
        traced: Cycles to trace at the end of each trail's turn.
    """
    genes = np.broadcast_to(np.asarray(genes, np.float32), (len(numbers), *np.shape(genes)[-2:]))
    batches = [
        (numbers[first : first + WIDTH], genes[first : first + WIDTH])
        for first in range(0, len(numbers), WIDTH)
    ]
    outcomes = spread(partial(_live_batch, constants, seed, traced), batches)
    return Outcome(*map(np.concatenate, zip(*outcomes, strict=True)))


def _live_batch(
    constants: TrailsConstants, seed: int, traced: int, batch: tuple[Sequence[int], Table]
) -> Outcome:
    numbers, genes = batch
    filled = [lane % len(numbers) for lane in range(WIDTH)]  # spare lanes repeat a life
    lives = Lives(constants, seed, [numbers[lane] for lane in filled])
    inputs = input_count(lives.floor.trails)
    if genes.shape[-1] != inputs:  # compiled code checks no index
        raise ValueError(f"each reinforcer needs {inputs} genes, not {genes.shape[-1]}")
    reinforcers = zeros(*genes.shape[1:], WIDTH)
    reinforcers[:] = np.moveaxis(genes[filled], 0, -1)
    macro_actions = zeros(len(reinforcers), 2, inputs, WIDTH)
    for k, each in enumerate(reinforcers):
        macro_actions[k] = _childhood(lives, k, each)
    tally = _adulthood(lives, macro_actions, min(traced, constants.adulthood))
    pars = np.array([[par_rate(length)] for length in lives.floor.lengths])
    scores = tally.targets / (constants.scored * pars)
    overall = tally.all_targets / (constants.adulthood * pars)
    results = macro_actions, scores, overall, tally.picks / constants.scored, tally.trace
    return Outcome(*(np.moveaxis(each, -1, 0)[: len(numbers)] for each in results))


def _childhood(lives: Lives, reinforcer: int, genes: Rows) -> Rows:
    pupil, twin = lives.childhood(reinforcer)
    childhood_loop(twin.motion)(twin.arena, _start(pupil, twin), genes, lives.constants.childhood)
    actor: Rows = pupil.weights.actor
    return actor


def _adulthood(lives: Lives, macro_actions: Rows, traced: int) -> Tally:
    pupil, twin = lives.adulthood(macro_actions)
    trails, constants = lives.floor.trails, lives.constants
    picks = zeros(trails, len(macro_actions) + 1, WIDTH)
    tally = Tally(
        zeros(trails, WIDTH), zeros(trails, WIDTH), picks, zeros(trails, traced, 3, WIDTH)
    )
    loop = adulthood_loop(twin.motion, pupil.mind)
    loop(twin.arena, _start(pupil, twin), tally, constants.adulthood, constants.scored)
    return tally


def _start(pupil: Pupil, twin: Twin) -> Start:
    seen, views = zeros(POINTS, WIDTH).view(np.uint32), zeros(2, *twin.sense().shape)
    return Start(pupil.weights, pupil.memory, pupil.key, twin.key, twin.pose, seen, views)
