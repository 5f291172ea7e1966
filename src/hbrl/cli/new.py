"""`hbrl new` and `check`, for a task of one's own."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from hbrl.cli.options import AssignmentsOption


def new(
    name: Annotated[str, typer.Argument(help="The task's name. Its file is NAME.py.")],
    origin: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="TASK", help="Start from mobile, forager, mountain-car or lifting."
        ),
    ] = None,
    map_file: Annotated[
        Path | None, typer.Option("--map", help="The Nav2 map's YAML file, for --from mobile.")
    ] = None,
) -> None:
    """Write a working task in one Python file, to edit into your own."""
    from hbrl.tasks.starters import write_starter

    path = shlex.quote(str(write_starter(name, origin, map_file)))
    print(f"Wrote {path}. Next:\n  hbrl check {path}\n  hbrl train {path}")


def check(
    task: Annotated[str, typer.Argument(help="A task's .py file, or a built-in task.")],
    assignments: AssignmentsOption = None,
    episodes: Annotated[
        int, typer.Option(min=2, max=10_000, help="How many episodes to run in plain Python.")
    ] = 6,
) -> None:
    """Test a task, and name the line of any fault.

    It checks shapes, finite values, indices, repeatability, compiling and idle behaviors.
    """
    from hbrl.runs.progress import compile_notice
    from hbrl.runs.resolving import from_assignment
    from hbrl.runs.subsumption.sense_check import sense_findings
    from hbrl.tasks import load_task
    from hbrl.tasks.checking import findings

    constants = {each.key: each.value for each in map(from_assignment, assignments or ())}
    with compile_notice():
        configured = load_task(task).configured(constants, "--set ")
        found = [*findings(configured, episodes), *sense_findings(configured)]
    for finding in found:
        print(finding)
