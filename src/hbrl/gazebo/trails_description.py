"""The trails world, fitted to a floor, and the measures of its robot."""

import math
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
from PIL import Image

from hbrl.gazebo.description import Description, put
from hbrl.tasks.trails.camera import PATCH, Corners
from hbrl.tasks.trails.driving import CM
from hbrl.tasks.trails.floor import Floor

APRON = 50
"""How far the background goes on beyond the walls, in cm: further than the retina reaches."""
WALL = 0.1
"""A wall's height and thickness, in m."""
WINDOW_ONLY = "2"
"""The visibility flags of a visual that the camera does not see."""


class Chassis(NamedTuple):
    """What turns a twist into the speeds of the wheels, in m."""

    wheel_radius: float
    wheel_separation: float


def describe(floor: Floor, texture: Path) -> Description:
    """Fit the world to a floor, whose picture is written to `texture`."""
    description = Description("trails")
    arena = description.models["trail_floor"]
    picture = floor.palette[np.pad(floor.colours[::-1], APRON)]
    Image.fromarray(picture).save(texture, compress_level=1)
    (emissive_map,) = arena.iter("emissive_map")
    emissive_map.text = str(texture)

    height, width = np.multiply(floor.colours.shape, CM)
    x, y, apron = width / 2, height / 2, APRON * CM
    _fit(arena, "visual[@name='floor']", (x, y, 0), (width + 2 * apron, height + 2 * apron))
    _fit(arena, "collision[@name='floor_collision']", (x, y, -WALL / 2), (width, height, WALL))
    along_x, along_y = (width + 2 * WALL, WALL, WALL), (WALL, height + 2 * WALL, WALL)
    for wall, centre, size in (
        ("west", (-WALL / 2, y), along_y),
        ("east", (width + WALL / 2, y), along_y),
        ("south", (x, -WALL / 2), along_x),
        ("north", (x, height + WALL / 2), along_x),
    ):
        for part in (f"visual[@name='{wall}']", f"collision[@name='{wall}_collision']"):
            _fit(arena, part, (*centre, WALL / 2), size)
    span = max(width, height)
    put(description.world, ".//camera_pose", x, y - 1.2 * span, 1.15 * span, 0, 0.83, math.pi / 2)
    return description


def keep_only_what_the_camera_sees(description: Description) -> None:
    """Leave out the light and the window's visuals, which cost time at each step and frame."""
    for root in (description.world, *description.models.values()):
        for parent in list(root.iter()):
            parent[:] = [
                part
                for part in parent
                if part.tag != "light" and part.findtext("visibility_flags") != WINDOW_ONLY
            ]


def chassis(robot: Element) -> Chassis:
    """Measure the robot's model."""
    _, aside, radius, *_ = _numbers(robot, ".//link[@name='left_wheel']/pose")
    return Chassis(radius, 2 * aside)


def camera_corners() -> Corners:
    """Return where the robot's camera, a pinhole, shows the corners of the retina's patch."""
    robot = Description("trails").models["camera_robot"]
    return [_in_image(robot, ahead * CM, left * CM) for ahead, left in PATCH]


def _in_image(robot: Element, ahead: float, left: float) -> tuple[float, float]:
    x, _, z, _, pitch, _ = _numbers(robot, ".//sensor/pose")
    (fov,), (width,), (height,) = (
        _numbers(robot, f".//camera//{name}") for name in ("horizontal_fov", "width", "height")
    )
    cos, sin = math.cos(math.radians(pitch)), math.sin(math.radians(pitch))
    depth, below = (ahead - x) * cos + z * sin, z * cos - (ahead - x) * sin
    view = 2 * depth * math.tan(fov / 2)
    return 0.5 - left / view, 0.5 + below / view * width / height


def _fit(arena: Element, part: str, centre: tuple[float, ...], size: tuple[float, ...]) -> None:
    put(arena, f".//{part}/pose", *centre, 0, 0, 0)
    put(arena, f".//{part}//size", *size)


def _numbers(root: Element, path: str) -> list[float]:
    return [float(word) for word in root.findtext(path, "").split()]
