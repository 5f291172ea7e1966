"""One lift robot."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray

from hbrl.core.axis import Axis
from hbrl.core.compiling import compiled
from hbrl.core.limits import Limits
from hbrl.ros.bus import Bus
from hbrl.ros.nodes.robot import Robot
from hbrl.subsumption.tick import stages
from hbrl.tasks.lifting import twin
from hbrl.tasks.lifting.sensing import MeasuredLifts, Quaternion

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph
    from hbrl.ros.rigs.lifts import LiftRig


class Lift(Robot):
    """Senses the whole team's joints, to know its rank, and the IMU on the load."""

    def __init__(self, rig: "LiftRig", index: int, name: str, graph: "Graph", bus: Bus) -> None:
        self._rig, self._c, self._sign = rig, rig.task.record, rig.wiring[index].sign
        self._names = [f"{each.joint} on {each.joint_states}" for each in rig.wiring]
        super().__init__(index, name, graph, bus)
        self._measured = MeasuredLifts(rig.task)
        self._observe, self._drive = compiled(stages(rig.task).observe), compiled(twin.drive)
        self._tilt_of = compiled(twin.tilt_of)
        self._observations = np.zeros((self.online.robots, len(self.online.observation_fields)))
        self._heights, self._speeds = [0.0] * self.online.robots, [0.0] * self.online.robots
        self._orientation: Quaternion | None = None
        self._fresh: set[int] = set()

        robots: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for robot, each in enumerate(rig.wiring):
            robots[each.joint_states][each.joint] = robot
        for topic in rig.joint_states:
            self.listen(topic, partial(self._on_joint_states, robots[topic.name]))
        self.listen(rig.imu, self._on_imu)
        # Compile now, and not while readings pile up.
        self._look((0.0, 0.0, 0.0, 1.0))
        self.hazard()

    def limit(self, command: Sequence[float]) -> Sequence[float]:
        """Keep to the limits on speed, acceleration and travel."""
        return [self._drive(self._measured.lifts, self.index, command[0], self._c)]

    def to_controller(self, command: Sequence[float]) -> Float64MultiArray:
        """Address a `forward_command_controller`."""
        return Float64MultiArray(data=[self._sign * command[0]])

    def sensors(self) -> Sequence[str]:
        """Name every lift's joint, and the IMU."""
        return [*self._names, self._rig.imu.name]

    def axes(self) -> Sequence[Axis]:
        """Return the limits that the twin has."""
        c, hardware = self._rig.constants, self._rig.hardware
        limits = Limits(c.max_speed, c.max_acceleration, *c.travel)
        return [Axis(limits, c.dt, hardware.jog_speed, c.delay, hardware.max_lag)]

    def positions(self) -> Sequence[float]:
        """Return its height."""
        return [self._heights[self.index]]

    def hazard(self) -> tuple[str, Sequence[int]]:
        """Go by the IMU or the joints, whichever shows more tilt. The way out is to the mean."""
        lifts, most = self._measured.lifts, self._rig.hardware.max_tilt
        tilt = max(self._observations[0, 2], self._tilt_of(lifts, self._c))
        if tilt <= most:
            return "", [0]
        gap = sum(self._heights) / len(self._heights) - self._heights[self.index]
        return f"the tilt is {tilt:.1f}°, past max_tilt ({most}°)", [(gap > 0) - (gap < 0)]

    def note_command(self, command: Sequence[float]) -> None:
        """Keep the commanded speed, which is part of the observation."""
        self._measured.commanded[self.index] = command[0] if math.isfinite(command[0]) else 0.0

    def _on_joint_states(self, robots: dict[str, int], message: JointState) -> None:
        positions, velocities, stamp = message.position, message.velocity, message.header.stamp
        for place, joint in enumerate(message.name):
            if (robot := robots.get(joint)) is None:
                continue
            position = positions[place] if place < len(positions) else math.nan
            fault = "" if math.isfinite(position) else f"its position is {position}"
            if self.accepts(self._names[robot], stamp, fault):
                wiring = self._rig.wiring[robot]
                self._heights[robot] = wiring.offset + wiring.sign * position
                self._speeds[robot] = velocities[place] if place < len(velocities) else 0.0
                self._fresh.add(robot)
        self._sense()

    def _on_imu(self, message: Imu) -> None:
        turn = message.orientation
        orientation = turn.x, turn.y, turn.z, turn.w
        sound = 0.9 < math.hypot(*orientation) < 1.1 and message.orientation_covariance[0] != -1.0
        fault = "" if sound else "it gives no valid orientation"
        if self.accepts(self._rig.imu.name, message.header.stamp, fault):
            self._orientation = orientation
            self._sense()

    def _sense(self) -> None:
        """Report once every joint has been heard anew. A real IMU keeps a rate of its own."""
        if len(self._fresh) < len(self._heights) or self._orientation is None:
            return
        self._look(self._orientation)
        self._fresh.clear()
        if self.graph.pace.simulated:
            self._orientation = None
        self.report(self._observations[self.index])

    def _look(self, orientation: Quaternion) -> None:
        self._measured.update((self._heights, self._speeds, orientation))
        self._observe(self._observations, self._measured.lifts, self._c)
