"""Stop a robot whose own node cannot, because that node was killed or is frozen.

A node that commands a controller publishes a pulse: the full name of the controller's topic, or an
empty text once it has sent its last zero. Every other process of the run listens. When a pulse
stops without that goodbye, each of them sends the controller zero for a second, so one survivor is
enough. They make their publishers only then, and so the controller otherwise has just one.
"""

import math
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import rclpy.node
from rclpy.context import Context
from rclpy.exceptions import NameValidationException
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.validate_full_topic_name import validate_full_topic_name
from std_msgs.msg import String

from hbrl.bags.topics import OWN
from hbrl.ros.graph import Graph
from hbrl.ros.node import HEARTBEAT, SILENCE, Node
from hbrl.ros.safety.wiring import controllers_on
from hbrl.ros.transport.bus import TURN, waiting
from hbrl.ros.transport.topic import Topic

ZERO_FOR = 1.0
"""Seconds for which zero is repeated, since a new publisher's first messages may be lost."""
DISCOVERY = 5.0
"""Seconds that a new process looks for a controller."""


class Watchdog:
    """One process's part: it pulses for its own nodes, and watches those of other processes."""

    def __init__(self, nodes: Collection[tuple[str, Node]]) -> None:
        own, (host_name, host) = dict(nodes), next(iter(nodes))
        graph, self._clock = host.graph, host.clock
        self._pulses: list[tuple[Any, String]] = []
        self._watches: list[_Watch] = []
        self._pulsed = -math.inf
        for name, (controller, zero) in graph.stop_commands().items():
            if node := own.get(name):
                topic = String(data=node.resolve_topic_name(controller.name))
                self._pulses.append((node.sender(_pulse_of(name)), topic))
                continue
            timeout = graph.hardware.safety_timeout
            # A poor link to a computer that only records or learns must not disturb the robots.
            if name not in graph.started and host_name not in (*graph.robots, "arbiter"):
                timeout = max(timeout, SILENCE)
            self._watches.append(_Watch(host, name, zero, timeout))

    def tend(self) -> None:
        """Pulse if it is time, and send zero for each node that has fallen silent."""
        now = self._clock.now()
        if now - self._pulsed >= HEARTBEAT - TURN / 2:
            self._pulsed = now
            for send, message in self._pulses:
                send(message)
        for watch in self._watches:
            watch.tend(now)

    def stop(self) -> None:
        """Say from now on that this process's nodes have sent their last zero."""
        self._pulses, self._pulsed = [(send, String()) for send, _ in self._pulses], -math.inf

    def is_needed(self) -> bool:
        """Say whether this process must stay, because a robot may be moving without its node."""
        return any(watch.is_in_doubt() for watch in self._watches)

    def close(self) -> None:
        """Free the publishers."""
        for watch in self._watches:
            watch.close()


def _pulse_of(node: str) -> Topic:
    return Topic(f"{OWN}{node}/pulse", String)


class _Watch:
    """Listens to one node's pulse.

    Args:
        host: The node that listens.
        name: The node that is watched.
        zero: The message that stops its controller.
        timeout: How long its pulse may be silent.
    """

    def __init__(self, host: Node, name: str, zero: Any, timeout: float) -> None:
        self._host, self._name, self._message, self._timeout = host, name, zero, timeout
        self._topic = ""
        """The topic of a controller that may be holding a command."""
        self._silence, self._counted = 0.0, 0.0
        self._zero: _ZeroPublisher | None = None
        # Through the executor, a pulse would wait behind all that a busy learner has yet to read.
        self._pulses = host.poll(_pulse_of(name))

    def tend(self, now: float) -> None:
        # If this process was held up itself, the pulses are still on their way to it.
        self._silence += min(now - self._counted, self._timeout / 3)
        self._counted = now
        for message, _ in waiting(self._pulses):
            with suppress(NameValidationException):
                if message.data:
                    validate_full_topic_name(message.data)
                self._topic, self._silence = message.data, 0.0
                self.close()
        if not self._topic or self._silence <= self._timeout:
            return
        self._zero = self._zero or _ZeroPublisher(self._host.context, self._topic, self._message)
        self._zero.publish()
        if self._silence > self._timeout + ZERO_FOR:
            topic, self._topic = self._topic, ""
            heard = controllers_on(self._zero.node, topic)
            self.close()
            outcome = "was sent zero" if heard else "cannot be reached, so the robot may be moving"
            words = f"{self._name} is silent, and its controller on {topic} {outcome}"
            print(f"{self._host.get_name()}: {words}", file=sys.stderr)

    def is_in_doubt(self) -> bool:
        return bool(self._topic) and self._silence > 2 * HEARTBEAT

    def close(self) -> None:
        if self._zero:
            self._zero.node.destroy_node()
            self._zero = None


class _ZeroPublisher:
    """Publishes zero on a topic's full name, through a node to which no remapping applies.

    Args:
        context: The process's rclpy context.
        topic: The full name.
        zero: The message.
    """

    def __init__(self, context: Context, topic: str, zero: Any) -> None:
        self.node = rclpy.node.Node(
            "hbrl_watchdog",
            context=context,
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        any_subscriber = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._publisher = self.node.create_publisher(type(zero), topic, any_subscriber)
        self._message = zero

    def publish(self) -> None:
        self._publisher.publish(self._message)


def halt(graph: Graph, name: str, context: Context) -> bool:
    """Send zero in place of a node that was killed, and say whether its controller was found.

    Args:
        graph: The run.
        name: The node.
        context: An rclpy context with that node's remappings.
    """
    controller, message = graph.stop_commands()[name]
    node = rclpy.node.Node(graph.node_name(name), namespace=graph.namespace, context=context)
    topic = node.resolve_topic_name(controller.name)
    zero, found = _ZeroPublisher(context, topic, message), False
    node.destroy_node()
    end = time.monotonic() + DISCOVERY
    while time.monotonic() < end:
        # A subscriber is discovered before its node's name, and may then prove to be the recorder.
        names = {each.node_name for each in controllers_on(zero.node, topic)}
        if not found and names - {"_NODE_NAME_UNKNOWN_"}:
            found, end = True, time.monotonic() + ZERO_FOR
        zero.publish()
        time.sleep(TURN)
    zero.node.destroy_node()
    return found
