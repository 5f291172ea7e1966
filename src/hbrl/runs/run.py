"""Carry one training to its end in its folder, from the start or from its last checkpoint."""

from typing import Any

from hbrl.core.errors import InputError
from hbrl.runs.checkpoint import Checkpoint
from hbrl.runs.families import start_training
from hbrl.runs.folder import RunFolder, locked
from hbrl.runs.resolving import read_settings
from hbrl.runs.run_set import holds_set
from hbrl.runs.stint import Watcher, work
from hbrl.runs.training import Map


class Run:
    """A training and its folder. Making one and completing it is both to start and to resume."""

    def __init__(self, folder: RunFolder) -> None:
        if not folder.settings.is_file():
            raise InputError(f"{folder.path}: is not a run's folder, which holds a settings.yaml")
        self.folder = folder
        self.settings = read_settings(folder.settings)
        if self.settings.launch is not None:
            raise InputError(
                f"{folder.path}: was run over ROS, and has no checkpoint; go on from its policy"
                f" in a new launch, with policy:={folder.policy}"
            )
        self.training = start_training(self.settings)
        self.unit, self.steps = self.training.unit, self.training.steps

    def complete(self, spread: Map = map, watcher: Watcher | None = None) -> dict[str, Any] | None:
        """Do the steps that are left and return the summary, or None if it was stopped first."""
        watcher = watcher or Watcher()
        path, seed = self.folder.path, self.settings.seed
        # A set locks only its own folder, and with it all its runs.
        with locked(next(filter(holds_set, path.resolve().parents[:2]), path)):
            saved = Checkpoint(self.folder, self.settings)
            saved.mark.put_into(self.training)
            while saved.summary is None and not watcher.stop():
                saved.save(work(self.training, seed, saved.mark.done, spread, watcher))
            if saved.summary is None and saved.mark.done:
                self.folder.save_policies(self.training.conclude().files())
            return saved.summary
