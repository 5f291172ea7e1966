"""The emergency stop's topic, heard whatever its publishers' QoS, and missed when it is silent."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool

from hbrl.ros.node import Node
from hbrl.ros.transport.bus import waiting
from hbrl.ros.transport.topic import Topic

SLOWEST = 2.5
"""The most seconds between two messages of a heartbeat."""
BURST = 0.5
"""Repeats within so many seconds may be just one change, sent several times to be sure."""
MISSED = 4
"""How many periods make a silence, where that is longer than the timeout."""


class Heartbeat:
    """A publisher beats once it has sent one value three times or more, over more than `BURST`."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._repeats: deque[float] = deque(maxlen=1000)
        """When the latest messages came, as far back as they had one value and no long gap."""
        self._value: bool | None = None
        self._period = math.inf

    @property
    def is_beating(self) -> bool:
        """Whether it has ever been found to beat."""
        return self._period < math.inf

    def hear(self, value: bool, now: float) -> None:
        """Note a message."""
        repeats = self._repeats
        if value != self._value or now - repeats[-1] > SLOWEST:
            repeats.clear()
        self._value = value
        repeats.append(now)
        if len(repeats) >= 3 and (now - repeats[0] > BURST or len(repeats) == repeats.maxlen):
            self._period = (now - repeats[0]) / (len(repeats) - 1)

    def is_silent(self, now: float) -> bool:
        """Say whether it was beating, and has stopped."""
        patience = max(self._timeout, MISSED * self._period)
        return self.is_beating and now - self._repeats[-1] > patience


EVERY_QOS = (
    QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT),
    QoSProfile(depth=100),
    QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL),
)
"""The first matches any publisher, the next loses nothing, and the last gets a latched press."""
ANYONE = b""
"""Stands for every publisher where rclpy does not say which one sent a message, as in Jazzy."""


class EmergencyStop:
    """Follows the stop's publishers, of which there may be several.

    `true` from any of them presses it. `false` releases it, but the `false` that a publisher keeps
    repeating takes back only that publisher's own press.

    Args:
        node: The node that listens.
        topic: The topic's name.
        on_change: Is called with True when the stop is pressed, and with False when it is released.
        newcomers_replace_silent: Whether a new publisher's first message ends the silence of the
            others, as when a stop is restarted. It is for nodes that never call `lost_publisher`.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        on_change: Callable[[bool], None],
        *,
        newcomers_replace_silent: bool = False,
    ) -> None:
        self._newcomers_replace_silent = newcomers_replace_silent
        self._node, self._topic, self._on_change = node, topic, on_change
        self._pressed_by: set[bytes] = set()
        self._heartbeats: dict[bytes, Heartbeat] = {}
        self.publishers = 0
        """How many there were at the last call of `lost_publisher`."""
        # The executor does not tell a callback who sent a message, so these are read by hand, and
        # one more subscription says when.
        self._subscriptions = [node.poll(Topic(topic, Bool), qos) for qos in EVERY_QOS]
        node.create_subscription(Bool, topic, lambda _message: self._read(), EVERY_QOS[0])

    def is_silent(self) -> bool:
        """Say whether a publisher that was repeating its state has stopped.

        Call it at every turn: it also reads a press that was latched before this node started.
        """
        self._read()
        now = self._node.clock.now()
        return any(each.is_silent(now) for each in self._heartbeats.values())

    def lost_publisher(self) -> bool:
        """Say whether a publisher has gone since the last call, and forget it.

        A press that nobody can then take back, such as `ros2 topic pub --once`, counts as over.
        """
        before, self.publishers = self.publishers, self._subscriptions[0].get_publisher_count()
        lost: bool = self.publishers < before
        if self.is_silent() or lost or self._pressed_by:
            endpoints = self._node.get_publishers_info_by_topic(self._topic)
            living = {bytes(each.endpoint_gid) for each in endpoints}
            living |= {ANYONE} if endpoints else set()
            self._heartbeats = {x: each for x, each in self._heartbeats.items() if x in living}
            if lost:
                self._heartbeats.pop(ANYONE, None)
            self._set_pressed_by(self._pressed_by & living)
        return lost

    def _read(self) -> None:
        for qos, subscription in zip(EVERY_QOS, self._subscriptions, strict=True):
            for message, info in waiting(subscription):
                self._on_message(qos, message, info)

    def _on_message(self, qos: QoSProfile, message: Bool, info: Mapping[str, Any]) -> None:
        publisher = bytes((info.get("publisher_gid") or {}).get("data", ANYONE))
        if self._newcomers_replace_silent and publisher not in self._heartbeats:
            now = self._node.clock.now()
            self._heartbeats = {x: y for x, y in self._heartbeats.items() if not y.is_silent(now)}
        new = Heartbeat(self._node.graph.hardware.safety_timeout)
        heartbeat = self._heartbeats.setdefault(publisher, new)
        if qos is EVERY_QOS[0]:  # the others get the same messages again
            heartbeat.hear(message.data, self._node.clock.now())
        if message.data:
            self._set_pressed_by(self._pressed_by | {publisher})
        else:
            self._set_pressed_by(self._pressed_by - {publisher} if heartbeat.is_beating else set())

    def _set_pressed_by(self, publishers: set[bytes]) -> None:
        before, self._pressed_by = self._pressed_by, publishers
        if bool(before) != bool(publishers):
            self._on_change(bool(publishers))
