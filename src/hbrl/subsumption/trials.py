"""Run many episodes of a twin, each with a structure and constants of its own, on all cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hbrl.core.arrays import Floats, Integers, borrowed
from hbrl.core.columns import rolled
from hbrl.core.experience import NO_ACTION, NOBODY, Experience
from hbrl.core.task import Task
from hbrl.subsumption.batch import Batch, Note, Tick, blank_batch, lane_count, twin_batch
from hbrl.subsumption.batch_arbitration import set_structure
from hbrl.subsumption.policy import Policy, choices_of
from hbrl.subsumption.tick import totals

TICKS_A_THREAD = 20_000
"""The fewest ticks that are worth handing to another thread."""


class Trials(NamedTuple):
    """Some episodes to run. The first axis of each array counts them."""

    structures: Integers
    """(trials, behaviors): the behaviors of each structure, top layer first, and then -1s."""
    tuned: Floats
    """(trials, tunables): the value of each of the task's `tunables`."""
    starts: Integers
    """(trials,): trials with one number begin in one state and meet the same noise."""


class Outcomes(NamedTuple):
    """What came of some `Trials`, in their order."""

    reward: Floats
    """(trials,)."""
    performance: Floats
    """(trials,): the task's score. It is only reported, and is 0 for a learner."""
    measures: Floats
    """(trials, measures): the costs that must not rise."""
    controlled: Integers
    """(trials, behaviors + 1): in how many robots' ticks each one had control, and last nobody."""
    active: Integers
    """(trials, behaviors + 1): the behaviors that were active at any of those ticks, whether in
    the structure or not, as a set in which behavior b is the bit 1 << b."""


Rows = TypeVar("Rows", Trials, Outcomes)


def rows_of(rows: Rows, which: slice | Integers) -> Rows:
    """Return some of the trials, or of their outcomes."""
    parts: list[Any] = [part[which] for part in rows]
    return type(rows)(*parts)


def trials_of(task: Task, policy: Policy, starts: Integers) -> Trials:
    """Make the trials of one policy from these starts."""
    structure = np.full(len(task.behaviors), NOBODY)
    structure[: len(policy.structure)] = policy.structure
    each = len(starts), 1
    return Trials(np.tile(structure, each), np.tile(policy.tuned, each), starts)


def blank_outcomes(task: Task, count: int) -> Outcomes:
    """Make room for the outcomes of some trials."""
    reward, performance = np.zeros((2, count))
    controlled, active = np.zeros((2, count, len(task.behaviors) + 1), np.int64)
    return Outcomes(reward, performance, np.zeros((count, len(task.measures))), controlled, active)


def outcome_of(task: Task, experience: Experience) -> Outcomes:
    """Return the outcome of an episode that ran alone, bit for bit as a `TrialRunner` gives it."""
    outcome, sums = blank_outcomes(task, 1), totals(task, experience)
    outcome.reward[0], outcome.measures[0] = sums[0], sums[1:]
    active = (experience.choices != NO_ACTION) @ (1 << np.arange(len(task.behaviors)))
    np.add.at(outcome.controlled[0], experience.controllers, 1)
    np.bitwise_or.at(outcome.active[0], experience.controllers, active)
    return outcome


class TrialRunner:
    """Runs trials side by side, on the vector lanes of a task that compiles.

    Args:
        task: The task.
        policy: Its tables, which must not explore, are those of every trial.
        seed: With a start's number, it names the start state and the noise.
        log: False saves time, and leaves `controlled` and `active` at zero.
    """

    def __init__(self, task: Task, policy: Policy, seed: int, *, log: bool = True) -> None:
        self._task, self._seed, self._log = task, seed, log
        self._choices = choices_of(policy.tables)[:, np.newaxis]
        self._run = task.runnable(_in_batches(task, policy.tabled.tolist()))

    def __call__(self, trials: Trials, threads: int = 1) -> Outcomes:
        """Run the trials. Their outcomes do not depend on the number of threads."""
        task, count, lanes = self._task, len(trials.starts), lane_count(self._task)
        outcomes = blank_outcomes(task, count)
        shares = max(1, min(threads, count * task.constants.ticks // TICKS_A_THREAD))
        size = lanes * max(1, -(-count // (lanes * shares)))

        def run_from(first: int) -> None:
            batch, share = blank_batch(task), slice(first, first + size)
            batch.seeds[:], batch.policies.choices[:] = self._seed, self._choices
            log = _Log(self._log, *np.zeros((2, len(task.behaviors) + 1, lanes), np.int64))
            self._run(rows_of(trials, share), rows_of(outcomes, share), batch, log, task.record)

        firsts = range(0, count, size)
        if len(firsts) > 1:
            with ThreadPoolExecutor(len(firsts) - 1) as pool:
                others = pool.map(run_from, firsts[1:])
                run_from(0)
                list(others)
        else:
            run_from(0)
        return outcomes


class _Log(NamedTuple):
    """`Outcomes.controlled` and `Outcomes.active` of one batch, with the lane as the last axis."""

    wanted: bool
    controlled: Integers
    active: Integers


def _in_batches(task: Task, tabled: list[int]) -> Callable[..., None]:
    lanes = lane_count(task)
    run_batch = twin_batch(
        task, tabled, _logging(len(task.behaviors), task.constants.robots, lanes)
    )

    def run(trials: Trials, outcomes: Outcomes, batch: Batch, log: _Log, c: Any) -> None:
        count = len(trials.starts)
        for first in range(0, count, lanes):
            for lane in range(lanes):
                rolled()
                _load(trials, min(first + lane, count - 1), batch, lane)
            run_batch(batch, log, c)
            for lane in range(lanes):
                rolled()
                _unload(batch, log, lane, outcomes, min(first + lane, count - 1))

    return run


@cache
def _logging(behaviors: int, robots: int, lanes: int) -> Note:
    def note(given: _Log, tick: Tick) -> None:
        log, (controllers, active) = borrowed((given, (tick.controllers, tick.active)))
        for row in range(behaviors + 1 if log.wanted else 0):
            controller = row if row < behaviors else NOBODY
            for robot in range(robots):
                for lane in range(lanes):
                    rolled()
                    controls = controllers[robot, lane] == controller
                    log.controlled[row, lane] += controls
                    log.active[row, lane] |= active[robot, lane] * controls

    return note


def _load(trials: Trials, trial: int, batch: Batch, lane: int) -> None:
    batch.starts[lane] = trials.starts[trial]
    set_structure(batch.policies, lane, trials.structures[trial])
    for number in range(trials.tuned.shape[1]):
        batch.policies.tuned[number, lane] = trials.tuned[trial, number]


def _unload(batch: Batch, log: _Log, lane: int, outcomes: Outcomes, trial: int) -> None:
    outcomes.reward[trial] = batch.reward[lane]
    outcomes.performance[trial] = batch.performance[lane]
    for measure in range(len(batch.measures)):
        outcomes.measures[trial, measure] = batch.measures[measure, lane]
    for row in range(len(log.controlled)):
        outcomes.controlled[trial, row] = log.controlled[row, lane]
        outcomes.active[trial, row] = log.active[row, lane]
        log.controlled[row, lane] = log.active[row, lane] = 0
