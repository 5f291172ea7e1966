"""`hbrl train`."""

from pathlib import Path
from typing import Annotated

import typer

from hbrl.cli.options import AssignmentsOption, SchedulerOption, WorkersOption
from hbrl.cli.resume import carry_out


def train(
    experiment: Annotated[
        str,
        typer.Argument(
            help="A built-in experiment such as lifting-structure, a settings file, or a .py task."
        ),
    ],
    assignments: AssignmentsOption = None,
    seed: Annotated[int | None, typer.Option(help="The seed of all randomness.")] = None,
    runs: Annotated[
        int | None,
        typer.Option(min=1, help="Repeat on this many seeds, counting up, and summarise them."),
    ] = None,
    sweeps: Annotated[
        list[str] | None,
        typer.Option("--sweep", metavar="KEY=A,B", help="Run each value on the same seeds."),
    ] = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder to fill; by default a new one under runs/.")
    ] = None,
) -> None:
    """Learn a policy in the twin."""
    from hbrl.runs.cluster import open_workers
    from hbrl.runs.folder import RunFolder
    from hbrl.runs.resolving import Given, from_assignment, from_experiment
    from hbrl.runs.run_set import create_set
    from hbrl.runs.sweep import variants
    from hbrl.runs.unused import discarded_if_refused

    given = [*from_experiment(experiment), *map(from_assignment, assignments or ())]
    if seed is not None:
        given.append(Given("seed", seed, "--"))
    wanted = variants(given, sweeps or ())
    with open_workers(workers, scheduler) as pool:
        if runs or sweeps:
            path = create_set(wanted, runs or 1, out)
        else:
            path = RunFolder.create(wanted[0].settings, out).path
        with discarded_if_refused(path):
            carry_out(path, pool)
