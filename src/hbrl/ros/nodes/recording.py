"""The bag of a run over ROS: what its topics are named there, and how large it may grow."""

import shutil
from collections import deque
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from hbrl.bags.topics import RECORDED
from hbrl.bags.writer import BagWriter
from hbrl.ros.node import Node
from hbrl.ros.transport.topic import Topic

BAG_BYTES = 32 * 10**6
"""The size past which an endless run goes on in a new bag."""
LATER_BAGS = 2
"""How many bags are kept beside the first."""


class RunRecording:
    """Writes a run's messages to `bag` in its folder, and perhaps on to `bag-1`, `bag-2`, ...

    Any topic that a controller or a node would obey goes under `RECORDED`, so that `ros2 bag play`
    moves no robot and releases no stop. The rest keep their names. The player offers the QoS in the
    bag, which for them is volatile, and a live run's nodes ask for transient local, so they do not
    take another run's experience for their own.

    Args:
        node: The recorder, which knows the run's namespace and remappings.
        topics: What is recorded.
    """

    def __init__(self, node: Node, topics: Iterable[Topic]) -> None:
        self._topics = {topic.name: _in_bag(node, topic) for topic in topics}
        self._first, self._numbers = node.graph.folder.bag, count(1)
        self._later: deque[Path] = deque()
        self._latched: dict[str, bytes] = {}
        self._open(self._first)

    def write(self, topic: str, nanoseconds: int, data: bytes) -> None:
        """Add a serialized message of the topic with this name, stamped with a time."""
        self._bag.write(self._connections[topic], nanoseconds, data)
        if self._topics[topic].latched:
            self._latched[topic] = data

    def flush(self) -> None:
        """Hand all that has been written to the operating system."""
        self._bag.flush()

    def bound(self, nanoseconds: int) -> None:
        """If the bag is full, go on in a new one that begins with each latched topic's message."""
        if self._bag.size < BAG_BYTES:
            return
        self.close()
        if len(self._later) == LATER_BAGS:
            shutil.rmtree(self._later.popleft(), ignore_errors=True)  # the user may have moved it
        self._later.append(self._first.with_name(f"{self._first.name}-{next(self._numbers)}"))
        self._open(self._later[-1])
        for topic, data in self._latched.items():
            self._bag.write(self._connections[topic], nanoseconds, data)

    def close(self) -> None:
        """Finish the open bag, if there is one."""
        self._bag.close()

    def _open(self, path: Path) -> None:
        self._bag = bag = BagWriter(path)
        # Remappings may join two topics.
        added = {(each.name, each.kind): each for each in self._topics.values()}
        connections = {
            key: bag.add_topic(each.name, each.type_name, latched=each.latched)
            for key, each in added.items()
        }
        self._connections = {x: connections[y.name, y.kind] for x, y in self._topics.items()}


def _in_bag(node: Node, topic: Topic) -> Topic:
    """Name a topic for the bag. What reports read is named as if nothing were remapped."""
    account = topic in node.graph.accounts()
    name = node.resolve_topic_name(topic.name, only_expand=account or topic.latched)
    if account:
        return topic._replace(name=name, latched=topic == node.graph.topics.settings)
    return topic._replace(name=RECORDED + name)
