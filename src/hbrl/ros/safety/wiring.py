"""Faults in how a robot's topics are connected, which ROS itself passes over in silence."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import rclpy.node

from hbrl.ros.node import Node
from hbrl.ros.transport.topic import Topic

SURVEY_EVERY = 0.5
"""Seconds between looks at the types, which are slow, while no count of endpoints changes."""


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
        self._node, self._surveyed, self._controller = node, -math.inf, controller
        self._readings = [topic for topic in (*readings, node.graph.topics.emergency_stop) if topic]
        # rclpy remaps the names that it is asked for information on, and not those that it counts.
        self._exclusive = [node.resolve_topic_name(x.name) for x in (cmd_vel, controller) if x]
        ends = [(node.count_publishers, topic) for topic in self._readings]
        ends += [(node.count_subscribers, controller)] if controller else []
        self._counted = [(count, node.resolve_topic_name(topic.name)) for count, topic in ends]
        self._counts: list[int] = []

    def faults(self, now: float) -> Iterator[tuple[str, str]]:
        """Give each thing that was looked at, with its fault or an empty text."""
        node, resolved = self._node, self._node.resolve_topic_name
        for name in self._exclusive:
            yield name, "has a second publisher" if node.count_publishers(name) > 1 else ""
        counts = [count(name) for count, name in self._counted]
        if counts == self._counts and now - self._surveyed < SURVEY_EVERY:
            return
        self._surveyed, self._counts = now, counts
        for topic in self._readings:
            others = node.get_publishers_info_by_topic(topic.name)
            yield f"the publisher of {resolved(topic.name)}", mismatch(topic, others)
        if controller := self._controller:
            others = controllers_on(node, controller.name)
            # A tool that listens with a wrong type is no fault while the controller has the right.
            fits = any(each.topic_type == controller.type_name for each in others)
            fault = "" if fits else mismatch(controller, others) or "is missing"
            yield f"the controller on {resolved(controller.name)}", fault


def controllers_on(node: rclpy.node.Node, topic: str) -> list[Any]:
    """Return the endpoints that subscribe to a topic, but for recorders and `ros2` tools."""
    subscribers = node.get_subscriptions_info_by_topic(topic)
    return [
        each
        for each in subscribers
        if not (each.node_name.endswith("recorder") or each.node_name.startswith("_ros2cli"))
    ]


def mismatch(topic: Topic, endpoints: Iterable[Any]) -> str:
    """Word a type that the other ends of a topic have and hbrl has not, if there is one."""
    wrong = {each.topic_type for each in endpoints} - {topic.type_name}
    return f"has the type {min(wrong)}, and hbrl has {topic.type_name}" if wrong else ""
