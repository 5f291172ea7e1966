"""`hbrl up`."""

from typing import Annotated

import typer

from hbrl.cli.options import LaunchArguments
from hbrl.registry import gathered
from hbrl.ros.launch.arguments import ARGUMENTS, own_arguments

_LIST = "\n".join(f"{name + ':=':<17} {meaning}" for name, meaning in ARGUMENTS.items())
for _launch in gathered("families"):
    _own = own_arguments(_launch)
    _LIST += f"\n\n\b\nFor {_launch}:"
    _LIST += "".join(f"\n{key + ':=':<17} {text or 'does not apply'}" for key, text in _own.items())


def up(
    name: Annotated[
        str, typer.Argument(help="A task's file, or a built-in task such as lifting or mux.")
    ],
    arguments: LaunchArguments = None,
    separate: Annotated[
        bool, typer.Option("--separate", help="The same as use_composition:=false.")
    ] = False,
) -> None:
    """Run a launch's ROS 2 nodes. A simulation keeps them all in one process."""
    from hbrl.runs.interruption import Interruption

    with Interruption() as interruption:
        from hbrl.ros.launch import up as front_door
        from hbrl.runs.progress import compile_notice

        with compile_notice():
            arguments = [*(arguments or []), *["use_composition:=false"] * separate]
            front_door.up(name, arguments, lambda: bool(interruption))
    raise typer.Exit(interruption.status)


up.__doc__ = f"{up.__doc__}\n\n\b\n{_LIST}\n\nAny other setting goes the same way: goal:=2.5."
