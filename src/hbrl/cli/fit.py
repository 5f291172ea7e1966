"""`hbrl fit`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hbrl.cli.options import AssignmentsOption
from hbrl.cli.tables import table

if TYPE_CHECKING:
    from hbrl.fitting.fit import Fit


def fit(
    task: Annotated[
        str, typer.Argument(metavar="TASK", help="A task's file or name, or a settings file.")
    ],
    bags: Annotated[
        list[Path],
        typer.Argument(metavar="BAG...", help="Runs' folders, or any bags of the robot's topics."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The settings file to write. A picture goes beside it."),
    ] = None,
    assignments: AssignmentsOption = None,
    namespace: Annotated[
        str | None, typer.Option(help="Which robot, in bags that hold several.")
    ] = None,
) -> None:
    """Find the uncertain constants with which the twin moves as the robot did."""
    from hbrl.fitting.fit import fit_bags
    from hbrl.runs.progress import compile_notice
    from hbrl.runs.resolving import from_assignment, from_experiment

    given = [*from_experiment(task), *map(from_assignment, assignments or ())]
    with compile_notice():
        found = fit_bags(given, bags, out, namespace)
    for note in found.notes:
        print(note, file=sys.stderr)
    print("\n".join(_worded(found)))
    if out:
        print(f"\nWrote {out} and {out.with_suffix('.png')}. Train on it: hbrl train {out}")


def _worded(found: "Fit") -> list[str]:
    rows = [
        [name, f"{each.before:g}", f"{each.value:g}", f"{each.low:g} to {each.high:g}"]
        for name, each in found.constants.items()
        if each.told
    ]
    lines = [f"The robot moves for {found.seconds:,.0f} s. A quarter of that was held out."]
    lines += table(["constant", "before", "fitted", "95% interval"], rows) if rows else []
    if untold := [name for name, each in found.constants.items() if not each.told]:
        lines += ["", f"The bag cannot tell {', '.join(untold)}. Each stays as it was."]
    rows = [[name, *(f"{x:.3g}" for x in pair)] for name, pair in found.errors.items()]
    lines += ["", f"RMS error of prediction on the held-out part, up to {found.horizon:g} s ahead:"]
    return lines + table(["field", "before", "after"], rows)[1:]
