"""A `Robot` in ROS's terms: its topics, and its readings and commands as messages."""

import math
from array import array
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import CompressedImage, Image, JointState
from std_msgs.msg import Float64MultiArray

from hbrl.bags.topics import LATENCY, message_class
from hbrl.core.commands import ArrayCommand, CommandTopic
from hbrl.core.errors import InputError
from hbrl.core.robot import OccupancyMap, Robot, World
from hbrl.ros.transport.codec import codec_of
from hbrl.ros.transport.topic import Rows, Topic, nanoseconds_of, set_stamp
from hbrl.runs.online import Online


def reading_topics(robot: Robot, *, compressed: bool = False) -> list[Topic]:
    """Return the topics that a robot's drivers publish: the joints' first, and each one once."""
    # One topic may carry a message for each joint, and none of those replaces another.
    depth = 4 * len(robot.joints)
    found = {joint.topic: Topic(joint.topic, JointState, depth=depth) for joint in robot.joints}
    for name, kind in robot.readings.items():
        found.setdefault(name, Topic(name, _imported(name, kind)))
    return [
        Topic(f"{x.name}/compressed", CompressedImage, image=x.name)
        if compressed and x.kind is Image
        else x
        for x in found.values()
    ]


def occasional_topics(robot: Robot) -> list[Topic]:
    """Return the topics that a real robot reads, and that may be silent.

    All are reliable but those of `sensor_msgs`, which drivers often publish as best effort.
    """
    return [
        Topic(name, _imported(name, kind), reliable=not kind.startswith("sensor_msgs/"))
        for name, kind in robot.occasional.items()
    ]


def map_message(occupancy: OccupancyMap) -> OccupancyGrid:
    """Put a map into a message, in the frame `map`."""
    message, (x, y, yaw) = (
        OccupancyGrid(data=array("b", occupancy.cells.tobytes())),
        occupancy.origin,
    )
    info, message.header.frame_id = message.info, "map"
    info.resolution, (info.height, info.width) = float(occupancy.resolution), occupancy.cells.shape
    info.origin.position.x, info.origin.position.y = float(x), float(y)
    info.origin.orientation.z, info.origin.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return message


class RobotTopics:
    """The topics of one robot of a team, and the messages on them.

    `cmd_vel` and `jog` are twists if the command can be one, and otherwise labelled rows. A row of
    `cmd_vel` with no command in it means to stand still.

    Args:
        name: The robot's node.
        online: The run.
        command: What its controller takes.
        stamped: Whether rows are led by the time of their reading, as they are on hardware.
    """

    def __init__(self, name: str, online: Online, command: CommandTopic, *, stamped: bool) -> None:
        kind = TwistStamped if command.twist_fields else Float64MultiArray
        self.command, self._stamped = command, stamped
        self.sensors = Topic(f"{name}/sensors", Float64MultiArray)
        self.cmd_vel, self.jog = Topic(f"{name}/cmd_vel", kind), Topic(f"{name}/jog", kind)
        self.latency = Topic(name + LATENCY, Float64MultiArray)
        self.controller = Topic(command.topic, _imported(command.topic, command.message_type))
        self.sensor_rows = Rows(1, online.observation_fields, stamped)
        self._rows = Rows(1, online.command_fields, 2 * stamped)
        self._places = [field.split(".") for field in command.twist_fields]
        self._getters = [attrgetter(f"twist.{field}") for field in command.twist_fields]
        self._new_cmd_vel, self._new_command = (
            codec_of(x).new for x in (kind, self.controller.kind)
        )
        self._has_header = hasattr(self.controller.kind, "header")
        try:
            self.for_controller([0.0] * len(command.limits), 0)
            # rclpy would abort the process on publishing a real number in any other field.
            for field in () if isinstance(command, ArrayCommand) else command.fields:
                if not isinstance(attrgetter(field)(self.controller.kind()), float):
                    raise TypeError(f"{field} is not a real number")
        except (AttributeError, AssertionError, TypeError) as error:
            raise InputError(f"{command.topic}: its fields do not fit its type: {error}") from None

    def pack_cmd_vel(self, command: Sequence[float], nanoseconds: int) -> Any:
        """Make the arbiter's message, with the time of the reading that it answers."""
        if not self._places:
            return self._rows.pack(array("d", command), divmod(nanoseconds, 10**9) * self._stamped)
        message = self._new_cmd_vel()
        set_stamp(message.header.stamp, nanoseconds)
        for (vector, axis), value in zip(self._places, command, strict=False):
            setattr(getattr(message.twist, vector), axis, value)
        return message

    def command_in(self, message: Any) -> Sequence[float]:
        """Read the command in a message of `cmd_vel` or of `jog`."""
        if self._getters:
            return [get(message) for get in self._getters]
        return list(message.data[message.layout.data_offset :])

    def time_in(self, message: Any) -> int:
        """Read the nanoseconds of the reading that a message of `cmd_vel` answers."""
        if self._getters:
            return nanoseconds_of(message.header.stamp)
        return int(message.data[0]) * 10**9 + int(message.data[1])

    def for_controller(self, command: Sequence[float], nanoseconds: int) -> Any:
        """Make the controller's message. Controllers read a time of zero as their own now."""
        message = self._new_command()
        self.command.fill(message, command)
        if self._has_header:
            set_stamp(message.header.stamp, nanoseconds)
        return message


class Drivers:
    """Makes the messages that a robot's drivers would publish, from a simulated world.

    Args:
        robot: Whose drivers to play.
        world: What they sense.
        topics: Those of `reading_topics`. Images are left uncompressed, under their own names.
    """

    def __init__(self, robot: Robot, world: World, topics: Sequence[Topic]) -> None:
        self._world, self.readings = world, robot.blank_readings()
        topics = [Topic(topic.image, Image) if topic.image else topic for topic in topics]
        self._blanks = [(topic.name, codec_of(topic.kind).new) for topic in topics]
        self._stamped = {topic.name for topic in topics if hasattr(topic.kind, "header")}
        self._joints = {
            topic.name: [
                (i, joint) for i, joint in enumerate(robot.joints) if joint.topic == topic.name
            ]
            for topic in topics
            if topic.kind is JointState
        }

    def messages(self, now: Any) -> Iterator[tuple[str, Any]]:
        """Yield each topic's name, and a new message with the stamp `now`."""
        readings = self.readings
        readings.update({name: new() for name, new in self._blanks})
        self._world.read(readings)
        for name, message in readings.items():
            if name in self._stamped:
                message.header.stamp = now
            if (joints := self._joints.get(name)) is not None:
                for place, joint in () if message.name else joints:
                    message.name.append(joint.name)
                    message.position.append(joint.for_driver(readings.positions[place]))
                    message.velocity.append(joint.sign * readings.velocities[place])
                # As joint_state_broadcaster does. rosbags refuses the padding of an empty one.
                message.effort.extend([math.nan] * (len(message.name) - len(message.effort)))
            yield name, message


def _imported(topic: str, message_type: str) -> Any:
    try:
        return message_class(message_type)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"{topic}: this ROS has no message {message_type} ({error}); check the spelling, and"
            " source the workspace that defines it"
        ) from None
