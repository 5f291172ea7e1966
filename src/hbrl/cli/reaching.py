"""How the commands that talk to a running graph find it."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from hbrl.ros.console import Console

Namespace = Annotated[str, typer.Option(help="The run's namespace.", show_default=False)]
Domain = Annotated[
    int | None, typer.Option(min=0, max=232, help="The run's ROS domain; by default the shell's.")
]


def reach(namespace: str, domain: int | None) -> "AbstractContextManager[Console]":
    """Open a console, or say that ROS 2 is missing."""
    from hbrl.ros.installation import require_ros

    require_ros()
    from hbrl.ros.console import console

    return console(namespace, domain)
