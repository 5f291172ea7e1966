"""`hbrl check`."""

from typing import Annotated

import typer

from hbrl.cli.options import AssignmentsOption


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
    from hbrl.tasks import load_task
    from hbrl.tasks.checking import findings

    constants = {each.key: each.value for each in map(from_assignment, assignments or ())}
    with compile_notice():
        found = list(findings(load_task(task).configured(constants, "--set "), episodes))
    for finding in found:
        print(finding)
