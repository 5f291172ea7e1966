"""One lift robot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray

from hbrl.core.compiling import compiled
from hbrl.ros.bus import Bus
from hbrl.ros.nodes.robot import Robot
from hbrl.subsumption.tick import stages
from hbrl.tasks.lifting import twin
from hbrl.tasks.lifting.sensing import MeasuredLifts

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph
    from hbrl.ros.rigs.lifts import LiftRig


class Lift(Robot):
    """Senses the whole team's joints, to know its rank, and the IMU on the load."""

    def __init__(self, rig: "LiftRig", index: int, name: str, graph: "Graph", bus: Bus) -> None:
        super().__init__(index, name, graph, bus)
        self._joints, self._c = rig.joints, rig.task.record
        self._measured = MeasuredLifts(rig.task)
        self._observe, self._drive = compiled(stages(rig.task).observe), compiled(twin.drive)
        self._observations = np.zeros((self.online.robots, len(self.online.observation_fields)))
        self._joint_states: JointState | None = None
        self._imu: Imu | None = None
        self.listen(rig.joint_states, self._on_joint_states)
        self.listen(rig.imu, self._on_imu)

    def limit(self, command: Sequence[float]) -> Sequence[float]:
        """Keep to the limits on speed, acceleration and travel."""
        return [self._drive(self._measured.lifts, self.index, command[0], self._c)]

    def to_controller(self, command: Sequence[float]) -> Float64MultiArray:
        """Address a `forward_command_controller`."""
        return Float64MultiArray(data=command)

    def _on_joint_states(self, message: JointState) -> None:
        self._joint_states = message
        self._sense()

    def _on_imu(self, message: Imu) -> None:
        self._imu = message
        self._sense()

    def _sense(self) -> None:
        joints, imu = self._joint_states, self._imu
        if joints is None or imu is None:
            return
        self._joint_states = self._imu = None
        places, turn = [joints.name.index(name) for name in self._joints], imu.orientation
        heights, speeds = [joints.position[i] for i in places], [joints.velocity[i] for i in places]
        self._measured.update((heights, speeds, (turn.x, turn.y, turn.z, turn.w)))
        self._observe(self._observations, self._measured.lifts, self._c)
        self.report(self._observations[self.index])
