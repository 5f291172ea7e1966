"""`hbrl train`."""

from pathlib import Path
from typing import Annotated

import typer


def train(
    experiment: Annotated[str, typer.Argument(help="A built-in experiment, or a YAML file.")],
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting; the last one counts."),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The seed of all randomness.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run's folder; by default a new one under runs/.")
    ] = None,
) -> None:
    """Learn a policy in the twin."""
    from hbrl.runs.folder import RunFolder
    from hbrl.runs.interruption import Interruption
    from hbrl.runs.progress import outcome, progress_bar
    from hbrl.runs.resolving import Given, from_assignment, from_experiment, resolve
    from hbrl.runs.run import Run

    given = [*from_experiment(experiment), *map(from_assignment, assignments or ())]
    if seed is not None:
        given.append(Given("seed", seed, "--"))
    run = Run(RunFolder.create(resolve(given).changed({"launch": None}), out))
    with Interruption() as interruption, progress_bar(run.training.unit) as progress:
        summary = run.complete(progress=progress, stop=lambda: bool(interruption))
    print(outcome(run.training.policy(), summary, run.folder.path))
    raise typer.Exit(interruption.status)
