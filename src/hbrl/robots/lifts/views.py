"""How the lifts look in reports and in RViz."""

import math
from collections.abc import Sequence
from typing import Any

from hbrl.reports.views import Signal, View

VIEW = View(
    (Signal("height", "height (m)", "goal"), Signal("tilt", "tilt (°)", "tilted", shared=True))
)


def markers(
    observations: Sequence[Sequence[float]], controllers: Sequence[str], c: Any
) -> list[Any]:
    """Picture each lift as a column in its controller's colour, and the load's outline."""
    # Only this function needs ROS.
    from visualization_msgs.msg import Marker

    from hbrl.ros.markers import label, marker, point

    radius, shapes = c.side / math.sqrt(3), []
    load = marker("load", 0, Marker.LINE_STRIP, (0, 0, 0), (0.03, 0, 0), "load")
    for robot, ((z, *_), name) in enumerate(zip(observations, controllers, strict=True)):
        bearing = 2 * math.pi * robot / len(controllers)
        x, y = radius * math.cos(bearing), radius * math.sin(bearing)
        column = marker("lifts", robot, Marker.CYLINDER, (x, y, z / 2), (0.08, 0.08, z), name)
        shapes += [column, label(robot, name, (x, y, z + 0.15))]
        load.points.append(point((x, y, z)))
    load.points.append(load.points[0])
    return [*shapes, load]
