"""What a robot sensed and was commanded, from its own topics in any bag."""

import math
import struct
from array import array
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from hbrl.bags.clocks import RecorderClock, on_one_clock
from hbrl.bags.files import list_topics, read_messages
from hbrl.bags.messages import decoded, standard_types
from hbrl.bags.storage import Note
from hbrl.bags.topics import RECORDED
from hbrl.bags.writer import define
from hbrl.core.arrays import Floats
from hbrl.core.commands import CommandTopic
from hbrl.core.errors import InputError
from hbrl.core.robot import Readings, Robot, full_type

JOINTS = "sensor_msgs/msg/JointState"
TWISTS = {"geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"}
STALE = 1.0
"""The seconds after which a topic's last message is too old to sense with."""
OFTEN = 0.15
"""The share of a tick that passes between two observations, however fast the drivers are."""


class Series(NamedTuple):
    """Values at rising times, in seconds."""

    times: Floats
    values: Floats


class RobotLog(NamedTuple):
    """A team's part of a bag."""

    sensed: Series
    """Its values are (times, robots, fields)."""
    commands: list[Series]
    """What each robot's controller was sent. One may be empty."""


class Sensing(NamedTuple):
    """What to make of a robot's readings."""

    topics: Sequence[str]
    """Those that are needed, beside the joints'."""
    sense: Callable[[Readings], Any]
    """Returns one robot's row."""
    occasional: bool
    """Whether it reads the robot's occasional topics too."""
    dt: float


def read_robot_log(
    path: Path,
    robot: Robot,
    sensing: Sensing,
    namespace: str | None,
    note: Note,
    *,
    commanded: bool,
) -> RobotLog:
    """Sense as the robot's node would have, in one pass that decodes only what it uses.

    Args:
        path: A bag, or a run's folder.
        robot: Whose topics to read.
        sensing: What to make of them.
        namespace: The robot's. None takes topics of the right names in any one namespace.
        note: Takes a sentence on anything that the user should know.
        commanded: Whether to refuse a bag that has no commands.
    """
    needed = {joint.topic: JOINTS for joint in robot.joints}
    needed |= {name: robot.readings[name] for name in sensing.topics}
    commands = {each.topic: each.message_type for each in robot.commands}
    optional = (dict(robot.occasional) if sensing.occasional else {}) | commands
    present = list_topics(path, note)
    required = needed | (commands if commanded else {})
    names = {}
    for topic, kind in (optional | needed).items():
        if found := _find(path, present, topic, full_type(kind), namespace, topic in required):
            names[found] = topic
    player = _Player(robot, sensing, {topic: present[name] for name, topic in names.items()})
    clock, heard = RecorderClock(note), set()
    for name, time, data in read_messages(path, lambda name, _kind: name in names, note):
        heard.add(topic := names[name])
        try:
            player.take(topic, clock.seconds(name, time), data)
        except (ValueError, struct.error):
            note(f"{name} has messages that are damaged or do not fit, which were left out.")
    for topic in sorted(required.keys() - heard):
        raise InputError(f"{path}: has no message on {topic}")
    if len(player.received) < 2:
        raise InputError(f"{path}: gives no observation: {player.obstacle()}")
    if player.fault:
        note(f"Some readings were left out: {player.fault}.")
    return player.log((clock.first or 0) / 1e9, note)


def _find(
    path: Path,
    present: Mapping[str, str],
    topic: str,
    kind: str,
    namespace: str | None,
    required: bool,
) -> str | None:
    """Return the name that one of a robot's topics has in a bag."""
    kinds, ending = TWISTS if kind in TWISTS else {kind}, "/" + topic.lstrip("~/")
    inside = f"/{(namespace or '').strip('/')}".rstrip("/")
    live = {name: "/" + name.removeprefix(RECORDED).lstrip("/") for name in present}
    exact = ending if topic.startswith("/") else inside + ending
    found = [name for name in present if live[name] == exact]
    if not found and not topic.startswith("/"):
        found = [
            x for x in present if live[x].endswith(ending) and live[x].startswith(f"{inside}/")
        ]
    fitting = [name for name in found if present[name] in kinds]
    if len(fitting) > 1:
        choices = ", ".join(live[name] for name in fitting)
        raise InputError(f"{path}: {topic} may be any of {choices!r:.300}; give --namespace")
    if fitting or not required:
        return next(iter(fitting), None)
    if found:
        raise InputError(f"{path}: {topic} should be a {kind}, not {present[found[0]]!r:.80}")
    others = ", ".join(live[name] for name in present if present[name] in kinds)
    hint = f"; if it is among {others!r:.300}, give the robot that name" if others else ""
    raise InputError(f"{path}: lacks the topic {topic}, a {kind}{hint}")


class _Player:
    """Gathers a team's readings, and senses whenever its joints, or its first topic, are new."""

    def __init__(self, robot: Robot, sensing: Sensing, kinds: Mapping[str, str]) -> None:
        self._robot, self._sensing, self._kinds = robot, sensing, kinds
        self._readings = robot.blank_readings()
        self._places = {(x.topic, x.name): place for place, x in enumerate(robot.joints)}
        self._sensors = [*self._places, *sensing.topics]
        self._triggers = set(self._sensors[: len(robot.joints) or 1])
        self._awaited, self._due = set(self._sensors), -math.inf
        self._heard = dict.fromkeys(self._sensors, -math.inf)
        self._undecoded: dict[str, bytes] = {}
        self._joint_topics = {joint.topic for joint in robot.joints}
        self._commanded = {each.topic: index for index, each in enumerate(robot.commands)}
        self._last = [[0.0] * len(each.limits) for each in robot.commands]
        self._commands = [array("d") for _ in robot.commands]
        self._stamp, self._stamps, self._rows = 0.0, array("d"), array("d")
        self.received, self.fault = array("d"), ""
        for topic, kind in kinds.items():
            try:
                define(kind, standard_types())
            except (ImportError, AttributeError):
                raise InputError(f"{topic}: source the workspace that defines {kind}") from None

    def take(self, topic: str, time: float, data: bytes) -> None:
        if (index := self._commanded.get(topic)) is not None:
            command = _command_in(decoded(data, self._kinds[topic]), self._robot.commands[index])
            self._last[index] = command
            self._commands[index].extend((time, *command))
            return
        early = self._due - STALE < time < self._due
        if topic in self._joint_topics and not early:
            self._take_joints(topic, time, decoded(data, JOINTS))
        if topic not in self._joint_topics or topic in self._sensing.topics:
            self._undecoded[topic], self._heard[topic] = data, time
            if not early:
                self._awaited.discard(topic)
        if not self._awaited:
            self._awaited, self._due = set(self._triggers), time + OFTEN * self._sensing.dt
            self._sense(time)

    def obstacle(self) -> str:
        """Say why it has sensed nothing."""
        for topic, joint in (each for each in self._places if self._heard[each] == -math.inf):
            return f"{topic} never gives a position of the joint {joint}"
        return self.fault or "it is too short"

    def log(self, zero: float, note: Note) -> RobotLog:
        received, robots = np.array(self.received), len(self._commands)
        tables = [
            np.array(each).reshape(-1, 1 + len(last))
            for each, last in zip(self._commands, self._last, strict=True)
        ]
        commanded = [table[:, 0] for table in tables]
        times, commanded = on_one_clock(received, np.array(self._stamps), commanded, zero, note)
        rising = np.diff(np.maximum.accumulate(times), prepend=-math.inf) > 0
        rows = np.array(self._rows).reshape(len(times), robots, -1)
        commands = [
            Series(np.maximum.accumulate(each), table[:, 1:])
            for each, table in zip(commanded, tables, strict=True)
        ]
        return RobotLog(Series(times[rising], rows[rising]), commands)

    def _take_joints(self, topic: str, time: float, message: Any) -> None:
        positions, velocities = message.position.tolist(), message.velocity.tolist()
        for entry, (name, position) in enumerate(zip(message.name, positions, strict=False)):
            if (place := self._places.get((topic, name))) is not None and math.isfinite(position):
                joint, speed = self._robot.joints[place], velocities[entry : entry + 1] or [0.0]
                self._readings.positions[place] = joint.from_driver(position)
                self._readings.velocities[place] = joint.sign * speed[0]
                self._heard[topic, name], self._stamp = time, _stamp_of(message)
                self._awaited.discard((topic, name))

    def _sense(self, time: float) -> None:
        readings, rows = self._readings, array("d")
        for sensor in self._sensors:
            if abs(time - self._heard[sensor]) > STALE:
                name = sensor if isinstance(sensor, str) else sensor[1]
                self.fault = f"{name} was silent, or recorded by another clock"
                return
        while self._undecoded:
            topic, data = self._undecoded.popitem()
            readings[topic] = decoded(data, self._kinds[topic])
        if any(topic not in readings for topic in self._sensing.topics):
            return  # Its only message so far was damaged.
        readings.time = time
        try:
            for readings.robot, readings.command in enumerate(self._last):
                rows.extend(self._sensing.sense(readings))
            if not math.isfinite(sum(rows)):
                raise ValueError("the observation is not finite")
        except ValueError as error:
            self.fault = str(error)
            return
        self._rows.extend(rows)
        self.received.append(time)
        first = self._sensors[0]
        self._stamps.append(_stamp_of(readings[first]) if isinstance(first, str) else self._stamp)


def _stamp_of(message: Any) -> float:
    with suppress(AttributeError):
        return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)
    return 0.0


def _command_in(message: Any, command: CommandTopic) -> list[float]:
    """Read a command. A joystick may send a `Twist` where hbrl would send a stamped one."""
    if full_type(command.message_type) in TWISTS:
        twist = getattr(message, "twist", message)
        message = SimpleNamespace(twist=twist, linear=twist.linear, angular=twist.angular)
    values = [float(each) for each in command.read(message)]
    if len(values) != len(command.limits) or not math.isfinite(sum(values)):
        raise ValueError("it is not a command")
    return values
