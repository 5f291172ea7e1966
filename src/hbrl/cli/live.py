"""`hbrl call`, `jog` and `watch`, which reach a run that is going on."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hbrl.core.errors import InputError, unknown

if TYPE_CHECKING:
    from rich.table import Table

    from hbrl.ros.console import Console

Namespace = Annotated[str, typer.Option(help="The run's namespace.", show_default=False)]
Domain = Annotated[
    int | None, typer.Option(min=0, max=232, help="The run's ROS domain; by default the shell's.")
]


def reach(namespace: str, domain: int | None) -> "AbstractContextManager[Console]":
    """Open a console, or say that ROS 2 is missing."""
    from hbrl.ros.launch.installation import require_ros

    require_ros()
    from hbrl.ros.console import console

    return console(namespace, domain)


SERVICES = {
    "enable": "let real robots move",
    "disable": "stop them",
    "reset": "clear a trip, which leaves them disabled",
    "pause": "have the robots stand",
    "resume": "go on",
    "freeze": "run the best policy so far, and stop learning",
    "unfreeze": "learn again",
    "save": "write the policy to a new file in the run's folder",
    "load": "run the policy in FILE, and stop learning",
}


def call(
    service: Annotated[str, typer.Argument(help="What to ask for.")],
    file: Annotated[Path | None, typer.Argument(help="For load: a policy file.")] = None,
    namespace: Namespace = "",
    domain: Domain = None,
) -> None:
    """Call one of a running launch's services."""
    if service not in SERVICES:
        raise InputError(unknown("service", service, SERVICES))
    if (service == "load") != (file is not None):
        raise InputError("load takes a policy file, and no other service does")
    with reach(namespace, domain) as console:
        print(console.load(str(file.absolute())) if file else console.call(service))


call.__doc__ = f"{call.__doc__}\n\n\b\n" + "\n".join(f"{x:<9} {y}" for x, y in SERVICES.items())


def jog(
    robot: Annotated[int, typer.Argument(min=0, help="The robot's number, from 0.")],
    speed: Annotated[
        float, typer.Option(help="Up or forward, or of a joint, in m/s or rad/s.")
    ] = 0.0,
    field: Annotated[
        int, typer.Option(min=0, max=63, help="Which joint, or field of the command, from 0.")
    ] = 0,
    turn: Annotated[float, typer.Option(help="To the left, in rad/s.")] = 0.0,
    seconds: Annotated[float, typer.Option(min=0, max=60, help="For how long.")] = 1.0,
    namespace: Namespace = "",
    domain: Domain = None,
) -> None:
    """Move one real robot by hand, no faster than its jog_speed. The robots must be disabled."""
    from hbrl.runs.interruption import Interruption

    with Interruption() as interruption, reach(namespace, domain) as console:
        console.jog(robot, [0.0] * field + [speed], turn, seconds, lambda: bool(interruption))
    raise typer.Exit(interruption.status)


STYLES = ("green", "yellow", "bold red", "bold red")
"""By a diagnostic's level."""
MOST_VALUES = 8


def watch(
    once: Annotated[bool, typer.Option("--once", help="Print one view, and end.")] = False,
    namespace: Namespace = "",
    domain: Domain = None,
) -> None:
    """Show who controls each robot, and how each node is. It joins a running launch."""
    from rich.live import Live

    from hbrl.runs.interruption import Interruption

    with Interruption() as interruption, reach(namespace, domain) as console, Live() as live:
        for statuses in console.watch(lambda: bool(interruption)):
            live.update(_table(statuses))
            if once:
                break
    raise typer.Exit(interruption.status)


def _table(statuses: list[Any]) -> "Table":
    from rich.table import Table
    from rich.text import Text

    from hbrl.bags.topics import NODE_MARK

    table = Table("node", "state", "controller", "", box=None)
    for status in statuses:
        values = {each.key: each.value for each in status.values}
        values.pop("state", None)
        controller = values.pop("controller", "")
        rest = "  ".join(f"{key} {value}" for key, value in list(values.items())[:MOST_VALUES])
        table.add_row(
            Text(status.name.removeprefix(NODE_MARK)),
            Text(status.message, STYLES[min(ord(status.level), 3)]),
            Text(controller, "bold"),
            Text(rest, "dim"),
        )
    return table
