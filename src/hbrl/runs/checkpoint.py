"""Write a run's stints into its folder, in an order that a kill at any moment cannot spoil."""

import hashlib
import json
import os
from functools import cached_property
from typing import Any

from hbrl.core.errors import InputError
from hbrl.runs.folder import RunFolder, read_json, replace_text
from hbrl.runs.formats import CHECKPOINT, FORMAT, migrated
from hbrl.runs.resolving import read_settings
from hbrl.runs.settings import Settings
from hbrl.runs.stint import Mark, Stint
from hbrl.runs.yaml_file import read_mapping


class Checkpoint:
    """The last point that a run has saved. Making one reads it, and changes no file."""

    def __init__(self, folder: RunFolder, settings: Settings) -> None:
        self.folder, self.settings = folder, settings
        self.mark, self._metrics_bytes = Mark(), 0
        self.summary: dict[str, Any] | None = None
        """The run's summary, if it has finished."""
        if folder.checkpoint.exists():
            self._read()
        elif folder.summary.exists():
            self.summary = read_json(folder.summary)

    def save(self, stint: Stint) -> None:
        """Write the rows, then the checkpoint that counts them in, and the summary last."""
        folder = self.folder
        if folder.metrics.exists():
            os.truncate(folder.metrics, self._metrics_bytes)  # rows that a kill left uncounted
        self.mark, self._metrics_bytes = stint.mark, folder.add_metrics(stint.rows)
        with folder.metrics.open("rb") as metrics:
            os.fsync(metrics.fileno())
        body = {"done": self.mark.done, "metrics_bytes": self._metrics_bytes}
        body |= {"state": json.loads(self.mark.state)}
        head = {"format": FORMAT, "settings": self._settings_digest, "digest": _digest(body)}
        replace_text(folder.checkpoint, json.dumps(head | body))
        if stint.results is not None:
            folder.save_policies(stint.files)
            self.summary = folder.summarise(self.settings.task, self.settings.seed, stint.results)

    def _read(self) -> None:
        folder, stored = self.folder, read_json(self.folder.checkpoint)
        body = {key: stored.get(key) for key in ("done", "metrics_bytes", "state")}
        if stored.get("digest") != _digest(body):
            raise InputError(f"{folder.checkpoint}: is damaged; delete it to start the run again")
        if stored.get("settings") != self._settings_digest:
            raise InputError(
                f"{folder.settings}: has changed since the run began; put it back, or go on"
                " in a new run with --set policy=FOLDER"
            )
        if read_settings(folder.settings) != self.settings.changed({"format": FORMAT}):
            raise InputError(
                f"{folder.settings}: is not what its set's runs.json asks for, which has changed"
                " since the run began; put that back"
            )
        stored = migrated(stored, CHECKPOINT, f"{folder.checkpoint}: ")
        self.mark = Mark(stored["done"], json.dumps(stored["state"]))
        self._metrics_bytes = stored["metrics_bytes"]
        if folder.summary.exists():
            self.summary = read_json(folder.summary)
        elif not folder.metrics.exists() or folder.metrics.stat().st_size < self._metrics_bytes:
            raise InputError(f"{folder.metrics}: has lost rows since the last checkpoint")

    @cached_property
    def _settings_digest(self) -> str:
        """A digest of the values that settings.yaml holds, whichever release wrote it.

        Keys and defaults that a later release adds are not in the file, so they change nothing.
        """
        first = ("format", "task", "learn", "seed", "constants", "hardware", "launch", "policy")
        return _digest(dict.fromkeys(first) | read_mapping(self.folder.settings))


def _digest(values: Any) -> str:
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:16]
