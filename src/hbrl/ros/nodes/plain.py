"""Each robot's reward and controller on topics of their own, for PlotJuggler and Foxglove."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from std_msgs.msg import Float64, Float64MultiArray, String

from hbrl.core.arrays import Floats
from hbrl.ros.node import Node
from hbrl.ros.nodes.recording import RunRecording
from hbrl.ros.transport.codec import codec_of
from hbrl.ros.transport.topic import Topic

LOOK_EVERY = 0.2
"""Seconds between looks for subscribers."""


class PlainTopics:
    """Makes them from `reward` and `decisions`, many ticks at a time, if they are wanted.

    The reward has a message at each tick, and the controller one at each change.

    Args:
        node: The recorder.
        time_of: Gives the time in the bag of a message that has just come, by episode and tick.
    """

    def __init__(self, node: Node, time_of: Callable[[int, int], int]) -> None:
        self._node, self._time_of, run = node, time_of, node.graph.topics
        self._reward_topics, self._controller_topics = run.plain_rewards, run.plain_controllers
        self.topics = [*self._reward_topics, *self._controller_topics]
        self._senders = {topic: node.sender(topic) for topic in self.topics}
        self._names = {topic: node.resolve_topic_name(topic.name) for topic in self.topics}
        self._subscribers, self._looked = dict.fromkeys(self.topics, 0), -np.inf
        self._is_wanted = node.graph.launch.record
        self._rewards: list[tuple[int, Floats]] = []
        self._decisions: list[tuple[int, Floats]] = []
        self._controllers: dict[Topic, str] = {}
        if self.topics:
            node.listen(run.decisions, self._on_decisions)

    def note_reward(self, episode: int, tick: int, rewards: Floats) -> None:
        """Take the robots' rewards."""
        if self._is_wanted and self.topics:
            self._rewards.append((self._time_of(episode, tick), rewards))

    def tend(self, bag: RunRecording | None) -> None:
        """Publish and write what has come since the last time."""
        if (now := self._node.clock.now()) - self._looked > LOOK_EVERY:
            self._looked = now
            self._look()
        for topic, time, message in (*self._new_rewards(), *self._new_controllers()):
            if bag:
                bag.write(topic.name, time, codec_of(topic.kind).encode(message))
            if self._subscribers[topic]:
                self._senders[topic](message)

    def _look(self) -> None:
        for topic, before in self._subscribers.items():
            self._subscribers[topic] = count = self._node.count_subscribers(self._names[topic])
            if count > before:  # A newcomer is told who controls, though that has not changed.
                self._controllers.pop(topic, None)
        self._is_wanted = self._node.graph.launch.record or any(self._subscribers.values())

    def _on_decisions(self, message: Float64MultiArray) -> None:
        if self._is_wanted:
            (episode, tick, *_), rows = self._node.graph.topics.decision_rows.unpack(message)
            if not all(abs(x) <= len(self._node.online.controllers) for x in rows[:, 0].tolist()):
                raise ValueError("it names no controller")
            self._decisions.append((self._time_of(episode, tick), rows))

    def _new_rewards(self) -> Iterator[tuple[Topic, int, Any]]:
        ticks, self._rewards = self._rewards, []
        for time, rewards in ticks:
            for topic, reward in zip(self._reward_topics, rewards.tolist(), strict=True):
                yield topic, time, Float64(data=reward)

    def _new_controllers(self) -> Iterator[tuple[Topic, int, Any]]:
        ticks, self._decisions = self._decisions, []
        if not ticks:
            return
        names = iter(self._node.online.paths_of(np.concatenate([rows for _, rows in ticks])))
        for time, _ in ticks:
            for topic, name in zip(self._controller_topics, names, strict=False):
                if self._controllers.get(topic) != name:
                    self._controllers[topic] = name
                    yield topic, time, String(data=name)
