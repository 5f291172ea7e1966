"""`hbrl stand-in`."""

from typing import Annotated

import typer

from hbrl.cli.options import LaunchArguments


def stand_in(
    name: Annotated[
        str, typer.Argument(help="The task whose robots to play: its file, or its name.")
    ],
    arguments: LaunchArguments = None,
    delay: Annotated[float, typer.Option(min=0, max=5, help="Seconds, each way.")] = 0.02,
    loss: Annotated[float, typer.Option(min=0, max=1, help="The share of messages lost.")] = 0.02,
    rate: Annotated[
        float | None,
        typer.Option(min=1, max=2000, help="Readings a second; by default one a tick."),
    ] = None,
    split: Annotated[bool, typer.Option("--split", help="Give each joint a message.")] = False,
    light: Annotated[float, typer.Option(min=0, max=4, help="Scales a camera's pixels.")] = 1.0,
    pixel_noise: Annotated[
        float, typer.Option(min=0, max=255, help="A camera's noise, on a scale of 255.")
    ] = 0.0,
    lag: Annotated[
        float, typer.Option(min=0, max=5, help="The time constant with which it follows commands.")
    ] = 0.0,
    gains: Annotated[
        list[float] | None,
        typer.Option("--gain", min=0, max=10, help="Scales commands. Repeat it for each field."),
    ] = None,
) -> None:
    """Play real robots' drivers, to rehearse backend:=hardware with.

    It runs Gazebo or the twin behind their topics, in a ROS domain of its own. It takes the
    arguments of `hbrl up`, such as config:=FILE.
    """
    from hbrl.ros.launch.installation import require_ros
    from hbrl.runs.interruption import Interruption

    with Interruption() as interruption:
        require_ros()
        from hbrl.ros.stand_in import Flaws, run

        flaws = Flaws(delay, loss, rate, split, light, pixel_noise, lag, gains or ())
        run(name, arguments or [], flaws, lambda: bool(interruption))
    raise typer.Exit(interruption.status)
