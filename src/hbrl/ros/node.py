"""What every node of a run has."""

import math
from collections.abc import Iterator
from typing import Any

import rclpy.node
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile

from hbrl.ros.graph import Graph
from hbrl.ros.parameters import RUN, settings_shown
from hbrl.ros.transport.bus import Bus, Callback, Listener
from hbrl.ros.transport.topic import Topic, pack_record

HEARTBEAT = 0.04
"""Seconds between two signs of life on hardware. The shortest timeout is over twice as long."""
SILENCE = 2.0
"""Seconds after which a node that commands no robot counts as silent."""


class Node(rclpy.node.Node):
    """A node that works the same alone in a process and beside others.

    Its life is: made, `start`, `tend` every few milliseconds, `stop`, `close`.
    """

    patient = False
    """True if no command waits for it, so that its messages may wait for the end of a turn."""
    finished = False
    """Set by the node that knows that the run is over."""
    heartbeat = 0.2
    """Seconds between two messages of its status."""
    shows: tuple[str, ...] = (RUN, "constants", "hardware")
    """The groups of settings that it has as read-only parameters. See `settings_shown`."""
    tunes = False
    """Whether it declares the tunable constants itself."""

    def __init__(self, name: str, graph: Graph, bus: Bus) -> None:
        self._polled: list[Any] = []
        super().__init__(
            graph.node_name(name),
            namespace=graph.namespace,
            context=bus.context,
            # Only its clock says whether it follows `/clock`, whatever a launch file sets for all.
            parameter_overrides=[Parameter("use_sim_time", value=False)],
        )
        tunable = {each.name for each in graph.online.tunables} if self.tunes else ()
        for each in settings_shown(graph.settings, self.shows):
            if each.group != "constants" or each.key not in tunable:
                described = ParameterDescriptor(description=each.description, read_only=True)
                self.declare_parameter(each.name, each.value, described, ignore_override=True)
        self.clock = bus.clock
        """Where it takes all its times from."""
        self.clock.attach(self)
        self.graph, self.online, self._bus = graph, graph.online, bus
        self._send_status, self._announced = self.sender(graph.topics.status[name]), -math.inf

    def sender(self, topic: Topic) -> Callback:
        """Return the function that publishes on a topic."""
        return self._bus.sender(self, topic)

    def listen(
        self,
        topic: Topic,
        callback: Callback,
        *,
        serialized: bool = False,
        on_outside: Callback | None = None,
    ) -> None:
        """Subscribe to a topic's messages, or to their bytes. `Listener` explains the arguments."""
        self._bus.listen(Listener(self, topic, callback, serialized, self.patient, on_outside))

    def poll(self, topic: Topic, qos: QoSProfile | None = None, *, raw: bool = False) -> Any:
        """Make a subscription that the executor leaves alone, to be read with `bus.waiting`."""
        qos = qos or self._bus.qos(topic)[1]
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        subscription = self.create_subscription(
            topic.kind, topic.name, lambda _message: None, qos, event_callbacks=quiet, raw=raw
        )
        self._polled.append(subscription)
        return subscription

    @property
    def subscriptions(self) -> Iterator[Any]:
        """The subscriptions that the executor serves."""
        return (each for each in super().subscriptions if each not in self._polled)

    def flush(self) -> None:
        """Send at once the messages that wait for their block."""
        self._bus.flush()

    def wake_at(self, moment: float) -> None:
        """Have `tend` called at this time on its clock, if it would otherwise be later."""
        self._bus.alarm = moment

    def status(self) -> dict[str, Any]:
        """Return what it has to say of itself, as plain data for the diagnostics."""
        return {}

    def announce(self) -> None:
        """Publish its status now."""
        self._announced = self.clock.now()
        self._send_status(pack_record(self.status()))

    def beat(self) -> None:
        """Publish its status if it is time, so that its silence means something."""
        if self.clock.now() - self._announced >= self.heartbeat:
            self.announce()

    def start(self) -> None:
        """Send the first messages."""

    def tend(self) -> None:
        """Do what is due by its clock."""

    def stop(self) -> None:
        """Send the last messages. Others' last messages may still arrive."""

    def close(self) -> None:
        """Free what it holds, and finish its files."""
