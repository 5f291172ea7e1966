"""The camera robot."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image

from hbrl.core.arrays import Integers
from hbrl.core.axis import Axis
from hbrl.core.errors import InputError
from hbrl.core.limits import limited
from hbrl.ros.bus import Bus
from hbrl.ros.images import unpack_image
from hbrl.ros.nodes.robot import Robot
from hbrl.ros.odometry import unpack_place
from hbrl.ros.topic import stamp
from hbrl.ros.transport import warn_of_small_buffers
from hbrl.runs.trails.rows import observation_row
from hbrl.tasks.trails.driving import STILL, Place

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph
    from hbrl.ros.rigs.camera import CameraRig


class CameraRobot(Robot):
    """Senses the retina in its camera's image, and its place by odometry."""

    def __init__(self, rig: "CameraRig", name: str, graph: "Graph", bus: Bus) -> None:
        self._rig, self._hardware = rig, rig.hardware
        super().__init__(0, name, graph, bus)
        self._camera, self._simulated = rig.camera(), graph.pace.simulated
        self._speeds: Sequence[float] = STILL
        self._retina: Integers | None = None
        self._place: Place | None = None
        self._origin: Place | None = None
        self._outside = 0.0
        self._controller_time: tuple[int, float] | None = None
        """The last odometry's stamp in nanoseconds, and when it came by the node's clock."""
        if not self._simulated:
            warn_of_small_buffers(self.resolve_topic_name(rig.image.name))
        self.listen(rig.image, self._on_image)
        self.listen(rig.odometry, self._on_odometry)

    def limit(self, command: Sequence[float]) -> Sequence[float]:
        """Keep to the limits on speed and acceleration, in driving and in turning."""
        axes = zip(command, self._speeds, self._hardware.limits(), strict=True)
        self._speeds = [limited(x, speed, 0.0, limits, self.online.dt) for x, speed, limits in axes]
        return self._speeds

    def to_controller(self, command: Sequence[float]) -> Any:
        """Address a `diff_drive_controller` by its own clock, which it times commands out by."""
        now = 0
        if self._controller_time is not None:
            stamped, heard = self._controller_time
            now = stamped if self._simulated else stamped + round(1e9 * (self.clock.now() - heard))
        message = self.messages.pack(command, stamp(now))
        return message.twist if self._hardware.command_type == "Twist" else message

    def sensors(self) -> Sequence[str]:
        """Name the camera and the odometry."""
        return [topic.name for topic in self._rig.readings()]

    def axes(self) -> Sequence[Axis]:
        """Return the limits on driving and on turning."""
        hardware = self._hardware
        jogs = zip(hardware.limits(), (hardware.jog_speed, hardware.jog_turn), strict=True)
        return [Axis(limits, hardware.cycle, jog) for limits, jog in jogs]

    def hazard(self) -> tuple[str, Sequence[int]]:
        """Keep it near the floor, which may have no walls. The way out is to back up and turn."""
        most = self._hardware.max_outside
        if self._outside <= most:
            return "", [0, 0]
        return f"it is {self._outside:.2f} m off the floor, past max_outside ({most})", [-1, 1]

    def _on_image(self, message: Image) -> None:
        try:
            frame = unpack_image(message)
        except InputError as error:
            self.accepts(self._rig.image.name, message.header.stamp, str(error))
            return
        if self.accepts(self._rig.image.name, message.header.stamp):
            self._retina = self._camera.retina(frame)
            self._sense()

    def _on_odometry(self, message: Odometry) -> None:
        place, then = unpack_place(message), message.header.stamp
        fault = "" if math.isfinite(sum(place)) else "its pose is not finite"
        if not self.accepts(self._rig.odometry.name, then, fault):
            return
        self._controller_time = then.sec * 10**9 + then.nanosec, self.clock.now()
        if (start := self._hardware.start) is not None:
            self._origin = self._origin or Place(*start).then(place.inverse())
            place = self._origin.then(place)
        self._place, self._outside = place, place.outside(self._rig.life.floor)
        self._sense()

    def _sense(self) -> None:
        """Report each frame. Real odometry keeps a rate of its own."""
        if self._retina is not None and self._place is not None:
            observation, self._retina = observation_row(self._place, self._retina), None
            if self._simulated:
                self._place = None
            self.report(observation)
