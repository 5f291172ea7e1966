"""The figures that a finished run, or set of runs, leaves in its folder."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name

from hbrl.runs.folder import RunFolder
from hbrl.runs.run import Run
from hbrl.runs.run_set import RunSet
from hbrl.runs.settings import Settings
from hbrl.runs.training import Map

FIGURES = {("trails", "evolution"): "hbrl.reports.trails:draw"}
"""By task and `learn`: a function of the runs by seed, their set's folder if any, and a `Map`."""


def draw_figures(job: Run | RunSet, spread: Map = map) -> None:
    """Draw the figures of finished work, if its task has any."""
    if isinstance(job, Run):
        _draw(job.settings, {job.settings.seed: job.folder}, None, spread)
        return
    for variant in job.variants:
        _draw(variant.settings, job.folders(variant), job.path / variant.folder, spread)


def _draw(
    settings: Settings, runs: Mapping[int, RunFolder], together: Path | None, spread: Map
) -> None:
    if name := FIGURES.get((settings.task, settings.learn)):
        resolve_name(name)(runs, together, spread)
