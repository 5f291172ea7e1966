"""Decode the three types of message that explain a run, in ROS 2's little-endian CDR."""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.runs.topics import columns_of

STRING = "std_msgs/msg/String"
ROWS = "std_msgs/msg/Float64MultiArray"
KINDS = (STRING, ROWS, "diagnostic_msgs/msg/DiagnosticArray")

_HEADER = 4
"""Bytes that name the encoding. Alignment counts from their end."""


class Rows(NamedTuple):
    """Many messages of one topic of labelled rows."""

    columns: list[str]
    leading: Integers
    """(messages, count): the episode, the tick, and for decisions each learner's version."""
    values: Floats
    """(messages, robots, columns)."""


class Status(NamedTuple):
    """A `DiagnosticStatus`, without its values."""

    level: int
    name: str
    words: str
    source: str


def text_of(data: bytes) -> str:
    """Decode a `String`."""
    return _Cursor(data).text()


def rows_of(messages: Sequence[bytes]) -> Rows:
    """Decode `Float64MultiArray`s of one layout all at once, or raise a `ValueError`."""
    cursor = _Cursor(messages[0])
    if len(dimensions := cursor.dimensions()) != 2:
        raise ValueError("its rows are not labelled")
    (_, robots, _), (label, _, _) = dimensions
    columns, leading, count = columns_of(label), cursor.count(), cursor.count()
    if len(set(map(len, messages))) > 1:
        raise ValueError("its layout changes")
    start = cursor.align(8)
    table = np.frombuffer(b"".join(messages), np.uint8).reshape(len(messages), -1)
    numbers = np.ascontiguousarray(table[:, start : start + 8 * count]).view("<f8")
    values = numbers[:, leading:].reshape(len(messages), robots, len(columns))
    return Rows(columns, numbers[:, :leading].astype(np.int64), values)


def numbers_of(data: bytes) -> Floats:
    """Decode a `Float64MultiArray`, whatever its layout."""
    cursor = _Cursor(data)
    _, _, count = cursor.dimensions(), cursor.count(), cursor.count()
    return np.frombuffer(data, "<f8", count, cursor.align(8) if count else 0)


def statuses_of(data: bytes) -> Iterator[Status]:
    """Decode a `DiagnosticArray`."""
    cursor = _Cursor(data)
    _stamp, _frame = (cursor.count(), cursor.count()), cursor.text()
    for _ in range(cursor.count()):
        yield Status(cursor.byte(), cursor.text(), cursor.text(), cursor.text())
        for _ in range(2 * cursor.count()):
            cursor.text()


class _Cursor:
    def __init__(self, data: bytes) -> None:
        if not data.startswith(b"\x00\x01"):
            raise ValueError("it is not in little-endian CDR")
        self._data, self._at = data, _HEADER

    def align(self, size: int) -> int:
        self._at += -(self._at - _HEADER) % size
        return self._at

    def byte(self) -> int:
        self._at += 1
        return self._data[self._at - 1]

    def count(self) -> int:
        value: int = struct.unpack_from("<I", self._data, self.align(4))[0]
        self._at += 4
        return value

    def text(self) -> str:
        length = self.count()
        self._at += length
        return self._data[self._at - length : self._at - 1].decode()

    def dimensions(self) -> list[tuple[str, int, int]]:
        """Read each one's label, size and stride."""
        return [(self.text(), self.count(), self.count()) for _ in range(self.count())]
