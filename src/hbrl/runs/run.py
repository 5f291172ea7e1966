"""Carry one training to its end in its folder, from the start or from its last checkpoint."""

import fcntl
import json
import os
import time
from collections.abc import Callable
from typing import Any

from hbrl.core.errors import InputError
from hbrl.runs.families import start_training
from hbrl.runs.folder import RunFolder, replace_text
from hbrl.runs.formats import FORMAT, check_format
from hbrl.runs.resolving import read_settings
from hbrl.runs.training import Map, Metrics

SAVE_EVERY = 1.0
"""Seconds of work between checkpoints."""


class Run:
    """A training and its folder. Making one and completing it is both to start and to resume."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self.settings = read_settings(folder.settings)
        self.training = start_training(self.settings)
        self.done = 0

    def complete(
        self,
        spread: Map = map,
        progress: Callable[[int, int], None] = lambda _done, _total: None,
        stop: Callable[[], bool] = lambda: False,
    ) -> dict[str, Any]:
        """Do the steps that are left, or until `stop` says so, and return the summary."""
        with self.folder.settings.open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"{self.folder.path}: this run is still going") from None
            self._restore()
            training, saved = self.training, time.monotonic()
            rows: list[Metrics] = []
            while self.done < training.steps and not stop():
                rows.append({training.unit: self.done + 1} | training.advance(self.done, spread))
                self.done += 1
                progress(self.done, training.steps)
                if time.monotonic() - saved > SAVE_EVERY:
                    self._save(rows)
                    rows, saved = [], time.monotonic()
            self._save(rows)
            done = {f"{training.unit}s": self.done, "finished": self.done == training.steps}
            return self.folder.finish(training.policy(), self.settings.seed, done)

    def _save(self, rows: list[Metrics]) -> None:
        size = self.folder.add_metrics(rows)
        state = self.training.state()
        checkpoint = {"format": FORMAT, "done": self.done, "metrics_bytes": size, "state": state}
        replace_text(self.folder.checkpoint, json.dumps(checkpoint))

    def _restore(self) -> None:
        """Go back to the last checkpoint, and drop the metrics that were written after it."""
        path, size = self.folder.checkpoint, 0
        if path.exists():
            try:
                checkpoint = json.loads(path.read_bytes())
                check_format(checkpoint, f"{path}: ")
                self.training.restore(checkpoint["state"])
                self.done, size = int(checkpoint["done"]), int(checkpoint["metrics_bytes"])
            except (ValueError, KeyError, TypeError, AttributeError):
                raise InputError(f"{path}: is damaged, or is from other settings") from None
        if self.folder.add_metrics([]) < size:
            raise InputError(f"{self.folder.metrics}: has lost rows since the last checkpoint")
        os.truncate(self.folder.metrics, size)
