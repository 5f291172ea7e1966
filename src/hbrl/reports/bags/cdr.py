"""Decode the three types of message that explain a run, in ROS 2's little-endian CDR."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.runs.topics import columns_of

STRING = "std_msgs/msg/String"
ROWS = "std_msgs/msg/Float64MultiArray"
ODOMETRY = "nav_msgs/msg/Odometry"

_HEADER = 4
"""Bytes that name the encoding. Alignment counts from their end."""


class Rows(NamedTuple):
    """Many messages of one topic of labelled rows."""

    columns: list[str]
    leading: Integers
    """(messages, count): the episode, the tick, and for decisions each learner's version."""
    values: Floats
    """(messages, robots, columns)."""


def text_of(data: bytes) -> str:
    """Decode a `String`."""
    return _Cursor(data).text()


def rows_of(messages: Sequence[bytes]) -> Rows:
    """Decode `Float64MultiArray`s of one layout all at once, or raise a `ValueError`."""
    cursor = _Cursor(messages[0])
    if cursor.count() != 2:
        raise ValueError("its rows are not labelled")
    (_, robots, _), (label, _, _) = [(cursor.text(), cursor.count(), cursor.count()) for _ in "01"]
    columns, leading, count = columns_of(label), cursor.count(), cursor.count()
    if len(set(map(len, messages))) > 1:
        raise ValueError("its layout changes")
    start = cursor.align(8)
    table = np.frombuffer(b"".join(messages), np.uint8).reshape(len(messages), -1)
    numbers = np.ascontiguousarray(table[:, start : start + 8 * count]).view("<f8")
    values = numbers[:, leading:].reshape(len(messages), robots, len(columns))
    return Rows(columns, numbers[:, :leading].astype(np.int64), values)


def position_of(data: bytes) -> tuple[float, float]:
    """Decode x and y from an `Odometry`."""
    cursor = _Cursor(data)
    _stamp, _frames = (cursor.count(), cursor.count()), (cursor.text(), cursor.text())
    return struct.unpack_from("<2d", data, cursor.align(8))


class _Cursor:
    def __init__(self, data: bytes) -> None:
        if not data.startswith(b"\x00\x01"):
            raise ValueError("it is not in little-endian CDR")
        self._data, self._at = data, _HEADER

    def align(self, size: int) -> int:
        self._at += -(self._at - _HEADER) % size
        return self._at

    def count(self) -> int:
        value: int = struct.unpack_from("<I", self._data, self.align(4))[0]
        self._at += 4
        return value

    def text(self) -> str:
        length = self.count()
        self._at += length
        return self._data[self._at - length : self._at - 1].decode()
