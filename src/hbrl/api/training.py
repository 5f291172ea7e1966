"""`hbrl.train`."""

import os
from pathlib import Path
from typing import Any

from hbrl.api.policy import Policy, load_policy
from hbrl.core.cleanup import cleaned_up
from hbrl.runs.folder import RunFolder
from hbrl.runs.resolving import Given, from_experiment
from hbrl.runs.run import Run
from hbrl.runs.sweep import variants
from hbrl.runs.unused import discarded_if_refused
from hbrl.runs.workers import local_workers
from hbrl.tasks.blame import blaming


@cleaned_up()
def train(
    experiment: str | Path,
    *,
    out: str | Path | None = None,
    workers: int | None = None,
    **settings: Any,
) -> Policy:
    """Learn a policy in the twin, as `hbrl train` does, and print nothing.

    Args:
        experiment: A task's file, a built-in experiment, or a YAML file.
        out: The folder to fill; by default a new one under runs/.
        workers: How many cores it may use; by default all.
        **settings: Whatever `--set` takes, such as `seed`, `episodes` or a task's constant.
    """
    given = from_experiment(os.fspath(experiment))
    given += [Given(key, _as_typed(value)) for key, value in settings.items()]
    with blaming(), local_workers(workers) as pool:
        (only,) = variants(given, ())
        folder = RunFolder.create(only.settings, None if out is None else Path(out))
        with discarded_if_refused(folder.path):
            Run(folder).complete(pool)
    return load_policy(folder.path)


def _as_typed(value: Any) -> Any:
    """Name a policy or a file as `--set` would."""
    value = value.path if isinstance(value, Policy) else value
    return str(value) if isinstance(value, Path) else value
