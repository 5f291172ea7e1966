"""The numbers of the base, of its lidar, of its world and of the library's behaviors."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hbrl.core.errors import InputError
from hbrl.core.schema import NotNegative, Positive, Real, Share, Whole
from hbrl.core.task import Constants, Ticks
from hbrl.core.tunables import tunable, tunables_of
from hbrl.core.uncertainty import UNCERTAINTY, fittable

MOST_DELAYED = 32
"""How many commands can be on their way to the base."""
MOST_OBSTACLES = 16


class MobileConstants(Constants):
    """Lengths are in metres, angles in radians and times in seconds. docs/mobile.md has a table."""

    robots: Literal[1] = 1
    ticks: Ticks = 600

    radius: Annotated[Real, Field(ge=0.05, le=2)] = 0.22
    """Of the smallest circle about the middle of the axle that holds the robot."""
    max_speed: Annotated[Positive, Field(le=10)] = 0.5
    max_turn: Annotated[Positive, Field(le=10)] = 1.5
    max_acceleration: Positive = 1.0
    max_turn_acceleration: Positive = 4.0
    delay: NotNegative = fittable(0.1, 0.0, 1.5)
    """The time until a command acts."""
    lag: NotNegative = fittable(0.1, 0.0, 2.0)
    """The time constant with which the speeds follow."""
    speed_gain: Annotated[Positive, Field(le=10)] = fittable(1.0, 0.2, 4.0)
    """The share of each command that the base really gives."""
    turn_gain: Annotated[Positive, Field(le=10)] = fittable(1.0, 0.2, 4.0)
    speed_ramp: NotNegative = fittable(0.0, 0.0, 10.0)
    """The seconds that the base itself needs to gain 1 m/s: one over its own acceleration limit."""
    turn_ramp: NotNegative = fittable(0.0, 0.0, 4.0)
    """The same for 1 rad/s."""
    drift: Share = 0.005
    """The standard deviation of the odometry's error after one metre, or after one radian."""

    lidar_x: Real = 0.0
    """How far the lidar is ahead of the axle."""
    lidar_y: Real = 0.0
    lidar_yaw: Real = 0.0
    """Where its angle of zero points; π if it is mounted backwards."""
    lidar_upside_down: bool = False
    lidar_span: Annotated[Positive, Field(le=2 * math.pi + 0.001)] = 2 * math.pi
    lidar_range: Annotated[Real, Field(ge=1, le=100)] = 3.5
    """What is farther than this counts as this far."""
    rays: Annotated[Whole, Field(ge=8, le=2048)] = 72
    """How many the twin casts. A real lidar may have any number."""
    range_noise: Share = 0.01
    dropout: Share = 0.02
    """The share of rays that give no reading."""

    obstacles: Annotated[Whole, Field(ge=0, le=MOST_OBSTACLES)] = 6
    """How many stand near the path and are not on the map."""
    moving: Share = 0.35
    """The share of them that move."""
    obstacle_radius: Annotated[Positive, Field(le=2)] = 0.15
    obstacle_speed: Annotated[NotNegative, Field(le=3)] = 0.3
    goal_tolerance: Positive = 0.3
    stop_margin: Positive = 0.1
    """How far before an obstacle `stop` brings the robot to rest."""

    cruise: float = tunable(1.0, 0.2, 1.0)
    """This and the other speeds of behaviors are shares of `max_speed`."""
    steering: float = tunable(2.0, 0.5, 5.0)
    """The turn in rad/s for each radian that the robot is off its course."""
    face_at: float = tunable(1.0, 0.2, 3.0)
    slow_at: float = tunable(0.6, 0.1, 2.0)
    slow_speed: float = tunable(0.5, 0.1, 1.0)
    avoid_at: float = tunable(0.1, 0.0, 0.8)
    avoid_speed: float = tunable(0.3, 0.0, 1.0)
    avoid_turn: float = tunable(0.6, 0.1, 1.5)
    gap_speed: float = tunable(0.8, 0.1, 1.0)
    wall_at: float = tunable(0.3, 0.1, 1.0)
    stuck_time: float = tunable(6.0, 2.0, 15.0)
    escape_time: float = tunable(2.0, 0.5, 6.0)

    @model_validator(mode="after")
    def _check_base(self) -> Self:
        # A subclass that declares a number again drops its bounds, on which the twin relies.
        if type(self) is not MobileConstants:
            tuned = {each.name for each in tunables_of(MobileConstants())}
            fixed = MobileConstants.model_fields.keys() - tuned - {UNCERTAINTY}
            try:
                MobileConstants.read({name: getattr(self, name) for name in fixed})
            except InputError as error:
                raise ValueError(str(error)) from None
        if math.hypot(self.lidar_x, self.lidar_y) >= self.radius:
            raise ValueError("lidar_x: the lidar should be within the robot's radius")
        if self.delay > (MOST_DELAYED - 2) * self.dt:
            raise ValueError(f"delay: should be at most {MOST_DELAYED - 2} ticks")
        return self
