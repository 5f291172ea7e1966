"""The topics on which robots take their commands, with their limits and their ways to stand still.

A task's command is a row of numbers. Each class here says which message carries that row to a
controller, and how to read it back, which is what a simulator does. None of them imports ROS.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import reduce
from operator import attrgetter
from typing import Any

from hbrl.core.control import PositionControl, SpeedControl
from hbrl.core.limits import Axis, Limits

JOG_SHARE = 0.2
"""The share of an axis's top speed that a jog may ask for, unless it has a `jog_speed`."""
LAG_SECONDS = 0.25
"""A joint with no `max_lag` may be this many seconds of its top speed away from its commands."""


@dataclass(frozen=True)
class Joint:
    """A joint that is commanded, and whose state is read. Its unit is the radian or the metre.

    Attributes:
        name: Its name in a `sensor_msgs/JointState` and in the model.
        max_speed: The most that it is asked to move in a second.
        max_acceleration: The most that its speed is asked to change in a second.
        travel: Its lowest and its highest position. It brakes in time for both.
        topic: Where its state is published.
        offset: The task's position is offset + sign · the driver's position.
        sign: -1 if the driver counts the other way round.
        jog_speed: The most that `hbrl jog` may ask for; by default a fifth of `max_speed`.
        delay: The seconds from a command to the reading that shows it.
        max_lag: How far its measured motion may differ from its commands before the robot trips;
            by default a quarter of a second at `max_speed`.
    """

    name: str
    max_speed: float
    _: KW_ONLY
    max_acceleration: float = math.inf
    travel: tuple[float, float] = (-math.inf, math.inf)
    topic: str = "joint_states"
    offset: float = 0.0
    sign: int = 1
    jog_speed: float | None = None
    delay: float = 0.0
    max_lag: float | None = None

    @property
    def limits(self) -> Limits:
        """What it may do."""
        return Limits(self.max_speed, self.max_acceleration, *self.travel)

    @property
    def allowed_lag(self) -> float:
        """Its `max_lag`, or the default."""
        return self.max_lag or LAG_SECONDS * self.max_speed

    def from_driver(self, position: float) -> float:
        """Return the task's position for one that the driver reports."""
        return self.offset + self.sign * position

    def for_driver(self, position: float) -> float:
        """Undo `from_driver`."""
        return self.sign * (position - self.offset)


class CommandTopic:
    """A controller's topic of any message type. A command of zeros makes the robot stand still.

    Args:
        topic: The topic's name.
        message_type: Such as `ackermann_msgs/AckermannDriveStamped`.
        fields: For each field of the task's command, in order: its place in the message, such as
            `drive.speed`, and the limits on its size and on its change in a second.
        jog_speeds: The most that `hbrl jog` may ask of each; by default a fifth of its limit.

    Attributes:
        joints: The joint that each field moves, if they move joints.
        twist_fields: Where each field goes in a twist, such as `linear.x`. If there are any, the
            robot's `cmd_vel` and `jog` are twists, and otherwise they are arrays.
        holds_still: Whether the robot stands still by itself when commands stop coming.
    """

    joints: tuple[Joint, ...] = ()
    twist_fields: tuple[str, ...] = ()
    holds_still = False

    def __init__(
        self,
        topic: str,
        message_type: str,
        fields: Mapping[str, Limits],
        jog_speeds: Sequence[float | None] = (),
    ) -> None:
        self.topic, self.message_type = topic, message_type
        self.fields, self.limits = tuple(fields), tuple(fields.values())
        jogs = zip(jog_speeds or [None] * len(fields), self.limits, strict=True)
        self.jog_speeds = [jog or JOG_SHARE * limits.speed for jog, limits in jogs]

    def fill(self, message: Any, command: Sequence[float]) -> None:
        """Write a command into a new message."""
        for field, value in zip(self.fields, command, strict=True):
            *parents, name = field.split(".")
            setattr(reduce(getattr, parents, message), name, value)

    def read(self, message: Any) -> list[float]:
        """Undo `fill`."""
        return [attrgetter(field)(message) for field in self.fields]

    def axes(self, dt: float) -> list[Axis]:
        """Make what keeps each field within its limits on hardware, given the tick's length."""
        pairs = zip(self.limits, self.jog_speeds, strict=True)
        return [Axis(limits, dt, jog_speed) for limits, jog_speed in pairs]

    def control(self) -> SpeedControl:
        """Make what leads from the task's commands to speeds, and on to the controller."""
        return SpeedControl(self.limits)


class TwistCommand(CommandTopic):
    """A wheeled base. The command is (speed, turn): forwards in m/s, and to the left in rad/s.

    Args:
        topic: The topic's name, such as `cmd_vel`.
        max_speed: In m/s.
        max_turn: In rad/s.
        max_acceleration: In m/s².
        max_turn_acceleration: In rad/s².
        stamped: Whether the base takes a `TwistStamped`, and not a `Twist`.
        jog_speeds: The most speed and turn that `hbrl jog` may ask for.
    """

    twist_fields = ("linear.x", "angular.z")

    def __init__(
        self,
        topic: str,
        max_speed: float,
        max_turn: float = 1.0,
        *,
        max_acceleration: float = math.inf,
        max_turn_acceleration: float = math.inf,
        stamped: bool = True,
        jog_speeds: Sequence[float] = (),
    ) -> None:
        limits = Limits(max_speed, max_acceleration), Limits(max_turn, max_turn_acceleration)
        fields = ["twist." * stamped + field for field in self.twist_fields]
        kind = "geometry_msgs/Twist" + "Stamped" * stamped
        super().__init__(topic, kind, dict(zip(fields, limits, strict=True)), jog_speeds)


class ArrayCommand(CommandTopic):
    """A topic of `std_msgs/Float64MultiArray`, whose numbers are the fields of the command."""

    TYPE = "std_msgs/Float64MultiArray"

    def __init__(
        self, topic: str, limits: Sequence[Limits], jog_speeds: Sequence[float | None] = ()
    ) -> None:
        fields = {f"data[{place}]": each for place, each in enumerate(limits)}
        super().__init__(topic, self.TYPE, fields, jog_speeds)

    def fill(self, message: Any, command: Sequence[float]) -> None:
        """Write a command into a new message."""
        message.data.extend(command)

    def read(self, message: Any) -> list[float]:
        """Undo `fill`."""
        return list(message.data)


class JointVelocityCommand(ArrayCommand):
    """A `forward_command_controller` on velocities. The command has a speed for each joint.

    Args:
        topic: The topic's name, such as `arm_controller/commands`.
        joints: In the controller's order.
        twist_fields: Where the speeds go in the robot's own `cmd_vel`, if that is to be a twist.
    """

    def __init__(
        self, topic: str, joints: Sequence[Joint], twist_fields: Sequence[str] = ()
    ) -> None:
        super().__init__(topic, [x.limits for x in joints], [x.jog_speed for x in joints])
        self.joints, self.twist_fields = tuple(joints), tuple(twist_fields)

    def fill(self, message: Any, command: Sequence[float]) -> None:
        """Write the speeds, each with its driver's sign."""
        message.data.extend(joint.sign * x for joint, x in zip(self.joints, command, strict=True))

    def read(self, message: Any) -> list[float]:
        """Undo `fill`."""
        return [joint.sign * x for joint, x in zip(self.joints, message.data, strict=True)]

    def axes(self, dt: float) -> list[Axis]:
        """Make axes that also keep to their travel, and notice a joint that does not follow."""
        return [
            Axis(each.limits, dt, jog, each.delay, each.allowed_lag)
            for each, jog in zip(self.joints, self.jog_speeds, strict=True)
        ]


class JointPositionCommand(JointVelocityCommand):
    """A `forward_command_controller` on positions. The command has a goal for each joint.

    The controller is sent a setpoint that moves toward the goal within the joint's limits. To
    stand still is to hold that setpoint, and never to send zero.

    Args:
        topic: The topic's name, such as `head_controller/commands`.
        joints: In the controller's order.
    """

    holds_still = True

    def __init__(self, topic: str, joints: Sequence[Joint]) -> None:
        super().__init__(topic, joints)

    def fill(self, message: Any, command: Sequence[float]) -> None:
        """Write the positions as the drivers count them."""
        message.data.extend(map(Joint.for_driver, self.joints, command))

    def read(self, message: Any) -> list[float]:
        """Undo `fill`."""
        return [joint.from_driver(x) for joint, x in zip(self.joints, message.data, strict=True)]

    def control(self) -> PositionControl:
        """Make what moves the setpoints."""
        slack = [each.allowed_lag + each.delay * each.max_speed for each in self.joints]
        return PositionControl(self.limits, slack)
