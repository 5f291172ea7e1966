"""The emergency-stop topic, heard whatever its publisher's QoS."""

from collections.abc import Callable

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool

from hbrl.ros.node import Node

EVERY_QOS = (
    QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT),
    QoSProfile(depth=100),
    QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL),
)
"""The first matches any publisher, the next loses nothing, and the last gets a latched press."""


class EmergencyStop:
    """Calls back with True when pressed, and False when released or its publishers are gone."""

    def __init__(self, node: Node, topic: str, on_change: Callable[[bool], None]) -> None:
        self._on_change, self._pressed, self._publishers = on_change, False, 0
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        self._subscriptions = [
            node.create_subscription(Bool, topic, self._on_message, qos, event_callbacks=quiet)
            for qos in EVERY_QOS
        ]

    def lost_publisher(self) -> bool:
        """Say whether a publisher has gone since the last call.

        A press that nobody can then take back, such as `ros2 topic pub --once`, counts as over.
        """
        before, self._publishers = self._publishers, self._subscriptions[0].get_publisher_count()
        if self._pressed and not self._publishers:
            self._on_message(Bool(data=False))
        return self._publishers < before

    def _on_message(self, message: Bool) -> None:
        if message.data != self._pressed:
            self._pressed = message.data
            self._on_change(message.data)
