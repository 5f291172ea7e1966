"""How messages reach the nodes of one process.

Between processes they go by DDS. rclpy has no intra-process delivery, so between nodes that share
a process the message itself is handed over, and goes out by DDS only if someone else subscribes.
"""

import copy
import math
import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rclpy.context import Context
from rclpy.experimental.events_executor import EventsExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Float64MultiArray

from hbrl.ros.transport.clocks import Clock
from hbrl.ros.transport.topic import RowSerializer, Topic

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
MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""What code raises when a message does not hold what it should."""


class _Listener(NamedTuple):
    node: Node
    topic: Topic
    callback: Callback
    serialized: bool
    patient: bool


class _Lane:
    """Messages on their way to listeners in this process, in the order of sending."""

    def __init__(self) -> None:
        self.callbacks: defaultdict[str, list[Callback]] = defaultdict(list)
        self.queue: deque[tuple[list[Callback], Any]] = deque()

    def deliver(self) -> None:
        callbacks, message = self.queue.popleft()
        for callback in callbacks:
            callback(message)


class Bus:
    """The publishers, subscriptions and executor of one process.

    Args:
        context: The rclpy context of its nodes.
        clock: The clock of its nodes.
        lock_step: Whether the run waits for each of its own messages, so that none may be dropped.
    """

    def __init__(self, context: Context, clock: Clock, *, lock_step: bool) -> None:
        self.context, self.clock, self._lock_step = context, clock, lock_step
        self._reported: set[str] = set()
        """The topics on which a message has been dropped."""
        self.alarm = math.inf
        """The time on that clock at which a node wants the turn to end, if that is sooner."""
        self._executor = EventsExecutor(context=context)
        self._listeners: list[_Listener] = []
        self._publishers: defaultdict[str, list[Any]] = defaultdict(list)
        self._prompt, self._patient = _Lane(), _Lane()
        self._outside: dict[Any, bool] = {}
        """For each publisher with listeners in this process, whether it also has others."""
        self._new: list[Any] = []

    def qos(self, topic: Topic) -> tuple[QoSProfile, QoSProfile]:
        """Return what a topic's publishers offer, and what its subscribers ask for.

        On the wall clock only the newest readings and commands count, and any driver's QoS fits.
        """
        if self._lock_step or topic.latched or topic.lossless:
            return LOSSLESS, LOSSLESS
        asked = QoSProfile(depth=topic.depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        offered = QoSProfile(depth=topic.depth)
        return offered, offered if topic.reliable else asked

    def sender(self, node: Node, topic: Topic) -> Callback:
        """Return the function that publishes on a topic. A sent message must not be changed."""
        publisher = node.create_publisher(topic.kind, topic.name, self.qos(topic)[0])
        self._publishers[topic.name].append(publisher)
        prompt, patient = self._prompt.callbacks[topic.name], self._patient.callbacks[topic.name]
        now, later, outside = self._prompt.queue.append, self._patient.queue.append, self._outside

        def send(message: Any) -> None:
            if prompt:
                now((prompt, message))
            if patient:
                later((patient, message))
            if topic.latched or outside.get(publisher, True):
                publisher.publish(message)

        return send

    def listen(
        self, node: Node, topic: Topic, callback: Callback, *, serialized: bool, patient: bool
    ) -> None:
        """Have `callback` get a topic's messages, or their bytes, from `connect` on.

        A `patient` listener gets a turn's messages at its end, or when nothing else can move.
        Many ticks of one job and then of the other keep each in the processor's caches.
        """
        self._listeners.append(_Listener(node, topic, callback, serialized, patient))

    def connect(self, nodes: Iterable[Node], *, whole: bool) -> None:
        """Wire the process's nodes, once all of them have been made.

        Unless they are the `whole` graph, all goes out by DDS too, for a node that starts late.
        """
        from_outside: defaultdict[tuple[Node, Topic], list[_Listener]] = defaultdict(list)
        for listener in self._listeners:
            node, topic, callback, serialized, patient = listener
            if topic.name not in self._publishers:
                from_outside[node, topic].append(listener)
                continue
            lane = self._patient if patient else self._prompt
            lane.callbacks[topic.name].append(
                _serializing(topic, callback) if serialized else callback
            )
            if whole:
                self._outside.update(dict.fromkeys(self._publishers[topic.name], False))
        self._new = [self._subscribe(listeners) for listeners in from_outside.values()]
        for node in nodes:
            self._executor.add_node(node)

    def turn(self, *, wait: bool = True) -> None:
        """Deliver messages for a moment. Unless it is to `wait`, it returns when none is left."""
        for publisher in self._outside:
            self._outside[publisher] = publisher.get_subscription_count() > 0
        prompt, patient, end = self._prompt, self._patient, time.monotonic() + TURN
        # Without a timeout, this executor spins and fires nothing.
        self._executor.spin_once(timeout_sec=1e-6)
        # rmw_fastrtps reports a message that came while the executor was taking up a subscription
        # only with the next one, and in lock-step none would come.
        while self._new:
            for message, _ in waiting(subscription := self._new.pop()):
                subscription.callback(message)
        while (left := end - time.monotonic()) > 0:
            if prompt.queue or patient.queue:
                (prompt if prompt.queue else patient).deliver()
            elif not wait:
                if not self._fire_one():
                    break
            elif (until_alarm := self.alarm - self.clock.now()) > 0:
                self._executor.spin_once(timeout_sec=max(min(left, until_alarm), 1e-6))
            else:
                self.alarm = math.inf
                break
        while patient.queue:
            patient.deliver()

    def close(self) -> None:
        """Stop the executor."""
        self._executor.shutdown()

    def _drop(self, node: Node, topic: Topic, error: Exception) -> None:
        """Name a topic once on which a message could not be used. Anyone may have published it.

        In lock-step, a failure on a topic that no stranger publishes is the run's own, and ends it.
        """
        name = node.resolve_topic_name(topic.name)
        if self._lock_step and node.count_publishers(name) < 2:
            raise error
        if name not in self._reported:
            self._reported.add(name)
            words = f"passes over malformed messages on {name}: {error!r:.200}"
            print(f"{node.get_name()}: {words}", file=sys.stderr)

    def _fire_one(self) -> bool:
        """Run one callback that is ready, and say whether there was one."""
        # The executor keeps the order of events, so this task runs first only if none is waiting.
        marker = self._executor.create_task(lambda: None)
        self._executor.spin_once(timeout_sec=1e-6)
        fired = not marker.done()
        while not marker.done():
            self._executor.spin_once(timeout_sec=1e-6)
        return fired

    def _subscribe(self, listeners: Sequence[_Listener]) -> Any:
        """Make one subscription for a node's listeners, so that none can fall behind the others."""
        node, topic = listeners[0].node, listeners[0].topic
        raw = any(listener.serialized for listener in listeners)
        callbacks = [
            each.callback if each.serialized == raw else _deserializing(topic, each.callback)
            for each in listeners
        ]

        def deliver(message: Any) -> None:
            for callback in callbacks:
                try:
                    callback(message)
                except MALFORMED as error:
                    self._drop(node, topic, error)

        qos = copy.copy(self.qos(topic)[1])
        qos.depth = max(qos.depth, HISTORY * raw)
        return node.create_subscription(topic.kind, topic.name, deliver, qos, raw=raw)


def waiting(subscription: Any) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    """Take the messages that wait in a subscription, each with what DDS says of its origin."""
    while taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
        yield taken


def _deserializing(topic: Topic, callback: Callback) -> Callback:
    def deliver(data: bytes) -> None:
        try:
            message = deserialize_message(data, topic.kind)
        except RuntimeError as error:
            raise ValueError(f"it is not a {topic.type_name}") from error
        callback(message)

    return deliver


def _serializing(topic: Topic, callback: Callback) -> Callback:
    serialize = RowSerializer() if topic.kind is Float64MultiArray else serialize_message
    return lambda message: callback(serialize(message))
