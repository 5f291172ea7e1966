"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

ControllerArgument = Annotated[
    list[Path],
    typer.Argument(metavar="POLICY", help="A policy file, a run's folder, or twist_mux files."),
]
MuxNamespaceOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Which robot's mux, of twist_mux files that set several."),
]
LaunchArguments = Annotated[
    list[str] | None, typer.Argument(metavar="KEY:=VALUE", help="Any number of launch arguments.")
]
WorkersOption = Annotated[
    int | None,
    typer.Option(min=1, max=1024, help="How many processes may work; by default one a core."),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Send the work to this dask.distributed scheduler."),
]
AssignmentsOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting; the last one counts."),
]
NamespaceOption = Annotated[
    str | None, typer.Option(help="Which run of a bag that holds several; by default the first.")
]
