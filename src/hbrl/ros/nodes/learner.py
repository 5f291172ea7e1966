"""A learner: takes experience, and publishes the next version of its part of the policy."""

from collections import deque
from itertools import count
from typing import TYPE_CHECKING

from std_msgs.msg import Float64MultiArray

from hbrl.core.arrays import Floats
from hbrl.ros.bus import Bus
from hbrl.ros.following import Follower
from hbrl.ros.node import Node
from hbrl.ros.offers import Offers
from hbrl.ros.topic import pack_record
from hbrl.ros.transitions import Transitions
from hbrl.runs.online import Offer, Transition

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class Learner(Node):
    """Any of a run's learners: an offer for each block, and its state after each episode."""

    def __init__(self, learns: str, name: str, graph: "Graph", bus: Bus) -> None:
        super().__init__(name, graph, bus)
        self._student = self.online.student(learns)
        self._versions = count()
        self._transitions: deque[Transition] = deque()
        self._rewards: dict[tuple[int, int], Floats] = {}

        self._send_offer = self.sender(graph.policy[learns])
        self._send_state = self.sender(graph.learned[learns])
        self._follower = Follower(self)
        self._others = Offers(self, (x for x in self.online.learners if x != learns), self._learn)
        Transitions(self, lambda _episode: None, self._on_transition)
        self.listen(graph.reward, self._on_reward)

    def start(self) -> None:
        """Make the first offer."""
        self._offer(0, 0)

    def _on_transition(self, transition: Transition) -> None:
        self._transitions.append(transition)
        self._learn()

    def _on_reward(self, message: Float64MultiArray) -> None:
        (episode, tick), rows = self.graph.reward_rows.unpack(message)
        if tick > 0:
            self._rewards[episode, tick - 1] = rows[:, 0]
            self._learn()

    def _learn(self) -> None:
        while self._transitions and (now := self._transitions[0][:2]) in self._rewards:
            if (offers := self._others.at(*now)) is None:
                return
            parts = {name: offer.part for name, offer in offers.items()}
            self._student.take(self._transitions.popleft(), self._rewards.pop(now), parts)
            episode, tick = now[0], now[1] + 1
            self._follower.reach(self.online.step(episode, tick))
            if tick == self.online.ticks:
                self._send_state(pack_record({"episode": episode, "state": self._student.state()}))
                episode, tick = episode + 1, 0
            if tick % self._student.block == 0 and episode < self.online.episodes:
                self._offer(episode, tick)

    def _offer(self, episode: int, tick: int) -> None:
        part, start = self._student.offer(tick)
        offer = Offer(next(self._versions), episode, tick, self._student.block, start, part)
        self._send_offer(pack_record(offer._asdict()))
