"""Whole lives in the twin, compiled: childhood with each reinforcer, then adulthood."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hbrl.core.compiling import compiled
from hbrl.core.lanes import WIDTH, Rows, Words, zeros
from hbrl.core.lanes_math import Dice
from hbrl.core.lanes_numba import tables, vectors
from hbrl.macro import child
from hbrl.macro.child import reinforce
from hbrl.macro.mind import MacroDecision, Mind, Pupil
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.floor import Arena
from hbrl.robots.camera.motion import Motion, Pose, par_rate, place_target, reach
from hbrl.robots.camera.retina import POINTS, excite, input_count, look
from hbrl.robots.camera.twin import Lives, Twin

Table = NDArray[np.floating[Any]]
"""Results with one life in each row."""


class Start(NamedTuple):
    """A phase's first state. Its loop changes the weights in place."""

    weights: Any
    memory: Any
    mind_key: Words
    world_key: Words
    pose: Pose
    seen: NDArray[np.uint32]
    """Room for the retina's colours, shape (points, lives)."""
    views: Rows
    """Room for the inputs of this cycle and of the previous one, shape (2, inputs, lives)."""


class Tally(NamedTuple):
    """What happened in each trail's turn."""

    all_targets: Rows
    """Targets reached, shape (trails, lives)."""
    targets: Rows
    """Those of them that were reached in the scored cycles."""
    picks: Rows
    """Scored cycles in control, shape (trails, macro actions, lives)."""
    trace: Rows
    """The x, y and macro action of the last few cycles, shape (trails, cycles, 3, lives)."""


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


@cache
def childhood_loop(move: Motion) -> Callable[[Arena, Start, Rows, int], None]:
    """Compile childhood for one kind of motion."""

    def childhood(arena: Arena, start: Start, genes: Rows, cycles: int) -> None:
        arena, start, genes = tables(arena), vectors(start), vectors(genes)
        pose, memory = start.pose, start.memory
        for cycle in range(cycles):
            x = _sense(arena, pose, start, cycle)
            decision = child.act(start.weights, x, Dice(start.mind_key, cycle))
            pose = move(arena, pose, decision.action)
            reward = reinforce(genes, x, memory.decision.action.speed)
            memory = child.learn(start.weights, memory, x, decision, reward)

    return compiled(childhood)


@cache
def adulthood_loop(move: Motion, mind: Mind) -> Callable[[Arena, Start, Tally, int, int], None]:
    """Compile adulthood for one kind of motion and of adult."""
    act, learn, change_task = mind

    def adulthood(arena: Arena, start: Start, tally: Tally, cycles: int, scored: int) -> None:
        arena, start, tally = tables(arena), vectors(start), vectors(tally)
        pose, memory = start.pose, start.memory
        for trail in range(len(arena.lines)):
            first, end = trail * cycles, (trail + 1) * cycles
            target = place_target(arena, trail, Dice(start.world_key, first))
            change_task(start.weights, memory)
            for cycle in range(first, end):
                x = _sense(arena, pose, start, cycle)
                decision = act(start.weights, x, Dice(start.mind_key, cycle))
                reward, target = reach(arena, pose, target, trail, Dice(start.world_key, cycle))
                tally.all_targets[trail] += reward
                if end - cycle <= scored:
                    tally.targets[trail] += reward
                    _count(tally.picks[trail], decision)
                if end - cycle <= tally.trace.shape[1]:
                    _trace(tally.trace[trail, cycle - end], pose, decision)
                pose = move(arena, pose, decision.action)
                memory = learn(start.weights, memory, x, decision, reward)

    return compiled(adulthood)


def _sense(arena: Arena, pose: Pose, start: Start, cycle: int) -> Rows:
    x: Rows = start.views[cycle & 1]
    look(arena, pose, start.seen)
    excite(start.seen, x)
    return x


def _count(picks: Rows, decision: MacroDecision) -> None:
    for k in range(len(picks)):
        picks[k] += (decision.macro == k).astype(np.float32)


def _trace(row: Rows, pose: Pose, decision: MacroDecision) -> None:
    row[0], row[1], row[2] = pose.x, pose.y, decision.macro.astype(np.float32)
