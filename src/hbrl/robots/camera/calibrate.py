"""`hbrl calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from hbrl.core.errors import InputError


def calibrate(
    frames: Annotated[
        list[Path],
        typer.Argument(
            help="PNG or JPEG frames from the robot's camera, which together show every colour."
        ),
    ],
    corners: Annotated[
        tuple[str, str, str, str],
        typer.Option(
            metavar="X,Y X,Y X,Y X,Y",
            help="The pixels at the far left, far right, near right and near left corners of the"
            " floor from 20 to 60 cm ahead of the axle, and 20 cm to each side.",
        ),
    ],
    floor: Annotated[str, typer.Option(help="A built-in floor, or its image's path.")] = "paper",
) -> None:
    """Measure the camera robot's camera. It prints the lines for the robot's settings file."""
    from hbrl.robots.camera import calibration
    from hbrl.robots.camera.floor_image import load_floor
    from hbrl.robots.camera.vision import check_corners

    shown, known = [calibration.read_frame(path) for path in frames], load_floor(floor)
    if len(sizes := {frame[:2] for frame in shown}) > 1:
        raise InputError("the frames should all have one size")
    ((width, height),) = sizes
    try:
        pixels = (map(float, corner.split(",")) for corner in corners)
        shares = [[round(x / width, 4), round(y / height, 4)] for x, y in pixels]
    except ValueError:
        raise InputError(f"--corners: should be 4 pixels X,Y, not {' '.join(corners)}") from None
    try:
        check_corners(shares)
    except ValueError as error:
        raise InputError(f"--corners: {error}") from None
    colours = calibration.calibrate(shown, shares, known).round().astype(int).tolist()
    print(f"hardware:\n  corners: {shares}\n  colours:")
    for name, colour in zip(known.names, colours, strict=True):
        print(f"    {name}: {colour}")
