"""The critic: gives the reward and, on hardware, each episode's performance."""

import math

import numpy as np
from std_msgs.msg import Float64

from hbrl.ros.graph import RobotGraph
from hbrl.ros.node import Node
from hbrl.ros.nodes.streams import Performance, Transitions
from hbrl.ros.transport.bus import Bus
from hbrl.ros.transport.topic import Topic
from hbrl.runs.online import Transition


class Critic(Node):
    """Answers each observation with the reward of the tick that led to it; the first with zero."""

    patient = True
    shows = ("constants", "hardware")

    def __init__(self, name: str, graph: RobotGraph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        online, self._reward_topic = graph.online, graph.hardware.reward_topic
        self._judge, self._given = online.judge(), 0.0
        self._send = self.sender(graph.topics.reward)
        self._performance = None if graph.lock_step else Performance(self, online)
        if self._reward_topic:
            self.listen(Topic(self._reward_topic, Float64, depth=100), self._on_reward)
        if not graph.lock_step:  # Compile now, and not while the first episode's messages pile up.
            blank = np.zeros((online.robots, len(online.observation_fields)))
            decision = np.zeros((online.robots, len(online.decision_fields)))
            first = Transition(0, 0, (), blank, decision, blank)
            online.judge()(first)
            online.scorer()(first)
        Transitions(self, self._on_transition)

    def _on_transition(self, transition: Transition) -> None:
        rows, episode, tick = self.graph.topics.reward_rows, transition.episode, transition.tick
        if tick == 0:
            self._given = 0.0
            self._send(rows.pack(np.zeros(self.online.robots), (episode, 0)))
        if self._performance:
            self._performance.add(transition)
        if self._reward_topic:
            rewards, self._given = np.full(self.online.robots, self._given), 0.0
        else:
            rewards = self._judge(transition)
        self._send(rows.pack(rewards, (episode, tick + 1)))

    def _on_reward(self, message: Float64) -> None:
        if math.isfinite(message.data):
            self._given += message.data
