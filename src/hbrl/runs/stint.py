"""A stint: the steps between two checkpoints. It touches no file, so any machine can do one."""

import json
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from hbrl.core.errors import InputError, check_finite
from hbrl.runs.families import start_training
from hbrl.runs.settings import Settings
from hbrl.runs.training import Map, Metrics, Training

STINT = 1.0
"""The seconds of work after which a stint ends, once its step is done."""

Progress = Callable[[int, int], None]
"""Is told the count done and the total."""
Stop = Callable[[], bool]


class Mark(NamedTuple):
    """How far a training has come."""

    done: int = 0
    state: str = "null"
    """Its state as JSON, which is how it comes back from a checkpoint too."""

    def put_into(self, training: Training) -> None:
        """Bring a fresh training to this point."""
        if self.done:
            training.restore(json.loads(self.state))


class Stint(NamedTuple):
    """What came of a stint."""

    mark: Mark
    rows: list[Metrics]
    policy: str | None = None
    """The policy's file, once the run has finished."""
    results: dict[str, Any] | None = None
    """What the summary says of the run, once it has finished."""


def work(
    training: Training,
    seed: int,
    done: int,
    spread: Map = map,
    progress: Progress = lambda _done, _total: None,
    stop: Stop = lambda: False,
    stretch: float = 1.0,
) -> Stint:
    """Go on with a training that has `done` steps behind it, for `stretch` times `STINT`."""
    rows, end = [], time.monotonic() + stretch * STINT
    while done < training.steps:
        row = {training.unit: done + 1} | training.advance(done, spread)
        done += 1
        check_finite(row, f"{training.unit} {done}: ")
        rows.append(row)
        progress(done, training.steps)
        if stop() or time.monotonic() > end:
            break
    mark = Mark(done, json.dumps(training.state()))
    if done < training.steps:
        return Stint(mark, rows)
    policy = training.policy()
    results = {f"{training.unit}s": done, "finished": True, "scores": policy.compare(seed)}
    return Stint(mark, rows, policy.text(), results)


def work_from(settings: Settings, mark: Mark, where: str) -> Stint:
    """Do a run's next stint from nothing but these arguments, as a worker does."""
    began = time.monotonic()
    try:
        training = start_training(settings)
        mark.put_into(training)
        # Some trainings are slow to restore, and that must stay a small part of the work.
        stretch = max(1.0, 10.0 * (time.monotonic() - began))
        return work(training, settings.seed, mark.done, stretch=stretch)
    except InputError as error:
        raise InputError(f"{where}{error}") from None
