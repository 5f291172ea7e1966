"""How messages reach the nodes of one process.

Between processes they go by DDS. rclpy has no intra-process delivery, so between nodes that share
a process the message itself is handed over, and goes out by DDS only if someone else subscribes.
Those nodes still subscribe by DDS, so that tools show the graph and other publishers are heard.
"""

import copy
import math
import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from rclpy.context import Context
from rclpy.experimental.events_executor import EventsExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Float64MultiArray, UInt8MultiArray

from hbrl.ros.transport.blocks import BLOCK_EVERY, Outbox, entries_of, key_of
from hbrl.ros.transport.clocks import Clock
from hbrl.ros.transport.codec import codec_of
from hbrl.ros.transport.outside import ANY_PUBLISHER, OutsideSubscription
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


class Listener(NamedTuple):
    """What a node wants of a topic.

    Attributes:
        node: The node.
        topic: The topic.
        callback: Gets each message.
        serialized: Whether it gets the message's bytes.
        patient: Whether it may get a turn's messages at its end, or when nothing else can move.
            Many ticks of one job and then of the other keep each in the processor's caches.
        on_outside: In lock-step, gets the messages of other programs, whatever their QoS.
    """

    node: Node
    topic: Topic
    callback: Callback
    serialized: bool = False
    patient: bool = False
    on_outside: Callback | None = None


class _Route:
    """Where the messages go that this process publishes under one full name."""

    def __init__(self) -> None:
        self.publishers: list[Any] = []
        self.prompt: list[Callback] = []
        self.patient: list[Callback] = []
        self.subscriptions: list[OutsideSubscription] = []
        """Those of this process's own nodes."""
        self.by_dds = True
        self.outbox: Outbox | None = None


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
        self._listeners: list[Listener] = []
        self._routes: defaultdict[str, _Route] = defaultdict(_Route)
        self._prompt: deque[tuple[list[Callback], Any]] = deque()
        self._patient: deque[tuple[list[Callback], Any]] = deque()
        self._inner: list[_Route] = []
        """The routes that need DDS only while another program subscribes."""
        self._outside: list[OutsideSubscription] = []
        self._inlets: list[_Inlet] = []
        self._new: list[_Inlet] = []
        self._senders: list[tuple[Node, Topic, _Route]] = []
        self._outboxes: dict[Topic, Outbox] = {}
        self._flushed = 0.0
        self._from_blocks: defaultdict[tuple[Node, Topic], dict[int, Callback]] = defaultdict(dict)
        """For a node and a topic of blocks, what takes each entry, by its key."""

    def qos(self, topic: Topic) -> tuple[QoSProfile, QoSProfile]:
        """Return what a topic's publishers offer, and what its subscribers ask for.

        On the wall clock only the newest readings and commands count, and any driver's QoS fits.
        """
        if self._lock_step or topic.latched or topic.lossless:
            deep = copy.copy(LOSSLESS)
            deep.depth = max(HISTORY, topic.depth)
            return deep, deep
        asked = QoSProfile(depth=topic.depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        offered = QoSProfile(depth=topic.depth)
        return offered, offered if topic.reliable else asked

    def sender(self, node: Node, topic: Topic) -> Callback:
        """Return the function that publishes on a topic. A sent message must not be changed."""
        publisher = node.create_publisher(topic.kind, topic.name, self.qos(topic)[0])
        route = self._routes[node.resolve_topic_name(topic.name)]
        route.publishers.append(publisher)
        self._senders.append((node, topic, route))
        key = key_of(topic)
        prompt, patient, subscriptions = route.prompt, route.patient, route.subscriptions
        now, later, serialize = self._prompt.append, self._patient.append, _serializer(topic)

        def send(message: Any) -> None:
            if prompt:
                now((prompt, message))
            if patient:
                later((patient, message))
            if route.by_dds:
                data = serialize(message)
                for subscription in subscriptions:
                    subscription.expect(data)
                publisher.publish(data)
                if route.outbox:
                    route.outbox.add(key, data)

        return send

    def listen(self, listener: Listener) -> None:
        """Have a listener get its topic's messages, from `connect` on."""
        self._listeners.append(listener)

    def connect(self, nodes: Iterable[Node], blocks: Mapping[Topic, Topic], *, whole: bool) -> None:
        """Wire the process's nodes, once all of them have been made.

        Args:
            nodes: The nodes.
            blocks: The topic of the blocks in which a topic reaches patient listeners, if it does.
            whole: Whether the nodes are the whole graph. Otherwise all goes out by DDS too, for a
                node that starts late.
        """
        for node, topic, sent in list(self._senders):
            if block := blocks.get(topic):
                if block not in self._outboxes:
                    self._outboxes[block] = Outbox(self.sender(node, block))
                sent.outbox = self._outboxes[block]
        # One subscription serves a node's listeners, so that none can fall behind the others.
        groups: defaultdict[tuple[Node, Topic], list[Listener]] = defaultdict(list)
        for listener in self._listeners:
            node, topic, callback = listener[:3]
            groups[node, topic].append(listener)
            if route := self._routes.get(node.resolve_topic_name(topic.name)):
                lane = route.patient if listener.patient else route.prompt
                lane.append(_serializing(topic, callback) if listener.serialized else callback)
                if whole and not topic.latched and route not in self._inner:
                    self._inner.append(route)
        for listeners in groups.values():
            self._subscribe(listeners, blocks)
        for (node, block), takers in self._from_blocks.items():
            self._subscribe([Listener(node, block, partial(self._on_block, takers))], {})
        for node in nodes:
            self._executor.add_node(node)

    def flush(self) -> None:
        """Send the blocks now, because something waits for what comes of them."""
        for outbox in self._outboxes.values():
            outbox.flush()
        self._flushed = time.monotonic()

    def turn(self, *, wait: bool = True) -> None:
        """Deliver messages for a moment. Unless it is to `wait`, it returns when none is left."""
        self._look_outside()
        prompt, patient, end = self._prompt, self._patient, time.monotonic() + TURN
        if prompt or patient or self._new or self.alarm <= self.clock.now():
            # Without a timeout, this executor spins and fires nothing.
            self._executor.spin_once(timeout_sec=1e-6)
        # rmw_fastrtps reports a message that came while the executor was taking up a subscription
        # only with the next one, and in lock-step none would come.
        while self._new:
            self._new.pop().drain()
        while (left := end - time.monotonic()) > 0:
            if prompt or patient:
                callbacks, message = (prompt or patient).popleft()
                for callback in callbacks:
                    callback(message)
            elif not wait:
                if not self._fire_one():
                    break
            elif (until_alarm := self.alarm - self.clock.now()) > 0:
                self._executor.spin_once(timeout_sec=max(min(left, until_alarm), 1e-6))
            else:
                self.alarm = math.inf
                break
        self._end_turn(flush=not wait)

    def close(self) -> None:
        """Stop the executor."""
        self._executor.shutdown()

    def _end_turn(self, *, flush: bool) -> None:
        while self._patient:
            callbacks, message = self._patient.popleft()
            for callback in callbacks:
                callback(message)
        if flush or time.monotonic() - self._flushed > BLOCK_EVERY:
            self.flush()

    def _subscribe(self, listeners: Sequence[Listener], blocks: Mapping[Topic, Topic]) -> None:
        """Have one node's listeners get what other processes publish on one topic."""
        node, topic = listeners[0][:2]
        qos, open_to_all = copy.copy(self.qos(topic)[1]), any(x.on_outside for x in listeners)
        outside = [each._replace(callback=each.on_outside or each.callback) for each in listeners]
        from_outside = self._deliverer(outside, strict=False)
        deliver = self._deliverer(listeners, strict=self._lock_step)
        if route := self._routes.get(node.resolve_topic_name(topic.name)):
            qos, own = ANY_PUBLISHER if open_to_all else qos, len(route.publishers)
            route.subscriptions.append(OutsideSubscription(node, topic, qos, own, from_outside))
            self._outside.append(route.subscriptions[-1])
        elif listeners[0].patient and topic in blocks:
            self._from_blocks[node, blocks[topic]][key_of(topic)] = deliver
        else:
            qos.depth = max(qos.depth, HISTORY * any(each.serialized for each in listeners))
            self._new.append(_Inlet(node, topic, qos, deliver, from_outside))
            self._inlets += self._new[-1:] * open_to_all

    def _on_block(self, takers: Mapping[int, Callback], block: UInt8MultiArray) -> None:
        for key, data in entries_of(block):
            if take := takers.get(key):
                take(data)
        self.flush()  # as the critic's rewards, for which a learner waits

    def _look_outside(self) -> None:
        """Note who else subscribes to the run's topics, and deliver what others have published."""
        for route in self._inner:
            route.by_dds = route.publishers[0].get_subscription_count() > len(route.subscriptions)
        for subscription in self._outside:
            subscription.sift(subscription.take())
        for inlet in self._inlets:
            inlet.look_outside()

    def _drop(self, node: Node, topic: Topic, error: Exception, *, strict: bool) -> None:
        """Name a topic once on which a message could not be used. Anyone may have published it.

        If `strict`, a failure on a topic that no stranger publishes is the run's own, and ends it.
        """
        name = node.resolve_topic_name(topic.name)
        if strict and node.count_publishers(name) < 2:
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

    def _deliverer(self, listeners: Sequence[Listener], *, strict: bool) -> Callback:
        """Make the function that hands a message's bytes to one node's listeners of one topic."""
        node, topic = listeners[0][:2]
        callbacks = [
            each.callback if each.serialized else _deserializing(topic, each.callback)
            for each in listeners
        ]

        def deliver(data: bytes) -> None:
            for callback in callbacks:
                try:
                    callback(data)
                except MALFORMED as error:
                    self._drop(node, topic, error, strict=strict)

        return deliver


class _Inlet:
    """A node's subscription to a topic that no node of its process publishes.

    Args:
        node: The node.
        topic: The topic.
        qos: What it asks of publishers.
        deliver: Gets the bytes of each message.
        from_outside: Gets those that `look_outside` finds.
    """

    def __init__(
        self, node: Node, topic: Topic, qos: QoSProfile, deliver: Callback, from_outside: Callback
    ) -> None:
        self._node, self._topic, self._name = node, topic, node.resolve_topic_name(topic.name)
        self._deliver, self._from_outside = deliver, from_outside
        self._outside: OutsideSubscription | None = None
        self._unsifted: list[bytes] = []
        self._subscription = node.create_subscription(
            topic.kind, topic.name, self._on_message, qos, raw=True
        )

    def drain(self) -> None:
        """Deliver the messages that wait."""
        for data, _ in waiting(self._subscription):
            self._on_message(data)

    def look_outside(self) -> None:
        """Hear a second publisher, once there is one, whose QoS does not fit lock-step's."""
        if self._outside is None:
            if self._node.count_publishers(self._name) > 1:
                self._outside = OutsideSubscription(
                    self._node, self._topic, ANY_PUBLISHER, 0, self._from_outside
                )
            return
        # Both subscriptions get the run's own messages, and a turn later this one surely has.
        self.drain()
        self._outside.sift(self._unsifted)
        self._unsifted = self._outside.take()

    def _on_message(self, data: bytes) -> None:
        if self._outside:
            self._outside.expect(data)
        self._deliver(data)


def waiting(subscription: Any) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    """Take the messages that wait in a subscription, each with what DDS says of its origin."""
    while taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
        yield taken


def _deserializing(topic: Topic, callback: Callback) -> Callback:
    decode = codec_of(topic.kind).decode
    return lambda data: callback(decode(data))


def _serializer(topic: Topic) -> Callable[[Any], bytes]:
    return RowSerializer() if topic.kind is Float64MultiArray else codec_of(topic.kind).encode


def _serializing(topic: Topic, callback: Callback) -> Callback:
    serialize = _serializer(topic)
    return lambda message: callback(serialize(message))
