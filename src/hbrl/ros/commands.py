"""A robot's command as a message: a twist where it is a velocity, and otherwise a labelled row."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TwistStamped

from hbrl.ros.topic import Rows


class CommandMessages:
    """Packs and unpacks `cmd_vel`.

    Args:
        fields: The command's fields.
        axes: Where each goes in a twist, such as `linear.z`. Empty for a labelled row.
    """

    def __init__(self, fields: Sequence[str], axes: Sequence[str]) -> None:
        self._rows = Rows(1, fields)
        self._places = [axis.split(".") for axis in axes]
        self._getters = [attrgetter(f"twist.{axis}") for axis in axes]

    def pack(self, command: Sequence[float], stamp: Time) -> Any:
        """Make a message."""
        if not self._places:
            return self._rows.pack(np.array(command))
        message = TwistStamped()
        message.header.stamp = stamp
        for (vector, axis), value in zip(self._places, command, strict=True):
            setattr(getattr(message.twist, vector), axis, value)
        return message

    def unpack(self, message: Any) -> Sequence[float]:
        """Read a message."""
        return [get(message) for get in self._getters] or message.data

    def time(self, message: Any) -> float:
        """Return a message's stamp in seconds, or zero if it has none."""
        if not self._places:
            return 0.0
        return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)
