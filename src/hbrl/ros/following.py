"""Keep the world from running so far ahead of a learner or the recorder that DDS drops messages."""

from collections.abc import Callable
from functools import partial

from std_msgs.msg import UInt64

from hbrl.ros.bus import HISTORY
from hbrl.ros.node import Node

REPORT_EVERY = HISTORY // 4
LEAD = HISTORY - REPORT_EVERY
"""How many steps the world may be ahead of a follower's last report."""


class Follower:
    """The side of a node that no command waits for."""

    def __init__(self, node: Node) -> None:
        topics = {node.graph.node_name(x): topic for x, topic in node.graph.followers.items()}
        self._send = node.sender(topics[node.get_name()])
        self._reported = 0

    def reach(self, steps: int) -> None:
        """Note that the node has taken all messages of this many steps."""
        if steps >= self._reported + REPORT_EVERY:
            self._reported = steps
            self._send(UInt64(data=steps))


class Leader:
    """The world's side. It calls `on_news` after each report."""

    def __init__(self, node: Node, on_news: Callable[[], None]) -> None:
        self._reached = dict.fromkeys(node.graph.followers, 0)
        self._on_news = on_news
        self.limit = LEAD
        """The first step that the world must not yet take."""
        for name, topic in node.graph.followers.items():
            node.listen(topic, partial(self._on_report, name))

    def _on_report(self, name: str, message: UInt64) -> None:
        self._reached[name] = message.data
        self.limit = min(self._reached.values()) + LEAD
        self._on_news()
