"""Shapes and labels for RViz."""

import colorsys
import zlib
from collections.abc import Sequence

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

FRAME = "world"


def marker(
    group: str, number: int, kind: int, place: Sequence[float], size: Sequence[float], name: str
) -> Marker:
    """Make a marker in the colour that a behavior's name always has."""
    red, green, blue = colorsys.hsv_to_rgb(zlib.crc32(name.encode()) % 360 / 360, 0.7, 0.9)
    shape = Marker(ns=group, id=number, type=kind, color=ColorRGBA(r=red, g=green, b=blue, a=1.0))
    shape.header.frame_id = FRAME
    shape.pose.position = point(place)
    shape.scale = Vector3(x=float(size[0]), y=float(size[1]), z=float(size[2]))
    return shape


def label(robot: int, controller: str, place: Sequence[float]) -> Marker:
    """Make the text that names a robot's controller."""
    text = marker("controllers", robot, Marker.TEXT_VIEW_FACING, place, (0, 0, 0.1), controller)
    text.text = controller
    return text


def labels(
    fields: Sequence[str],
    observations: Sequence[Sequence[float]],
    controllers: Sequence[str],
    _c: object,
) -> list[Marker]:
    """Name each robot's controller, over its place if it observes an `x` and a `y`.

    It is for robots that draw nothing of their own.
    """
    shapes = []
    for robot, (row, name) in enumerate(zip(observations, controllers, strict=True)):
        seen = dict(zip(fields, row, strict=True))
        if "x" not in seen or "y" not in seen:
            shapes.append(label(robot, name, (0, 0, 0.2 * robot)))
            continue
        x, y = seen["x"], seen["y"]
        body = marker("robots", robot, Marker.CYLINDER, (x, y, 0.1), (0.3, 0.3, 0.2), name)
        shapes += body, label(robot, name, (x, y, 0.4))
    return shapes


def point(place: Sequence[float]) -> Point:
    """Make a point from x, y, z."""
    return Point(x=float(place[0]), y=float(place[1]), z=float(place[2]))
