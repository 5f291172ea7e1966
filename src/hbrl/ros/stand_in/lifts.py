"""Three lifts in Gazebo, behind the topics of ros2_control's broadcasters and controllers."""

import math
import random
from functools import partial

from rclpy.context import Context
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray, Header

from hbrl.gazebo.lifting_task import open_world
from hbrl.ros.rigs.lifts import LiftRig
from hbrl.ros.stand_in.node import Flaws, StandIn
from hbrl.runs.families import start_training
from hbrl.runs.settings import Launch, Settings


class StandInLifts(StandIn):
    """Wired as the settings say, with the noise of their constants.

    It also plays the faults `nan TOPIC`, `stall JOINT` and `run JOINT`, which drives one upwards.
    """

    def __init__(self, settings: Settings, flaws: Flaws, context: Context) -> None:
        super().__init__(settings, flaws, context)
        self._rig = rig = LiftRig(settings, start_training(settings).online())
        self._c, self._random, self._split = (
            rig.constants,
            random.Random(settings.seed),
            flaws.split,
        )
        self.period = 1 / flaws.rate if flaws.rate else self._c.dt
        gui = (settings.launch or Launch()).gui
        self._world = open_world(self._c.changed({"dt": self.period}), gui=gui)
        self._reading = self._world.reset([sum(self._c.start) / 2] * len(rig.wiring))
        self._velocities = [0.0] * len(rig.wiring)
        self._send_joints = {topic.name: self.sender(topic) for topic in rig.joint_states}
        self._send_imu = self.sender(rig.imu, reliable=False)
        for lift, topic in enumerate(rig.controllers()):
            self.listen(topic, partial(self._on_command, lift))

    def step(self) -> None:
        """Hold each joint's last command, however old."""
        speeds = [
            self._c.max_speed
            if self.has_fault("run", each.joint)
            else each.sign * velocity * (not self.has_fault("stall", each.joint))
            for each, velocity in zip(self._rig.wiring, self._velocities, strict=True)
        ]
        self._reading = self._world.step(speeds)

    def publish(self) -> None:
        """Publish the IMU, and the joints in a new order each time."""
        header, wiring = Header(stamp=self.now(), frame_id="load"), self._rig.wiring
        self._send_imu(self._imu(header))
        for topic, send in self._send_joints.items():
            lifts = [lift for lift, each in enumerate(wiring) if each.joint_states == topic]
            self._random.shuffle(lifts)
            for group in ([lift] for lift in lifts) if self._split else [lifts]:
                send(self._joints(header, topic, group))

    def close(self) -> None:
        """Free Gazebo."""
        self._world.close()

    def _joints(self, header: Header, topic: str, lifts: list[int]) -> JointState:
        message = JointState(header=header, effort=[math.nan] * len(lifts))
        noise = math.nan if self.has_fault("nan", topic) else self._c.height_noise
        for lift in lifts:
            each = self._rig.wiring[lift]
            height = self._reading.heights[lift] + self._random.gauss(0.0, noise)
            message.name.append(each.joint)
            message.position.append(each.sign * (height - each.offset))
            message.velocity.append(each.sign * self._reading.speeds[lift])
        return message

    def _imu(self, header: Header) -> Imu:
        noise = math.nan if self.has_fault("nan", self._rig.imu.name) else self._c.tilt_noise
        message, half = Imu(header=header), math.radians(noise) / 2
        turn, (x, y, z, w) = message.orientation, self._reading.orientation
        turn.x, turn.y = x + self._random.gauss(0.0, half), y + self._random.gauss(0.0, half)
        turn.z, turn.w = z, w
        return message

    def _on_command(self, lift: int, message: Float64MultiArray) -> None:
        # As forward_command_controller, it passes over a command that is not finite.
        if len(message.data) == 1 and math.isfinite(message.data[0]):
            self._velocities[lift] = message.data[0]
