"""Between the lifts' state and what encoders and an IMU on the load measure."""

import math
from collections.abc import Sequence

import numpy as np

from hbrl.core.compiling import compiled
from hbrl.core.task import Task
from hbrl.tasks.lifting import twin
from hbrl.tasks.lifting.twin import LIFT, LiftingConstants, Lifts

Quaternion = tuple[float, float, float, float]
"""x, y, z, w."""
Reading = tuple[Sequence[float], Sequence[float], Quaternion]
"""The lifts' heights and speeds, and the load's orientation."""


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


class MeasuredLifts:
    """The task's state, kept up to date from readings."""

    def __init__(self, task: Task) -> None:
        self.lifts = np.zeros(task.constants.robots, dtype=LIFT)
        self._heights, self._speeds = self.lifts["height"], self.lifts["speed"]
        self.commanded = self.lifts["commanded"]
        self._read_tilt, self._c = compiled(read_tilt), task.record

    def update(self, reading: Reading) -> None:
        """Overwrite all but the commanded speeds."""
        self._heights[:], self._speeds[:], orientation = reading
        self._read_tilt(self.lifts, orientation, self._c)


class TwinWorld:
    """The twin, behind the same calls as the world in Gazebo."""

    def __init__(self, task: Task) -> None:
        self._lifts, self._c = np.zeros(task.constants.robots, dtype=LIFT), task.record
        self._move, self._orientation = compiled(twin.move), compiled(orientation_of)

    def reset(self, heights: Sequence[float]) -> Reading:
        """Put the lifts at rest at these heights."""
        self._lifts["height"] = heights
        return self.step([0.0] * len(heights))

    def step(self, speeds: Sequence[float]) -> Reading:
        """Hold the speeds for one tick."""
        self._lifts["speed"] = speeds
        self._move(self._lifts, self._c)
        return self._lifts["height"].tolist(), speeds, self._orientation(self._lifts)

    def close(self) -> None:
        """Do nothing: the twin holds nothing."""
