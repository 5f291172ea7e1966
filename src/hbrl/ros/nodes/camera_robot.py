"""The camera robot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image

from hbrl.core.limits import Limits, limited
from hbrl.ros.bus import Bus
from hbrl.ros.images import unpack_image
from hbrl.ros.nodes.robot import Robot
from hbrl.ros.odometry import unpack_place
from hbrl.runs.trails.rows import observation_row
from hbrl.tasks.trails.driving import fastest

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph
    from hbrl.ros.rigs.camera import CameraRig


class CameraRobot(Robot):
    """Senses the retina in its camera's image, and its place by odometry."""

    def __init__(self, rig: "CameraRig", name: str, graph: "Graph", bus: Bus) -> None:
        super().__init__(0, name, graph, bus)
        self._camera = rig.camera()
        self._limits = [Limits(speed=top) for top in fastest(self.online.dt)]
        self._speeds = [0.0, 0.0]
        self._image: Image | None = None
        self._odometry: Odometry | None = None
        self._stamp = Odometry().header.stamp
        self.listen(rig.image, self._on_image)
        self.listen(rig.odometry, self._on_odometry)

    def limit(self, command: Sequence[float]) -> Sequence[float]:
        """Keep to the limits on each axis."""
        self._speeds = [
            limited(wanted, speed, 0.0, limits, self.online.dt)
            for wanted, speed, limits in zip(command, self._speeds, self._limits, strict=True)
        ]
        return self._speeds

    def to_controller(self, command: Sequence[float]) -> TwistStamped:
        """Address a `diff_drive_controller`."""
        return self._messages.pack(command, self._stamp)

    def _on_image(self, message: Image) -> None:
        self._image = message
        self._sense()

    def _on_odometry(self, message: Odometry) -> None:
        self._odometry, self._stamp = message, message.header.stamp
        self._sense()

    def _sense(self) -> None:
        image, odometry = self._image, self._odometry
        if image is not None and odometry is not None:
            self._image = self._odometry = None
            retina = self._camera.retina(unpack_image(image))
            self.report(observation_row(unpack_place(odometry), retina))
