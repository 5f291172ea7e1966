"""`hbrl reproduce`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hbrl.cli.options import SchedulerOption, WorkersOption

if TYPE_CHECKING:
    from hbrl.runs.run_set import RunSet
    from hbrl.runs.workers import Workers


def reproduce(
    quick: Annotated[
        bool, typer.Option("--quick", help="Run a small version, which tests no claim.")
    ] = False,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Run only thesis, paper, or an experiment; repeatable."),
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=10**18, help="The seed of each experiment's first run.")
    ] = 0,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder to fill or go on in; by default a new one under runs/."),
    ] = None,
) -> None:
    """Run the published experiments, and say which claims hold."""
    from hbrl.reproduce.reproduction import Reproduction, chosen
    from hbrl.reproduce.results import PAGE, Results
    from hbrl.runs.cluster import open_workers
    from hbrl.runs.folder import locked
    from hbrl.runs.progress import compile_notice

    experiments = chosen(only or ())
    with open_workers(workers, scheduler) as pool:
        reproduction = Reproduction.claim(out, quick, seed)
        with locked(reproduction.path):
            left = [each for each in experiments if not reproduction.finished(each)]
            go_on = f"Go on with: {reproduction.command(only or ())}"
            if left:
                _say(f"{_forecast(reproduction.forecast(left))} Ctrl-C loses nothing. {go_on}")
            for place, experiment in enumerate(left, start=1):
                _say(f"{place} of {len(left)}: {experiment.title}")
                runs = reproduction.runs(experiment)
                _complete(runs, pool, go_on)
                with compile_notice():
                    experiment.conclude(runs, pool)
            results = Results(reproduction)
            results.save()
    print(f"{results.text()}\n\nSaved in {reproduction.path / PAGE}")


def _complete(runs: "RunSet", workers: "Workers", go_on: str) -> None:
    from hbrl.runs.interruption import Interruption
    from hbrl.runs.progress import progress_bar
    from hbrl.runs.stint import Watcher

    with Interruption(patient=False) as stop, progress_bar(runs.unit) as progress:
        runs.complete(workers, Watcher(progress, stop=stop.__bool__))
    if stop:
        _say(f"Stopped. {go_on}")
        raise typer.Exit(stop.status)


def _forecast(seconds: float) -> str:
    span = "under a minute" if seconds < 60 else f"about {seconds / 60:.0f} min"
    return f"This takes {span} of one fast core's time, which the workers share."


def _say(line: str) -> None:
    print(line, file=sys.stderr)
