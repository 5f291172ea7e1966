"""Lifts under a load: ros2_control's joint states and velocity controllers, and one IMU."""

import math
from array import array
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray, Header
from visualization_msgs.msg import Marker

from hbrl.core.arrays import Floats
from hbrl.core.compiling import compiled
from hbrl.gazebo.lifting_task import open_world
from hbrl.ros.bus import Bus
from hbrl.ros.markers import label, marker, point
from hbrl.ros.node import Node
from hbrl.ros.nodes.lift import Lift
from hbrl.ros.rigs.rig import Drivers, Rig
from hbrl.ros.topic import Topic
from hbrl.runs.hardware.lifts import LiftHardware
from hbrl.runs.online import Online
from hbrl.runs.settings import Settings
from hbrl.subsumption.episode import world_stream
from hbrl.tasks import load_task
from hbrl.tasks.lifting.homing import homeward
from hbrl.tasks.lifting.sensing import MeasuredLifts, Reading, TwinWorld
from hbrl.tasks.lifting.twin import LIFT, LiftingConstants, reset
from hbrl.tasks.lifting.worlds import as_met

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class LiftRig(Rig):
    """One prismatic joint a robot."""

    axes = ("linear.z",)
    backends = ("gazebo", "twin", "hardware")
    binding = (*Rig.binding, "max_speed", "max_acceleration", "travel", "coast")

    def __init__(self, settings: Settings, online: Online) -> None:
        self.task = load_task(settings.task).configured(settings.constants)
        self.constants, self._seed = cast(LiftingConstants, self.task.constants), settings.seed
        self.hardware = cast(LiftHardware, settings.wiring())
        self.wiring = self.hardware.wiring(online.robots)
        self.joints = [each.joint for each in self.wiring]
        # One topic may carry a message for each joint, and none of those replaces another.
        topics = dict.fromkeys(each.joint_states for each in self.wiring)
        self.joint_states = [Topic(name, JointState, depth=4 * online.robots) for name in topics]
        self.imu = Topic(self.hardware.imu, Imu)

    def readings(self) -> list[Topic]:
        """Return the joint states and the IMU."""
        return [*self.joint_states, self.imu]

    def controllers(self) -> list[Topic]:
        """Return the topic of each lift's `forward_command_controller`."""
        return [Topic(each.commands, Float64MultiArray) for each in self.wiring]

    def robot(self, index: int, name: str, graph: "Graph", bus: Bus) -> Lift:
        """Make one lift's node."""
        return Lift(self, index, name, graph, bus)

    def drivers(self, world: Node) -> Drivers:
        """Start Gazebo or the twin."""
        return _LiftDrivers(self, world)

    def scorer(self) -> Callable[[Floats, int], float]:
        """Score the heights and the tilt that the lifts sense."""
        lifts, score = np.zeros(self.constants.robots, dtype=LIFT), compiled(self.task.score)

        def scored(observations: Floats, tick: int) -> float:
            lifts["height"], lifts["tilt"] = observations[:, 0], observations[:, 2]
            return score(lifts, tick, self.task.record)

        return scored

    def way_to(self, start: int) -> Callable[[Floats], Floats | None]:
        """Lead the lifts to the heights that the twin would start from."""
        lifts = compiled(reset)(world_stream(self._seed, start), self.task.record)
        goals, tolerance = lifts["height"], self.hardware.start_tolerance
        return lambda observations: homeward(goals - observations[:, 0], tolerance, self.constants)

    def markers(
        self, observations: Sequence[Sequence[float]], controllers: Sequence[str]
    ) -> list[Marker]:
        """Picture each lift as a column in its controller's colour, and the load's outline."""
        radius, markers = self.constants.side / math.sqrt(3), []
        load = marker("load", 0, Marker.LINE_STRIP, (0, 0, 0), (0.03, 0, 0), "load")
        for robot, ((z, *_), name) in enumerate(zip(observations, controllers, strict=True)):
            bearing = 2 * math.pi * robot / len(controllers)
            x, y = radius * math.cos(bearing), radius * math.sin(bearing)
            column = marker("lifts", robot, Marker.CYLINDER, (x, y, z / 2), (0.08, 0.08, z), name)
            markers += [column, label(robot, name, (x, y, z + 0.15))]
            load.points.append(point((x, y, z)))
        load.points.append(load.points[0])
        return [*markers, load]


class _LiftDrivers(Drivers):
    def __init__(self, rig: LiftRig, node: Node) -> None:
        task, launch = rig.task, node.graph.launch
        self._joints, self._seed, self._c = rig.joints, node.graph.settings.seed, task.record
        self._draw, self._score = compiled(task.reset), compiled(task.score)
        self._measured = MeasuredLifts(task)
        self._send_joints, self._send_imu = map(node.sender, rig.readings())
        in_twin = launch.backend == "twin"
        self._world = TwinWorld(task) if in_twin else open_world(task.constants, gui=launch.gui)
        self._met = as_met(self._world, task)
        self._unmeasured = array("d", [math.nan] * len(rig.joints))
        self._reading: Reading

    def reset(self, start: int) -> None:
        lifts = self._draw(world_stream(self._seed, start), self._c)
        self._reading = self._met.begin(lifts)

    def step(self, commands: Sequence[Any]) -> None:
        self._reading = self._met.step([message.data[0] for message in commands])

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
