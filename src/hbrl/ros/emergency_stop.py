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
    """Tells when it is pressed or released, and when one of its publishers is lost."""

    def __init__(
        self, node: Node, topic: str, on_change: Callable[[bool], None], on_loss: Callable[[], None]
    ) -> None:
        self._on_change, self._on_loss = on_change, on_loss
        self._pressed, self._publishers = False, 0
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        self._subscriptions = [
            node.create_subscription(Bool, topic, self._on_message, qos, event_callbacks=quiet)
            for qos in EVERY_QOS
        ]

    def tend(self) -> None:
        """Count a press that nobody can take back, such as `ros2 topic pub --once`, as over."""
        before, self._publishers = self._publishers, self._subscriptions[0].get_publisher_count()
        if self._publishers < before:
            self._on_loss()
        if self._pressed and not self._publishers:
            self._on_message(Bool(data=False))

    def _on_message(self, message: Bool) -> None:
        if message.data != self._pressed:
            self._pressed = message.data
            self._on_change(message.data)
