"""`hbrl resume`."""

import shlex
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hbrl.cli.options import SchedulerOption, WorkersOption
from hbrl.core.errors import InputError

if TYPE_CHECKING:
    from hbrl.runs.workers import Workers


def resume(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder of a run, or of a set of runs.")
    ],
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Go on from the last checkpoint. The result is that of an unbroken run."""
    from hbrl.runs.cluster import open_workers
    from hbrl.runs.folder import REPRODUCTION

    if (folder / REPRODUCTION).is_file():
        raise InputError(f"{folder}: is a reproduction; give `hbrl reproduce` this folder as --out")
    with open_workers(workers, scheduler) as pool:
        carry_out(folder, pool)


def carry_out(path: Path, workers: "Workers") -> None:
    """Do the work that a folder has left, and print what came of it."""
    from hbrl.reports.figures import draw_figures
    from hbrl.runs.comparison import table
    from hbrl.runs.families import read_policy
    from hbrl.runs.folder import RunFolder
    from hbrl.runs.interruption import Interruption
    from hbrl.runs.progress import SCORING, Forecast, outcome, progress_bar
    from hbrl.runs.run import Run
    from hbrl.runs.run_set import RunSet, holds_set
    from hbrl.runs.stint import Watcher

    job = RunSet(path) if holds_set(path) else Run(RunFolder(path))
    with Interruption(patient=False) as stop, progress_bar(job.unit) as progress:
        forecast = Forecast(job.steps)

        def learning(done: int, total: int) -> None:
            forecast.note(done)
            progress(done, total)

        watcher = Watcher(learning, partial(progress, unit=SCORING), stop.__bool__)
        summary = job.complete(workers, watcher)
    if summary is None:
        print(f"Stopped. Go on with: hbrl resume {shlex.quote(str(path))}", file=sys.stderr)
        raise typer.Exit(stop.status)
    draw_figures(job, workers)
    if isinstance(job, Run):
        print(outcome(read_policy(path), summary, path))
    else:
        print(f"{table(summary)}\n\nSaved in {path}")
