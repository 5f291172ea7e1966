"""The camera robot in Gazebo, behind the topics of a USB camera and a `diff_drive_controller`."""

import math
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.context import Context
from sensor_msgs.msg import Image

from hbrl.core.arrays import Floats
from hbrl.gazebo.trails import TrailsWorld
from hbrl.ros.images import YUV_TO_RGB, YUV_ZERO
from hbrl.ros.odometry import pack_odometry
from hbrl.ros.rigs.camera import CameraRig
from hbrl.ros.stand_in.node import Flaws, StandIn
from hbrl.runs.trails.living import Living, LivingSettings
from hbrl.tasks.trails.driving import STILL, Place, Twist

RATE = 15.0
"""Frames a second."""
COMMAND_TIMEOUT = 0.5
"""Seconds after which the controller halts: by a command's stamp, if it has one."""
PADDING = 8
"""Bytes after each row of an image."""


class StandInCameraRobot(StandIn):
    """Its odometry starts at zero and does not drift. It also plays the fault `nan TOPIC`.

    Its camera is the simulated one, which the corners in config/hardware/camera_robot.yaml fit.
    """

    def __init__(self, settings: LivingSettings, flaws: Flaws, context: Context) -> None:
        super().__init__(settings, flaws, context)
        self._rig = rig = CameraRig(settings, Living(settings).online())
        self._flaws, self._random = flaws, np.random.default_rng(settings.seed)
        self._world = TrailsWorld(rig.life.floor, dt=1 / (flaws.rate or RATE), gui=rig.launch.gui)
        self.period = self._world.dt
        start = rig.hardware.start
        self._origin = Place(*start).inverse() if start else Place(0.0, 0.0, 0.0)
        self._reading = self._world.reset(Place(*(start or (0.5, 0.5, 0.0))))
        self._command = self._twist = STILL
        self._commanded = 0.0
        self._send_image = self.sender(rig.image, reliable=False)
        self._send_odometry = self.sender(rig.odometry)
        self.listen(rig.controllers()[0], self._on_command)

    def step(self) -> None:
        """Follow the last command, unless it is too old."""
        timely = _seconds(self.now()) - self._commanded < COMMAND_TIMEOUT
        self._twist = self._command if timely else STILL
        self._reading = self._world.step(self._twist)

    def publish(self) -> None:
        """Publish the odometry, and a frame in the light and with the noise of its flaws."""
        now, (rgb, place) = self.now(), self._reading
        if self.has_fault("nan", self._rig.odometry.name):
            place = place._replace(x=math.nan)
        self._send_odometry(pack_odometry(self._origin.then(place), self._twist, now))
        lit = self._flaws.light * rgb.repeat(2, axis=1)
        image = _yuyv(np.clip(self._random.normal(lit, self._flaws.pixel_noise), 0.0, 255.0))
        image.header.stamp = now
        self._send_image(image)

    def close(self) -> None:
        """Free Gazebo."""
        self._world.close()

    def _on_command(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        command = Twist(twist.linear.x, twist.angular.z)
        if math.isfinite(sum(command)):
            stamped = 0.0 if twist is message else _seconds(message.header.stamp)
            self._command, self._commanded = command, stamped or _seconds(self.now())


def _seconds(time: Time) -> float:
    return float(time.sec + 1e-9 * time.nanosec)


def _yuyv(rgb: Floats) -> Image:
    """Encode an image of even width as most USB cameras do, in padded rows."""
    height, width, _ = rgb.shape
    yuv = rgb @ np.linalg.inv(YUV_TO_RGB).T + YUV_ZERO
    shared = (yuv[:, ::2, 1:] + yuv[:, 1::2, 1:]).reshape(height, width) / 2
    rows = np.stack([yuv[..., 0], shared], axis=-1).reshape(height, -1)
    data = np.pad(rows, [(0, 0), (0, PADDING)]).round().astype(np.uint8)
    return Image(
        height=height, width=width, step=data.shape[1], encoding="yuv422_yuy2", data=data.tobytes()
    )
