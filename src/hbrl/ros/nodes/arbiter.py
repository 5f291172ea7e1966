"""The arbiter: runs the current policy, and says who controls."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from std_msgs.msg import Float64MultiArray, String

from hbrl.core.arrays import Floats
from hbrl.core.experience import NOBODY
from hbrl.ros.bus import Bus
from hbrl.ros.commands import CommandMessages
from hbrl.ros.node import Node
from hbrl.ros.offers import Offers
from hbrl.ros.topic import stamp

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class Arbiter(Node):
    """Decides a tick once every robot's sensors, and every learner's policy for it, are in."""

    def __init__(self, name: str, graph: "Graph", bus: Bus) -> None:
        super().__init__(name, graph, bus)
        online = self.online
        self._decider = online.decider()
        self._messages = CommandMessages(online.command_fields, graph.rig.axes)
        self._observations = np.zeros((online.robots, len(online.observation_fields)))
        self._still = np.zeros((online.robots, len(online.decision_fields)))
        self._still[:, 0] = NOBODY
        self._versions = dict.fromkeys(online.learners, -1)
        self._heard: set[int] = set()
        self._episode = self._tick = 0

        self._send_settings = self.sender(graph.run_settings)
        self._send_observations = self.sender(graph.observations)
        self._send_decisions = self.sender(graph.decisions)
        self._send_commands = [self.sender(topic) for topic in graph.cmd_vel]
        self._offers = Offers(self, online.learners, self._decide)
        for robot, topic in enumerate(graph.sensors):
            self.listen(topic, partial(self._on_sensors, robot))

    def start(self) -> None:
        """Publish the settings, so that any bag of the run explains itself."""
        self._send_settings(String(data=self.graph.folder.settings.read_text(encoding="utf-8")))

    def _on_sensors(self, robot: int, message: Float64MultiArray) -> None:
        self._observations[robot] = message.data
        self._heard.add(robot)
        if len(self._heard) == self.online.robots:
            # These go out first: a learner may need them to answer for this very tick.
            now = self._episode, self._tick
            self._send_observations(self.graph.observation_rows.pack(self._observations, now))
            self._decide()

    def _decide(self) -> None:
        if len(self._heard) < self.online.robots:
            return
        if self._tick == self.online.ticks:
            self._command(self._still)
        elif (offers := self._offers.at(self._episode, self._tick)) is not None:
            for learner, offer in offers.items():
                if offer.version != self._versions[learner]:
                    self._versions[learner] = offer.version
                    self._decider.adopt(learner, offer.part)
            self._command(self._decider.decide(self._episode, self._tick, self._observations))

    def _command(self, decision: Floats) -> None:
        now = self._episode, self._tick
        time = stamp(self.graph.nanoseconds(*now))
        commands = self.online.commands(decision).tolist()
        for send, command in zip(self._send_commands, commands, strict=True):
            send(self._messages.pack(command, time))
        leading = (*now, *self._versions.values())
        self._send_decisions(self.graph.decision_rows.pack(decision, leading))
        self._heard.clear()
        self._episode, self._tick = self.online.following(*now)
