"""`hbrl new`."""

import shlex
from typing import Annotated

import typer


def new(
    name: Annotated[str, typer.Argument(help="The task's name. Its file is NAME.py.")],
    origin: Annotated[
        str | None,
        typer.Option("--from", metavar="TASK", help="Start from forager, mountain-car or lifting."),
    ] = None,
) -> None:
    """Write a working task in one Python file, to edit into your own."""
    from hbrl.tasks.starters import write_starter

    path = shlex.quote(str(write_starter(name, origin)))
    print(f"Wrote {path}. Next:\n  hbrl check {path}\n  hbrl train {path}")
