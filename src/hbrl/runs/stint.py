"""A stint: the steps between two checkpoints. It touches no file, so any machine can do one."""

import json
import time
from contextlib import suppress
from typing import Any, NamedTuple

from hbrl.core.errors import InputError, check_finite
from hbrl.runs.conclusion import Progress, Stop, StoppedError
from hbrl.runs.families import start_training
from hbrl.runs.settings import Settings
from hbrl.runs.training import Map, Metrics, Training

STINT = 1.0
"""The seconds of work after which a stint ends, once its step is done."""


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
    files: dict[str, str] = {}
    """The text of the run's policies, by the names of their files, once the run has finished."""
    results: dict[str, Any] | None = None
    """What the summary says of the run, once it has finished."""


class Watcher(NamedTuple):
    """Whoever follows a run, and may stop it."""

    learning: Progress = lambda _done, _total: None
    scoring: Progress = lambda _done, _total: None
    """Is told of the episodes that score the result."""
    stop: Stop = lambda: False


def work(
    training: Training,
    seed: int,
    done: int,
    spread: Map = map,
    watcher: Watcher = Watcher(),  # noqa: B008 - it cannot change
    stretch: float = 1.0,
) -> Stint:
    """Go on with a training for `stretch` times `STINT`, and score it if it finishes.

    Args:
        training: The training, as it is after `done` steps.
        seed: The run's seed.
        done: How many steps it has behind it.
        spread: Where its work may go.
        watcher: Is told of the progress, and asked whether to stop.
        stretch: How many times the usual length this stint is.
    """
    rows, end = [], time.monotonic() + stretch * STINT
    while done < training.steps:
        for row in training.advance_many(done, spread):
            done = row[training.unit]
            check_finite(row, f"{training.unit} {done}: ")
            rows.append(row)
        watcher.learning(done, training.steps)
        if watcher.stop() or time.monotonic() > end:
            break
    stint = Stint(Mark(done, json.dumps(training.state())), rows)
    if done == training.steps:
        with suppress(StoppedError):  # A resume scores it.
            conclusion, scores = training.conclude().scored(seed, watcher.scoring, watcher.stop)
            results = {f"{training.unit}s": done, "finished": True, **scores}
            return stint._replace(files=conclusion.files(), results=results)
    return stint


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
