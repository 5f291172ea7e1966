"""The camera robot as a `Robot`: a camera's driver, and a `diff_drive_controller`."""

import math
from itertools import combinations
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator

from hbrl.core.arrays import Floats
from hbrl.core.commands import TwistCommand
from hbrl.core.errors import InputError
from hbrl.core.hardware import Hardware, TopicName
from hbrl.core.robot import Readings, Robot
from hbrl.core.schema import Limit, Positive, Real
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.floor import Floor
from hbrl.robots.camera.gazebo import TrailsWorld, camera_corners
from hbrl.robots.camera.motion import CYCLE_SECONDS
from hbrl.robots.camera.views import markers
from hbrl.robots.camera.vision import (
    APART,
    WHOLE_IMAGE,
    Camera,
    Corners,
    check_corners,
    unpack_image,
)
from hbrl.robots.camera.world import Place, fastest, observation_row
from hbrl.runs.settings import Settings

Channel = Annotated[Real, Field(ge=0, le=255)]
Point = tuple[Real, Real]


class CameraHardware(Hardware):
    """Lengths are in metres, and angles in radians."""

    image: TopicName = "camera/image_raw"
    odometry: TopicName = "diff_drive_controller/odom"
    commands: TopicName = "diff_drive_controller/cmd_vel"
    command_type: Literal["TwistStamped", "Twist"] = "TwistStamped"
    record_images: bool = False

    corners: tuple[Point, Point, Point, Point] | None = None
    """Where the image shows the retina's patch. A real camera needs them."""
    colours: dict[str, tuple[Channel, Channel, Channel]] | None = None
    """How the camera sees each of the floor's colours, by name. None takes the floor image's."""

    start: tuple[Real, Real, Real] | None = None
    """The robot's place at launch. None says that odometry is in the floor's frame."""
    max_outside: Limit = 0.3
    """How far beyond the floor's edge its odometry may put it."""

    cycle: Annotated[Positive, Field(ge=0.1, le=10)] = CYCLE_SECONDS
    """The seconds for which it holds each action. A longer cycle drives the same path slower."""
    max_speed: Positive = 0.35
    max_turn: Positive = 1.8
    max_acceleration: Positive = 2.0
    max_turn_acceleration: Positive = 20.0
    jog_speed: Positive = 0.1
    jog_turn: Positive = 0.5

    @field_validator("corners")
    @classmethod
    def _usable(cls, corners: Corners | None) -> Corners | None:
        if corners is not None:
            check_corners(corners)
        return corners

    @classmethod
    def simulated(cls, backend: str) -> Self:
        """Return the defaults, with the simulated camera's corners. Its images are recorded."""
        corners: Any = WHOLE_IMAGE if backend == "twin" else camera_corners()
        return cls(corners=corners, record_images=True)

    def robot(self, c: TrailsConstants) -> Robot:
        """Return the robot. A policy's actions are in cm a cycle, so no constant binds it."""
        return Robot(
            readings={self.image: "sensor_msgs/Image", self.odometry: "nav_msgs/Odometry"},
            sense=_Senses(self, c.load_floor()).sense,
            command=TwistCommand(
                self.commands,
                self.max_speed,
                self.max_turn,
                max_acceleration=self.max_acceleration,
                max_turn_acceleration=self.max_turn_acceleration,
                stamped=self.command_type == "TwistStamped",
                jog_speeds=(self.jog_speed, self.jog_turn),
            ),
            hazard=self._off_the_floor,
            gazebo=lambda c, gui: TrailsWorld(c.load_floor(), gui=gui),
            markers=markers,
            unrecorded=() if self.record_images else (self.image,),
            binding=(),
        )

    def palette(self, floor: Floor) -> Floats:
        """Return how the camera sees the floor's colours, shape (colours, 3)."""
        if self.colours is None:
            return floor.palette.astype(float)
        if set(self.colours) != set(floor.names):
            raise InputError(
                f"hardware.colours: should name {', '.join(floor.names)},"
                f" not {', '.join(self.colours) or 'nothing'}"
            )
        for (one, this), (other, that) in combinations(self.colours.items(), 2):
            if np.linalg.norm(np.subtract(this, that)) < APART:
                raise InputError(f"hardware.colours: {one} and {other} look too much alike")
        return np.array([self.colours[name] for name in floor.names], float)

    def check(self, constants: TrailsConstants) -> None:
        """Refuse a camera that is not set up, and limits that the policy's actions go past."""
        if self.corners is None:
            raise InputError(
                "hardware.corners: is missing; start from config/hardware/camera_robot.yaml"
            )
        self.palette(constants.load_floor())
        speed, turn = fastest(self.cycle)
        for key, needed in (
            ("max_speed", speed),
            ("max_turn", turn),
            ("max_acceleration", speed / self.cycle),
            ("max_turn_acceleration", 2 * turn / self.cycle),
        ):
            if getattr(self, key) < needed * (1 - 1e-9):
                raise InputError(
                    f"hardware.{key}: is {getattr(self, key)}, but a cycle of {self.cycle} s needs"
                    f" {needed:.3f}; lengthen hardware.cycle"
                )

    def _off_the_floor(
        self, observation: Floats, _readings: Readings, c: TrailsConstants
    ) -> tuple[str, list[int]] | None:
        """Keep it near the floor, which may have no walls. The way out is to back up and turn."""
        if (outside := Place(*observation[:3]).outside(c.load_floor())) <= self.max_outside:
            return None
        return f"it is {outside:.2f} m off the floor, past max_outside ({self.max_outside})", [
            -1,
            1,
        ]


class CameraSettings(Settings):
    """The settings of any run of the camera robot."""

    @classmethod
    def hardware_schema(cls, task: str) -> type[Hardware]:
        """Return the schema of its `hardware` section."""
        return CameraHardware


class _Senses:
    """Senses the retina in the camera's image, and the robot's place by its odometry."""

    def __init__(self, hardware: CameraHardware, floor: Floor) -> None:
        self._camera = Camera(hardware.corners or WHOLE_IMAGE, hardware.palette(floor))
        self._hardware = hardware
        self._origin: Place | None = None

    def sense(self, readings: Readings, _c: TrailsConstants) -> Floats:
        retina = self._camera.retina(unpack_image(readings[self._hardware.image]))
        pose = readings[self._hardware.odometry].pose.pose
        # q and −q are the same turn; the one with w ≥ 0 gives a heading from −π to π.
        sign = math.copysign(1.0, pose.orientation.w)
        heading = 2 * math.atan2(sign * pose.orientation.z, sign * pose.orientation.w)
        place = Place(pose.position.x, pose.position.y, heading)
        if (start := self._hardware.start) is not None and math.isfinite(sum(place)):
            self._origin = self._origin or Place(*start).then(place.inverse())
            place = self._origin.then(place)
        row: Floats = observation_row(place, retina)[0]
        return row
