"""`hbrl jog`."""

from typing import Annotated

import typer

from hbrl.cli.reaching import Domain, Namespace, reach


def jog(
    robot: Annotated[int, typer.Argument(min=0, help="The robot's number, from 0.")],
    speed: Annotated[float, typer.Option(help="Up or forward, in m/s.")] = 0.0,
    turn: Annotated[float, typer.Option(help="To the left, in rad/s.")] = 0.0,
    seconds: Annotated[float, typer.Option(min=0, max=60, help="For how long.")] = 1.0,
    namespace: Namespace = "",
    domain: Domain = None,
) -> None:
    """Move one real robot by hand, no faster than its jog_speed. The robots must be disabled."""
    from hbrl.runs.interruption import Interruption

    with Interruption() as interruption, reach(namespace, domain) as console:
        console.jog(robot, speed, turn, seconds, lambda: bool(interruption))
    raise typer.Exit(interruption.status)
