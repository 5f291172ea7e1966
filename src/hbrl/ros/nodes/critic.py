"""The critic: gives the reward."""

from typing import TYPE_CHECKING

import numpy as np

from hbrl.ros.bus import Bus
from hbrl.ros.node import Node
from hbrl.ros.transitions import Transitions
from hbrl.runs.online import Transition

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class Critic(Node):
    """Answers each observation with the reward of the tick that led to it; the first with zero."""

    patient = True

    def __init__(self, name: str, graph: "Graph", bus: Bus) -> None:
        super().__init__(name, graph, bus)
        self._judge = graph.pace.judge(self)
        self._send = self.sender(graph.reward)
        Transitions(self, self._on_transition)

    def _on_transition(self, transition: Transition) -> None:
        rows, episode, tick = self.graph.reward_rows, transition.episode, transition.tick
        if tick == 0:
            self._send(rows.pack(np.zeros(self.online.robots), (episode, 0)))
        self._send(rows.pack(self._judge(transition), (episode, tick + 1)))
