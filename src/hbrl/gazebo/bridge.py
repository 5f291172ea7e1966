"""Between Gazebo's topics and a robot's: which is which, and how their messages correspond."""

import time
from array import array
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from operator import attrgetter
from queue import Empty, SimpleQueue
from typing import Any

from hbrl.core.commands import CommandTopic
from hbrl.core.errors import HbrlError, InputError, unknown
from hbrl.core.robot import full_type
from hbrl.gazebo.bindings import bindings

PATIENCE = 120.0
"""How long the renderer may take to start, or a sensor to give a reading, in seconds."""
GRACE = 0.25
"""The seconds to wait for a reading that may be due, or may be a physics step later."""
SAMPLES = 5
"""The readings from which a sensor's period is learned."""


def _vector(ours: str, theirs: str, parts: str = "xyz") -> dict[str, str]:
    return {f"{ours}.{part}": f"{theirs}.{part}" for part in parts}


def _same(*fields: str) -> dict[str, str]:
    return {field: field for field in fields}


def _pose(ours: str, theirs: str) -> dict[str, str]:
    position = _vector(f"{ours}position", f"{theirs}position")
    return position | _vector(f"{ours}orientation", f"{theirs}orientation", "xyzw")


_ENCODINGS = {1: "mono8", 2: "mono16", 3: "rgb8", 4: "rgba8", 5: "bgra8", 8: "bgr8", 13: "32FC1"}
"""By the numbers of gz.msgs.PixelFormatType."""

READINGS: dict[str, tuple[str, Mapping[str, str | Callable[[Any], Any]]]] = {
    "sensor_msgs/msg/LaserScan": (
        "LaserScan",
        {
            **_same("angle_min", "angle_max", "range_min", "range_max"),
            "angle_increment": "angle_step",
            # Of a lidar with several rings, ros_gz_bridge too gives the middle one.
            "ranges": lambda x: array("f", x.ranges[x.vertical_count // 2 * x.count :][: x.count]),
        },
    ),
    "sensor_msgs/msg/Imu": (
        "IMU",
        _vector("orientation", "orientation", "xyzw")
        | _vector("angular_velocity", "angular_velocity")
        | _vector("linear_acceleration", "linear_acceleration"),
    ),
    "sensor_msgs/msg/Image": (
        "Image",
        {
            **_same("width", "height", "step"),
            "encoding": lambda x: _ENCODINGS.get(x.pixel_format_type, ""),
            "data": lambda x: array("B", x.data),
        },
    ),
    "nav_msgs/msg/Odometry": (
        "Odometry",
        _pose("pose.pose.", "pose.")
        | _vector("twist.twist.linear", "twist.linear")
        | _vector("twist.twist.angular", "twist.angular"),
    ),
    "geometry_msgs/msg/PoseStamped": ("Pose", _pose("pose.", "")),
    "geometry_msgs/msg/WrenchStamped": (
        "Wrench",
        _vector("wrench.force", "force") | _vector("wrench.torque", "torque"),
    ),
    "std_msgs/msg/Float64": ("Double", _same("data")),
    "std_msgs/msg/Bool": ("Boolean", _same("data")),
}
"""For each type of ROS message: Gazebo's, and where each field's value comes from."""
COMMANDS = {
    "geometry_msgs/msg/Twist": "Twist",
    "geometry_msgs/msg/TwistStamped": "Twist",
    "std_msgs/msg/Float64": "Double",
}


def _known(table: Mapping[str, Any], topic: str, message_type: str) -> Any:
    if (kind := full_type(message_type)) not in table:
        raise InputError(
            f"{topic}: in lock-step, Gazebo has an {unknown('type', kind, table)}; or start Gazebo"
            " and ros_gz_bridge yourself, and use backend:=hardware use_sim_time:=true"
        )
    return table[kind]


def _put(message: Any, field: str, value: Any) -> None:
    *parents, name = field.split(".")
    setattr(reduce(getattr, parents, message), name, value)


class Sensor:
    """The Gazebo topic behind one of a robot's readings.

    Its messages come from other threads. To keep to lock-step, it learns their period from their
    stamps, and `fill` waits for the last one that is due.

    Attributes:
        name: The ROS topic.
        source: The Gazebo topic, once it has been found.
        period: Its longest gap, in nanoseconds of simulated time, once that is known. Gaps differ
            where the physics step does not divide them: 30 Hz comes after 33 or 34 steps of 1 ms.
    """

    def __init__(self, name: str, message_type: str, source: str | None) -> None:
        kind, fields = _known(READINGS, name, message_type)
        self.name, self.source, self.period = name, "", 0
        self._kind, self._asked = bindings().message(kind), source
        self._fields = {x: y if callable(y) else attrgetter(y) for x, y in fields.items()}
        self._queue: SimpleQueue[Any] = SimpleQueue()
        self._stamps: list[int] = []
        self._shortest = 0
        self.latest: Any = None

    def connect(self, node: Any) -> bool:
        """Subscribe once its topic is there, and say whether it has heard enough to be read."""
        if not self.source and (source := self._find(node)):
            self.source = source
            node.subscribe(self._kind, source, self._queue.put)
        while not self._queue.empty():
            self._stamps.append(_stamp(self._take()))
        # The first gap may be short, since a sensor starts whenever its renderer is ready.
        if heard := len(self._stamps) >= SAMPLES:
            gaps = [after - before for before, after in pairwise(self._stamps[1:])]
            self.period, self._shortest = max(gaps), min(gaps)
        return heard

    def wait(self, now: int) -> None:
        """Make `latest` its newest reading at the simulated time `now`, in nanoseconds."""
        while (self.period and _stamp(self.latest) + self.period <= now) or not self._queue.empty():
            self._take()
        if self._shortest and _stamp(self.latest) + self._shortest <= now:
            with suppress(Empty):
                self.latest = self._queue.get(timeout=GRACE)

    def fill(self, message: Any, now: int) -> None:
        """Copy its newest reading at that time into a ROS message."""
        self.wait(now)
        for field, get in self._fields.items():
            _put(message, field, get(self.latest))

    def absence(self, node: Any) -> str:
        """Word why it has not connected."""
        if self.source:
            return f"{self.name}: Gazebo publishes nothing on {self.source}"
        found = ", ".join(self._of_its_type(node)) or "none"
        return (
            f"{self.name}: cannot tell which Gazebo topic this is; of the type"
            f" {self._kind.DESCRIPTOR.full_name} there are: {found}. Give the model a sensor or"
            " plugin that publishes it, or name one in gazebo_topics"
        )

    def _take(self) -> Any:
        try:
            self.latest = self._queue.get(timeout=PATIENCE)
        except Empty:
            raise HbrlError(f"{self.name}: Gazebo has stopped publishing {self.source}") from None
        return self.latest

    def _of_its_type(self, node: Any) -> list[str]:
        wanted = self._kind.DESCRIPTOR.full_name
        return [
            topic
            for topic in sorted(node.topic_list())
            if any(each.msg_type_name == wanted for each in node.topic_info(topic)[0])
        ]

    def _find(self, node: Any) -> str | None:
        """Take the topic of the same name, or of the same ending, or the only one of its type."""
        topics, name = self._of_its_type(node), "/" + (self._asked or self.name).lstrip("/")
        alike = [topic for topic in topics if topic.endswith(name[name.rindex("/") :])]
        own = [topic for topic in topics if not topic.endswith("/wheel_odometry")] or topics
        found = [name] if name in topics else [] if self._asked else alike or own
        return found[0] if len(found) == 1 else None


class Actuator:
    """The Gazebo topic on which a plugin of the model, such as DiffDrive, takes a command.

    Args:
        node: A gz-transport node.
        command: The robot's topic.
        names: The topics to try, in order.
    """

    def __init__(self, node: Any, command: CommandTopic, names: Sequence[str]) -> None:
        self._kind = bindings().message(_known(COMMANDS, command.topic, command.message_type))
        self._fields = [field.removeprefix("twist.") for field in command.fields]
        publishers = (node.advertise("/" + name.lstrip("/"), self._kind) for name in names)
        self._publisher: Any = next((each for each in publishers if each.has_connections()), None)
        if self._publisher is None:
            raise InputError(
                f"{command.topic}: no plugin of the model listens on {' or '.join(names)}; name its"
                " topic in gazebo_topics"
            )

    def send(self, command: Sequence[float]) -> None:
        """Hand the plugin a command. Within a process, it has it when this returns."""
        message = self._kind()
        for field, value in zip(self._fields, command, strict=True):
            _put(message, field, value)
        self._publisher.publish(message)


def connect(node: Any, sensors: Sequence[Sensor], step: Callable[[], None], renders: bool) -> None:
    """Step a world until every sensor has been heard. A renderer takes its time to start."""
    deadline = time.monotonic() + (PATIENCE if renders else PATIENCE / 12)
    while absent := [sensor for sensor in sensors if not sensor.connect(node)]:
        if time.monotonic() > deadline:
            raise InputError(absent[0].absence(node))
        step()
        time.sleep(0.01 * any(sensor.latest is None for sensor in absent))


def _stamp(message: Any) -> int:
    return int(message.header.stamp.sec * 10**9 + message.header.stamp.nsec)
