"""What every node of a run has."""

from typing import TYPE_CHECKING

import rclpy.node

from hbrl.ros.bus import Bus, Callback
from hbrl.ros.topic import Topic

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class Node(rclpy.node.Node):
    """A node that works the same alone in a process and beside others.

    Its life is: made, `start`, `tend` every few milliseconds, `stop`, `close`.
    """

    finished = False
    """Set by the node that knows that the run is over."""

    def __init__(self, name: str, graph: "Graph", bus: Bus) -> None:
        super().__init__(name, namespace=graph.namespace)
        self.graph, self.online, self._bus = graph, graph.online, bus

    def sender(self, topic: Topic) -> Callback:
        """Return the function that publishes on a topic."""
        return self._bus.sender(self, topic)

    def listen(self, topic: Topic, callback: Callback, *, serialized: bool = False) -> None:
        """Subscribe to a topic's messages, or to their bytes."""
        self._bus.listen(self, topic, callback, serialized=serialized)

    def start(self) -> None:
        """Send the first messages."""

    def tend(self) -> None:
        """Do what is due by the wall clock."""

    def stop(self) -> None:
        """Send the last messages. Others' last messages may still arrive."""

    def close(self) -> None:
        """Free what it holds, and finish its files."""
