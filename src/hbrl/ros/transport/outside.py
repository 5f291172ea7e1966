"""Hear other programs on a topic that the run publishes itself."""

import copy
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from hbrl.ros.transport.topic import Topic

DEPTH = 1600
ANY_PUBLISHER = QoSProfile(depth=DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)


class OutsideSubscription:
    """A subscription that passes over the run's own messages.

    Jazzy's rclpy does not say who sent a message. So the bytes of each of the run's own are noted,
    and a message with the same bytes cancels the note. If it came from outside after all, the run's
    own is let through in its place, which comes to the same.

    Args:
        node: The node that subscribes.
        topic: The topic.
        qos: What it asks of publishers.
        own_publishers: How many of its publishers are the run's.
        deliver: Gets the bytes of each message from outside.
    """

    def __init__(
        self,
        node: Any,
        topic: Topic,
        qos: QoSProfile,
        own_publishers: int,
        deliver: Callable[[bytes], None],
    ) -> None:
        deep = copy.copy(qos)
        deep.depth = DEPTH
        self._subscription = node.poll(topic, deep, raw=True)
        self._own_publishers, self._deliver = own_publishers, deliver
        self._own: deque[bytes] = deque(maxlen=DEPTH)
        self._has_others = False

    def expect(self, data: bytes) -> None:
        """Note a serialized message of the run's own."""
        self._own.append(_content(data))

    def take(self) -> list[bytes]:
        """Return the messages that wait, for `sift`."""
        handle, kind, found = self._subscription.handle, self._subscription.msg_type, []
        while taken := handle.take_message(kind, True):
            found.append(taken[0])
        self._has_others |= handle.get_publisher_count() > self._own_publishers
        return found

    def sift(self, messages: Sequence[bytes]) -> None:
        """Deliver those that are not the run's own."""
        for data in messages:
            try:
                self._own.remove(_content(data))
            except ValueError:
                if self._has_others:
                    self._deliver(data)


def _content(data: bytes) -> bytes:
    """Leave out the header and the padding, which a middleware may change."""
    return data[4:].rstrip(b"\0")
