"""How messages reach the nodes of one process.

Between processes they go by DDS. rclpy has no intra-process delivery, so between nodes that share
a process the message itself is handed over, and goes out by DDS only if someone else subscribes.
"""

import copy
import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from rclpy.experimental.events_executor import EventsExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message

from hbrl.ros.topic import Topic

Callback = Callable[[Any], None]

HISTORY = 400
"""How many messages a topic keeps for a reader that is late or slow."""
BACKLOG = 4 * HISTORY
"""How many messages a node keeps while it waits for their match on another topic."""
LOSSLESS = QoSProfile(
    depth=HISTORY,
    reliability=ReliabilityPolicy.RELIABLE,
    durability=DurabilityPolicy.TRANSIENT_LOCAL,
)
TURN = 0.02
"""The longest, in seconds, that the process goes without looking at DDS, timers and signals."""


class _Listener(NamedTuple):
    node: Node
    topic: Topic
    callback: Callback
    serialized: bool


class Bus:
    """The publishers, subscriptions and executor of one process.

    Args:
        qos: Gives what a topic's publishers offer, and what its subscribers ask for.
    """

    def __init__(self, qos: Callable[[Topic], tuple[QoSProfile, QoSProfile]]) -> None:
        self.alarm = math.inf
        """The monotonic time at which a node wants the turn to end, if that is sooner."""
        self._qos = qos
        self._executor = EventsExecutor()
        self._listeners: list[_Listener] = []
        self._published: set[str] = set()
        self._local: defaultdict[str, list[Callback]] = defaultdict(list)
        self._queue: deque[tuple[list[Callback], Any]] = deque()
        self._outside: dict[Any, bool] = {}
        self._publishers: list[tuple[Any, list[Callback]]] = []

    def sender(self, node: Node, topic: Topic) -> Callback:
        """Return the function that publishes on a topic. A sent message must not be changed."""
        publisher = node.create_publisher(topic.kind, topic.name, self._qos(topic)[0])
        self._published.add(topic.name)
        local, queue, outside = self._local[topic.name], self._queue, self._outside
        self._publishers.append((publisher, local))

        def send(message: Any) -> None:
            if local:
                queue.append((local, message))
            if topic.latched or not local or outside[publisher]:
                publisher.publish(message)

        return send

    def listen(self, node: Node, topic: Topic, callback: Callback, *, serialized: bool) -> None:
        """Have `callback` get a topic's messages, or their bytes, from `connect` on."""
        self._listeners.append(_Listener(node, topic, callback, serialized))

    def connect(self, nodes: Iterable[Node]) -> None:
        """Wire the process's nodes, once all of them have been made."""
        for node, topic, callback, serialized in self._listeners:
            if topic.name not in self._published:
                qos = copy.copy(self._qos(topic)[1])
                qos.depth = max(qos.depth, HISTORY * serialized)
                node.create_subscription(topic.kind, topic.name, callback, qos, raw=serialized)
            else:
                self._local[topic.name].append(_serializing(callback) if serialized else callback)
        self._outside.update({publisher: False for publisher, local in self._publishers if local})
        for node in nodes:
            self._executor.add_node(node)

    def turn(self) -> None:
        """Deliver messages for a moment, or wait as long for one."""
        for publisher in self._outside:
            self._outside[publisher] = publisher.get_subscription_count() > 0
        queue, end = self._queue, time.monotonic() + TURN
        # Without a timeout, this executor spins and fires nothing.
        self._executor.spin_once(timeout_sec=1e-6)
        while (left := end - time.monotonic()) > 0:
            if queue:
                callbacks, message = queue.popleft()
                for callback in callbacks:
                    callback(message)
            elif (until_alarm := self.alarm - time.monotonic()) > 0:
                self._executor.spin_once(timeout_sec=max(min(left, until_alarm), 1e-6))
            else:
                self.alarm = math.inf
                return

    def close(self) -> None:
        """Stop the executor."""
        self._executor.shutdown()


def _serializing(callback: Callback) -> Callback:
    return lambda message: callback(serialize_message(message))
