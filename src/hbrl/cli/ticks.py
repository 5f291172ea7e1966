"""`hbrl ticks`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hbrl.cli.options import AssignmentsOption, NamespaceOption
from hbrl.core.errors import InputError


def ticks(
    bag: Annotated[Path, typer.Argument(metavar="BAG", help="A bag, or a run's folder.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The CSV file; by default standard output.")
    ] = None,
    task: Annotated[
        str | None, typer.Option(help="For a plain bag of sensors: its task, or a settings file.")
    ] = None,
    policy: Annotated[
        Path | None, typer.Option(help="For a plain bag: add what this policy would have done.")
    ] = None,
    assignments: AssignmentsOption = None,
    namespace: NamespaceOption = None,
) -> None:
    """Write a bag's observations, decisions and rewards as CSV, a row for each robot and tick."""
    from hbrl.reports.sources import Source
    from hbrl.reports.tick_table import tick_columns, write_csv
    from hbrl.runs.progress import compile_notice
    from hbrl.runs.resolving import from_assignment

    if out and out.suffix in (".mcap", ".db3", ".zstd", ".yaml", ".py"):
        raise InputError(f"--out: {out}: would get CSV; name a .csv file")
    source = Source(bag, namespace)
    with compile_notice():
        columns = tick_columns(source, task, policy, [*map(from_assignment, assignments or ())])
    for note in source.notes:
        print(f"{bag}: {note}", file=sys.stderr)
    if out is None:
        write_csv(sys.stdout, columns)
        return
    try:
        with out.open("w", encoding="utf-8", newline="") as file:
            write_csv(file, columns)
    except OSError as error:
        raise InputError(f"--out: {out}: {error.strerror}") from None
