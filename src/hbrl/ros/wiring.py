"""Faults in how a robot's topics are connected, which ROS itself passes over in silence."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from hbrl.ros.node import Node
from hbrl.ros.topic import Topic

SURVEY_EVERY = 0.5
"""Seconds between looks at the types, which take longer than counting publishers."""


class Wiring:
    """Watches the ROS graph around one robot.

    Args:
        node: The robot's node.
        readings: The topics of its drivers.
        cmd_vel: Its topic from the arbiter.
        controller: Its controller's topic, unless it commands nothing.
    """

    def __init__(
        self, node: Node, readings: Sequence[Topic], cmd_vel: Topic, controller: Topic | None
    ) -> None:
        def resolved(topic: Topic) -> Topic:
            return topic._replace(name=node.resolve_topic_name(topic.name))

        self._node, self._surveyed = node, -math.inf
        self._readings = [resolved(topic) for topic in (*readings, node.graph.emergency_stop)]
        self._controller = controller and resolved(controller)
        self._exclusive = [resolved(topic).name for topic in (cmd_vel, controller) if topic]

    def faults(self, now: float) -> Iterator[tuple[str, str]]:
        """Give each thing that was looked at, with its fault or an empty text."""
        node = self._node
        for name in self._exclusive:
            yield name, "has a second publisher" if node.count_publishers(name) > 1 else ""
        if now - self._surveyed < SURVEY_EVERY:
            return
        self._surveyed = now
        for topic in self._readings:
            others = node.get_publishers_info_by_topic(topic.name)
            yield f"the publisher of {topic.name}", mismatch(topic, others)
        if topic_out := self._controller:
            others = node.get_subscriptions_info_by_topic(topic_out.name)
            others = [each for each in others if each.node_name != node.graph.node_name("recorder")]
            fault = mismatch(topic_out, others) if others else "is missing"
            yield f"the controller on {topic_out.name}", fault


def mismatch(topic: Topic, endpoints: Iterable[Any]) -> str:
    """Word a type that the other ends of a topic have and hbrl has not, if there is one."""
    wrong = {each.topic_type for each in endpoints} - {topic.type_name}
    return f"has the type {min(wrong)}, and hbrl has {topic.type_name}" if wrong else ""
