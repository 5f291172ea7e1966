"""The figures that a finished run, or set of runs, leaves in its folder."""

from collections.abc import Mapping
from pathlib import Path

from hbrl.registry import part_of
from hbrl.runs.folder import RunFolder
from hbrl.runs.run import Run
from hbrl.runs.run_set import RunSet
from hbrl.runs.settings import Settings
from hbrl.runs.training import Map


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
    if draw := part_of(settings.task, "figures"):
        draw(settings, runs, together, spread)
