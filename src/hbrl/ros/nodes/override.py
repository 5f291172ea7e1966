"""Commands that another program, such as a teleoperation node, gives to a simulated robot."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import Any

from hbrl.ros.node import Node
from hbrl.ros.transport.topic import Topic

HOLD = 0.5
"""Seconds, by the wall, that an outside command lasts, as it does in `diff_drive_controller`."""


class Override:
    """Puts an outside command in the place of the run's own, which still set the pace.

    Args:
        node: The node that listens.
        topic: Where the commands come.
        read: Returns the command in a message.
        fields: How many numbers a command has.
    """

    def __init__(
        self, node: Node, topic: Topic, read: Callable[[Any], Sequence[float]], fields: int
    ) -> None:
        self._node, self._topic, self._read, self._fields = node, topic, read, fields
        self._command: Sequence[float] = ()
        self._until = -math.inf

    def hear(self, message: Any) -> None:
        """Take a message from outside."""
        command = self._read(message)
        if len(command) != self._fields or not all(map(math.isfinite, command)):
            raise ValueError(f"a command is {self._fields} finite numbers, not {command}")
        if self._until == -math.inf:
            name = self._node.resolve_topic_name(self._topic.name)
            words = f"another program publishes {name}, and its commands come before the policy's"
            print(f"{self._node.get_name()}: {words}", file=sys.stderr)
        self._command, self._until = command, self._node.clock.now() + HOLD

    def command(self, message: Any) -> Sequence[float]:
        """Return the command to follow, given the run's own message."""
        if self._command and self._node.clock.now() > self._until:
            self._command = ()
        return self._command or self._read(message)
