"""`hbrl watch`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from hbrl.cli.reaching import Domain, Namespace, reach

if TYPE_CHECKING:
    from rich.table import Table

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

    from hbrl.runs.topics import NODE_MARK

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
