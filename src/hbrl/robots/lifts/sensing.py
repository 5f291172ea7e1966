"""Between the lifts' state, and what encoders and an IMU on the load measure."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats, store
from hbrl.core.compiling import compiled
from hbrl.core.robot import Readings
from hbrl.robots.lifts import twin
from hbrl.robots.lifts.twin import LIFT, LiftingConstants, Lifts

Quaternion = tuple[float, float, float, float]
"""x, y, z, w."""


def read_tilt(lifts: Lifts, orientation: Quaternion, c: LiftingConstants) -> None:
    """Set the tilt to the angle between the load's up and the world's, whatever its heading."""
    x, y, z, w = orientation
    twin.set_tilt(lifts, math.degrees(2.0 * math.atan2(math.hypot(x, y), math.hypot(z, w))), c)


def orientation_of(lifts: Lifts) -> Quaternion:
    """Return the orientation of a load that has the lifts' tilt, and rises where they do."""
    east = north = 0.0
    for robot in range(len(lifts)):
        bearing = 2.0 * math.pi * robot / len(lifts)
        east += lifts[robot].height * math.cos(bearing)
        north += lifts[robot].height * math.sin(bearing)
    uphill, half = math.atan2(north, east), math.radians(lifts[0].tilt) / 2.0
    lean = math.sin(half)
    return lean * math.sin(uphill), -lean * math.cos(uphill), 0.0, math.cos(half)


def fill_in(
    readings: Readings, heights: Sequence[float], speeds: Sequence[float], orientation: Quaternion
) -> None:
    """Fill in the joints, and the IMU, which is the lifts' one other reading."""
    readings.positions, readings.velocities, (imu,) = (
        list(heights),
        list(speeds),
        (message for message in readings.values() if hasattr(message, "orientation")),
    )
    turn = imu.orientation
    turn.x, turn.y, turn.z, turn.w = orientation
    # This is how the message marks what an IMU does not measure.
    imu.angular_velocity_covariance[0] = imu.linear_acceleration_covariance[0] = -1.0


def _observe(
    row: Floats, lifts: Lifts, robot: int, orientation: Quaternion, commanded: float, c: Any
) -> None:
    read_tilt(lifts, orientation, c)
    lifts[robot].commanded = commanded
    store(row, twin.observe(lifts, robot, c))


class Senses:
    """Keeps the twin's state up to date from readings, so that the twin's rules apply to it.

    Args:
        robots: How many lifts there are.
        imu: The IMU's topic.
    """

    def __init__(self, robots: int, imu: str) -> None:
        self.lifts, self._imu = np.zeros(robots, dtype=LIFT), imu
        self._heights, self._tilts = self.lifts["height"], self.lifts["tilt"]
        self._observe, self._orientation = compiled(_observe), compiled(orientation_of)

    def sense(self, readings: Readings, c: Any) -> Floats:
        """Return what one lift observes. It reads the whole team's joints, to know its rank."""
        imu, row = readings[self._imu], np.empty(len(twin.Observation._fields))
        turn = imu.orientation
        orientation = turn.x, turn.y, turn.z, turn.w
        if not 0.9 < math.hypot(*orientation) < 1.1 or imu.orientation_covariance[0] == -1.0:
            raise ValueError(f"{self._imu} gives no valid orientation")
        self._heights[:] = readings.positions
        self._observe(row, self.lifts, readings.robot, orientation, readings.command[0], c)
        return row

    def state_of(self, observations: Floats, _c: Any) -> Lifts:
        """Return the heights, the speeds and the tilt that the lifts have sensed."""
        self._heights[:], speeds, self._tilts[:], _ = observations.T
        self.lifts["speed"] = self.lifts["commanded"] = speeds
        return self.lifts

    def simulate(self, lifts: Lifts, readings: Readings, _c: Any) -> None:
        """Fill in what the drivers would read of the twin's state."""
        heights, speeds = lifts["height"].tolist(), lifts["speed"].tolist()
        fill_in(readings, heights, speeds, self._orientation(lifts))
