"""What a finished experiment has left in its folder, as arrays with one row for each run."""

from functools import cached_property
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.errors import InputError
from hbrl.reports.subject import History, read_history
from hbrl.runs.folder import RunFolder, read_json
from hbrl.runs.run_set import RunSet

METHOD = "method"
"""The key by which a set names its variants."""
ANALYSIS = "analysis.json"


class Evidence:
    """A finished set of runs, and what was measured on them afterwards."""

    def __init__(self, runs: RunSet) -> None:
        self.path = runs.path
        self.folders = {each.values.get(METHOD, ""): runs.folders(each) for each in runs.variants}
        """By method, and then by seed. A set of one method names it with the empty string."""

    def score(self, method: str, policy: str, key: str) -> Floats:
        """Return a score of the frozen policy, `learned` or `hand_design`, shape (runs,)."""
        summaries = (read_json(each.summary) for each in self.folders[method].values())
        return np.array([each["scores"][policy][key] for each in summaries])

    def curve(self, method: str, key: str) -> Floats:
        """Return a column of metrics.csv, shape (runs, steps)."""
        return np.array([each.curves[key] for each in self.histories[method]])

    def analysed(self, key: str) -> Floats:
        """Return a number that the analysis has for each run, shape (runs,)."""
        return np.array([each[key] for each in self.analysis["runs"]])

    @cached_property
    def histories(self) -> dict[str, list[History]]:
        """Each run's metrics, by method."""
        return {method: [*map(_history, runs.values())] for method, runs in self.folders.items()}

    @cached_property
    def analysis(self) -> dict[str, Any]:
        """The results of the experiment's analysis."""
        return read_json(self.path / ANALYSIS)


def _history(folder: RunFolder) -> History:
    history = read_history(folder.metrics)
    if history is None:
        raise InputError(f"{folder.metrics}: is lost; delete {folder.path} to run it again")
    return history
