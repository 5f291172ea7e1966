"""ROS messages with no ROS: decoded from a bag, or blank for a simulator to fill in."""

import math
from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from hbrl.bags.topics import columns_of
from hbrl.core.arrays import Floats, Integers
from hbrl.core.robot import OccupancyMap, full_type

STRING = "std_msgs/msg/String"
ROWS = "std_msgs/msg/Float64MultiArray"
STATUSES = "diagnostic_msgs/msg/DiagnosticArray"
GRID = "nav_msgs/msg/OccupancyGrid"
KINDS = (STRING, ROWS, STATUSES, GRID)
"""The types of message that explain a run."""


class Rows(NamedTuple):
    """Many messages of one topic of labelled rows."""

    columns: list[str]
    leading: Integers
    """(messages, count): the episode, the tick, and for decisions each learner's version."""
    values: Floats
    """(messages, robots, columns)."""


@cache
def standard_types() -> Typestore:
    """Return the definitions of ROS 2's standard messages."""
    return get_typestore(Stores.LATEST)


def decoded(data: bytes, message_type: str) -> Any:
    """Decode a serialized message, or raise a `ValueError`."""
    try:
        return standard_types().deserialize_cdr(data, message_type)
    except SerdeError as error:
        raise ValueError(str(error)) from None


def text_of(data: bytes) -> str:
    """Decode a `String`."""
    return str(decoded(data, STRING).data)


def map_of(data: bytes) -> OccupancyMap:
    """Decode an `OccupancyGrid`."""
    grid = decoded(data, GRID)
    info, place, turn = grid.info, grid.info.origin.position, grid.info.origin.orientation
    origin = place.x, place.y, 2 * math.atan2(turn.z, turn.w)
    return OccupancyMap(grid.data.reshape(info.height, info.width), info.resolution, origin)


def rows_of(messages: Sequence[bytes]) -> Rows:
    """Decode `Float64MultiArray`s of one layout all at once, or raise a `ValueError`.

    Only the first is decoded in full. The numbers are the end of each, so the rest are one table.
    """
    first = decoded(messages[0], ROWS)
    if len(first.layout.dim) != 2:
        raise ValueError("its rows are not labelled")
    if len(set(map(len, messages))) > 1:
        raise ValueError("its layout changes")
    (robots, fields), leading = first.layout.dim, first.layout.data_offset
    columns, order = columns_of(fields.label), "<" if messages[0][1] else ">"
    table = np.frombuffer(b"".join(messages), np.uint8).reshape(len(messages), -1)
    numbers = np.ascontiguousarray(table[:, table.shape[1] - first.data.nbytes :]).view(
        f"{order}f8"
    )
    values = numbers[:, leading:].reshape(len(messages), robots.size, len(columns))
    return Rows(columns, numbers[:, :leading].astype(np.int64), values)


def blank_message(message_type: str) -> Any:
    """Make an object with the fields of a standard message, all zero or empty."""
    fields = standard_types().fielddefs.get(full_type(message_type), ((), ()))[1]
    return SimpleNamespace(**{name: _blank(*description) for name, description in fields})


def _blank(kind: Nodetype, details: Any) -> Any:
    if kind == Nodetype.NAME:
        return blank_message(details)
    if kind == Nodetype.BASE:
        return "" if details[0] == "string" else 0
    return [_blank(*details[0]) for _ in range(details[1] if kind == Nodetype.ARRAY else 0)]
