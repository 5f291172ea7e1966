"""How the camera robot looks in reports and in RViz."""

from collections.abc import Mapping, Sequence
from typing import Any

from hbrl.reports.views import Backdrop, View
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.vision import RETINA
from hbrl.robots.camera.world import CM, Place, Twist


def _floor(constants: Mapping[str, Any]) -> Backdrop:
    floor = TrailsConstants.read(constants).load_floor()
    height, width = floor.colours.shape
    return floor.picture(), (0, width * CM, 0, height * CM)


VIEW = View((), Twist._fields, summed=False, backdrop=_floor)


def markers(
    observations: Sequence[Sequence[float]], controllers: Sequence[str], c: TrailsConstants
) -> list[Any]:
    """Picture the robot in its macro action's colour, and what its retina sees."""
    # Only this function needs ROS.
    from std_msgs.msg import ColorRGBA
    from visualization_msgs.msg import Marker

    from hbrl.ros.markers import label, marker, point

    ((x, y, heading, *seen),), (name,) = observations, controllers
    body = marker("robot", 0, Marker.CYLINDER, (x, y, 0.1), (0.4, 0.4, 0.2), name)
    retina = marker("retina", 0, Marker.SPHERE_LIST, (0, 0, 0), (0.08, 0.08, 0.08), name)
    for (ahead, left), colour in zip(RETINA * CM, seen, strict=True):
        there = Place(x, y, heading).then(Place(ahead, left, 0.0))
        red, green, blue = (c.load_floor().palette[int(colour)] / 255).tolist()
        retina.points.append(point((there.x, there.y, 0.0)))
        retina.colors.append(ColorRGBA(r=red, g=green, b=blue, a=1.0))
    return [body, retina, label(0, name, (x, y, 0.35))]
