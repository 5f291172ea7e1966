"""`hbrl up`."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from hbrl.cli.options import LaunchArguments
from hbrl.registry import gathered
from hbrl.ros.arguments import ARGUMENTS, own_arguments
from hbrl.ros.launch.ros_arguments import cut_out

_LIST = "\n".join(f"{name + ':=':<17} {meaning}" for name, meaning in ARGUMENTS.items())
for _launch in gathered("families"):
    _own = own_arguments(_launch)
    _LIST += f"\n\n\b\nFor {_launch}:"
    _LIST += "".join(f"\n{key + ':=':<17} {text or 'does not apply'}" for key, text in _own.items())


class _WithRosArguments(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        own, ctx.meta["ros"] = cut_out(args)
        return super().parse_args(ctx, own)


def up(
    context: typer.Context,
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
            front_door.up(name, arguments, lambda: bool(interruption), context.meta["ros"])
    raise typer.Exit(interruption.status)


up.parser = _WithRosArguments  # type: ignore[attr-defined]
up.__doc__ = (
    f"{up.__doc__}\n\n\b\n{_LIST}\n\nAny other setting goes the same way: goal:=2.5. After"
    " --ros-args come ROS's own options, such as -r FROM:=TO, -p NAME:=VALUE and --params-file."
)
