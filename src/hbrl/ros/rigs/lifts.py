"""Lifts under a load: ros2_control's joint states and velocity controllers, and one IMU."""

import math
from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from builtin_interfaces.msg import Time
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray, Header

from hbrl.core.compiling import compiled
from hbrl.gazebo.lifting_task import open_world
from hbrl.ros.bus import Bus
from hbrl.ros.node import Node
from hbrl.ros.nodes.lift import Lift
from hbrl.ros.rigs.rig import Drivers, Rig
from hbrl.ros.topic import Topic
from hbrl.runs.online import Online
from hbrl.runs.settings import Settings
from hbrl.subsumption.episode import world_stream
from hbrl.tasks import load_task
from hbrl.tasks.lifting.sensing import MeasuredLifts, Reading, TwinWorld

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class LiftRig(Rig):
    """One prismatic joint a robot."""

    axes = ("linear.z",)

    def __init__(self, settings: Settings, online: Online) -> None:
        self.task = load_task(settings.task).configured(settings.constants)
        self.joints = [f"lift_{index}" for index in range(online.robots)]
        self.joint_states = Topic("joint_states", JointState)
        self.imu = Topic("load/imu", Imu)

    def readings(self) -> list[Topic]:
        """Return the joint states and the IMU."""
        return [self.joint_states, self.imu]

    def controllers(self) -> list[Topic]:
        """Return the topic of each lift's `forward_command_controller`."""
        return [Topic(f"{joint}_controller/commands", Float64MultiArray) for joint in self.joints]

    def robot(self, index: int, name: str, graph: "Graph", bus: Bus) -> Lift:
        """Make one lift's node."""
        return Lift(self, index, name, graph, bus)

    def drivers(self, world: Node) -> Drivers:
        """Start Gazebo or the twin."""
        return _LiftDrivers(self, world)


class _LiftDrivers(Drivers):
    def __init__(self, rig: LiftRig, node: Node) -> None:
        task, launch = rig.task, node.graph.launch
        self._joints, self._seed, self._c = rig.joints, node.graph.settings.seed, task.record
        self._draw, self._score = compiled(task.reset), compiled(task.score)
        self._measured = MeasuredLifts(task)
        self._send_joints, self._send_imu = node.sender(rig.joint_states), node.sender(rig.imu)
        in_twin = launch.backend == "twin"
        self._world = TwinWorld(task) if in_twin else open_world(task.constants, gui=launch.gui)
        self._unmeasured = array("d", [math.nan] * len(rig.joints))
        self._reading: Reading

    def reset(self, start: int) -> None:
        lifts = self._draw(world_stream(self._seed, start), self._c)
        self._reading = self._world.reset(lifts["height"].tolist())

    def step(self, commands: Sequence[Any]) -> None:
        self._reading = self._world.step([message.data[0] for message in commands])

    def publish(self, now: Time) -> None:
        heights, speeds, orientation = self._reading
        header = Header(stamp=now, frame_id="load")
        joints = JointState(header=header, name=self._joints, position=heights, velocity=speeds)
        # As joint_state_broadcaster does. Fast DDS also pads an empty one, which rosbags refuses.
        joints.effort = self._unmeasured
        self._send_joints(joints)
        imu = Imu(header=header)
        turn = imu.orientation
        turn.x, turn.y, turn.z, turn.w = orientation
        # This is how the message marks what an IMU does not measure.
        imu.angular_velocity_covariance[0] = imu.linear_acceleration_covariance[0] = -1.0
        self._send_imu(imu)

    def score(self, tick: int) -> float:
        self._measured.update(self._reading)
        return self._score(self._measured.lifts, tick, self._c)

    def close(self) -> None:
        self._world.close()
