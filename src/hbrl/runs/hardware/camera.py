"""The `hardware` section for a differential drive with a camera."""

from itertools import combinations
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, field_validator

from hbrl.core.arrays import Floats
from hbrl.core.errors import InputError
from hbrl.core.limits import Limits
from hbrl.core.schema import Limit, Positive, Real
from hbrl.runs.hardware.section import Hardware, TopicName
from hbrl.tasks.trails.camera import APART, Corners, check_corners
from hbrl.tasks.trails.constants import TrailsConstants
from hbrl.tasks.trails.driving import fastest
from hbrl.tasks.trails.floor import Floor
from hbrl.tasks.trails.motion import CYCLE_SECONDS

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

    def limits(self) -> tuple[Limits, Limits]:
        """Return the limits on driving and on turning."""
        return (
            Limits(self.max_speed, self.max_acceleration),
            Limits(self.max_turn, self.max_turn_acceleration),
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
