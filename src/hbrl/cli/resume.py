"""`hbrl resume`."""

import shlex
import sys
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
    from hbrl.runs.folder import RunFolder
    from hbrl.runs.interruption import Interruption
    from hbrl.runs.progress import outcome, progress_bar
    from hbrl.runs.run import Run
    from hbrl.runs.run_set import RunSet, holds_set

    job = RunSet(path) if holds_set(path) else Run(RunFolder(path))
    with Interruption(patient=False) as stop, progress_bar(job.unit) as progress:
        summary = job.complete(workers, progress, stop.__bool__)
    if summary is None:
        print(f"Stopped. Go on with: hbrl resume {shlex.quote(str(path))}", file=sys.stderr)
        raise typer.Exit(stop.status)
    draw_figures(job, workers)
    if isinstance(job, Run):
        print(outcome(job.training.policy(), summary, path))
    else:
        print(f"{table(summary)}\n\nSaved in {path}")
