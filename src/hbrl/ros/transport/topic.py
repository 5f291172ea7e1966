"""A topic, and how numbers and records travel in standard messages."""

import json
from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from builtin_interfaces.msg import Time
from std_msgs.msg import Float64MultiArray, MultiArrayDimension, MultiArrayLayout, String

from hbrl.bags.topics import label_of
from hbrl.core.arrays import Floats
from hbrl.ros.transport.codec import codec_of


class Topic(NamedTuple):
    """A name, relative to the run's namespace, and a message type."""

    name: str
    kind: type[Any]
    latched: bool = False
    """Whether it holds news that comes now and then. Every other topic has one message a tick."""
    lossless: bool = False
    """Whether every message matters on the wall clock too, and not just the newest."""
    depth: int = 1
    """How many of the newest messages matter otherwise."""
    reliable: bool = False
    """Whether someone else's message is sent only once, as a goal is, and so must not be lost."""
    image: str = ""
    """The name of the reading whose images it carries compressed, if it does."""

    @property
    def type_name(self) -> str:
        """The type as ROS writes it, such as `std_msgs/msg/String`."""
        return f"{self.kind.__module__.partition('.')[0]}/msg/{self.kind.__name__}"


class Rows:
    """Labelled rows in a `Float64MultiArray`: some leading numbers, then one row a robot.

    The last dimension's label lists the columns, as JSON, and `data_offset` counts the leading
    numbers, so a bag can be read with no knowledge of the task.
    """

    def __init__(self, robots: int, columns: Sequence[str], leading: int = 0) -> None:
        self._shape, self._leading = (robots, len(columns)), leading
        label = label_of(columns)
        self._layout = MultiArrayLayout(
            dim=[
                MultiArrayDimension(label="robot", size=robots, stride=robots * len(columns)),
                MultiArrayDimension(label=label, size=len(columns), stride=len(columns)),
            ],
            data_offset=leading,
        )

    def pack(
        self, rows: "Floats | array[float]", leading: Sequence[float] = ()
    ) -> Float64MultiArray:
        """Make a message."""
        message = Float64MultiArray(layout=self._layout, data=array("d", leading))
        message.data.frombytes(rows.tobytes())
        return message

    def unpack(self, message: Float64MultiArray) -> tuple[tuple[int, ...], Floats]:
        """Return a message's leading numbers, which are whole, and its rows."""
        data = message.data
        rows = np.ndarray(self._shape, np.float64, data, 8 * self._leading)
        return tuple(map(int, data[: self._leading])), rows


class RowSerializer:
    """Serializes one topic's arrays, reusing the bytes of a layout that comes again.

    The numbers are the end of the message, and the labels before them take most of the time.
    """

    def __init__(self) -> None:
        self._layout: MultiArrayLayout | None = None
        self._head, self._size = b"", 0
        self._encode = codec_of(Float64MultiArray).encode

    def __call__(self, message: Float64MultiArray) -> bytes:
        """Return the message's bytes."""
        numbers: bytes = message.data.tobytes()
        if message.layout is self._layout and len(numbers) == self._size:
            return self._head + numbers
        whole = self._encode(message)
        if numbers and whole.endswith(numbers):
            self._layout, self._size = message.layout, len(numbers)
            self._head = whole[: -len(numbers)]
        return whole


def pack_record(record: Any) -> String:
    """Put plain data in a message, as JSON, which keeps every bit of a float."""
    return String(data=json.dumps(record, separators=(",", ":")))


def unpack_record(message: String) -> Any:
    """Read what `pack_record` wrote."""
    return json.loads(message.data)


def nanoseconds_of(time: Time) -> int:
    """Undo `stamp`."""
    return int(time.sec * 10**9 + time.nanosec)


def set_stamp(time: Time, nanoseconds: int) -> None:
    """Fill in a time stamp."""
    time.sec, time.nanosec = divmod(nanoseconds, 10**9)


def stamp(nanoseconds: int) -> Time:
    """Make a time stamp."""
    seconds, rest = divmod(nanoseconds, 10**9)
    return Time(sec=seconds, nanosec=rest)
