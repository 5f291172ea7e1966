"""A learner: takes experience, and publishes the next version of its part of the policy."""

from collections import deque
from itertools import count
from typing import Any

from std_msgs.msg import Float64MultiArray

from hbrl.core.arrays import Floats
from hbrl.ros.graph import Graph
from hbrl.ros.node import Node
from hbrl.ros.nodes.streams import UNUSED, Follower, PolicyUpdates, Transitions
from hbrl.ros.parameters import LEARNING, RUN
from hbrl.ros.transport.bus import BACKLOG, Bus
from hbrl.ros.transport.topic import pack_record
from hbrl.runs.online import PolicyUpdate, Transition


class LearnerNode(Node):
    """Any of a run's learners: an update for each block, and its state after each episode.

    It learns only from ticks that have run, with no gap since their episode's start, under its own
    updates. Otherwise its last update stands for the next episode.
    """

    patient = True
    shows = (RUN, LEARNING)

    def __init__(self, name: str, graph: Graph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        learns = graph.learners[name]
        self._learner, self._versions = self.online.learner(learns), count()
        self._place = self.online.learners.index(learns)
        self._others = [(i, x) for i, x in enumerate(self.online.learners) if x != learns]
        self._transitions: deque[Transition] = deque(maxlen=BACKLOG)
        self._rewards: deque[tuple[tuple[int, int], Floats]] = deque(maxlen=BACKLOG)
        self._next: tuple[int, int] | None = None
        """The episode and tick that would go on from the last one that it learned from."""
        self._ended = self._learned = 0
        self._last: PolicyUpdate

        self._send_update = self.sender(graph.topics.policy[learns])
        self._send_state = self.sender(graph.topics.learned[learns])
        self._follower = Follower(self, name)
        self._updates = PolicyUpdates(self, (other for _, other in self._others), self._learn)
        Transitions(self, self._on_transition)
        self.listen(graph.topics.reward, self._on_reward)

    def start(self) -> None:
        """Make the first update."""
        self._opening = self._update(0, 0)

    def status(self) -> dict[str, Any]:
        """Count the episodes."""
        return {"episodes_learned": self._learned, "passed_over": self._ended - self._learned}

    def _on_transition(self, transition: Transition) -> None:
        self._transitions.append(transition)
        self._learn()

    def _on_reward(self, message: Float64MultiArray) -> None:
        (episode, tick), rows = self.graph.topics.reward_rows.unpack(message)
        if tick > 0:
            self._rewards.append(((episode, tick - 1), rows[:, 0]))
            self._learn()

    def _learn(self) -> None:
        transitions, rewards = self._transitions, self._rewards
        while transitions and rewards:
            now, rewarded = transitions[0][:2], rewards[0][0]
            if now != rewarded:
                (transitions if now < rewarded else rewards).popleft()
            elif self._take(transitions[0], rewards[0][1]):
                transitions.popleft()
                rewards.popleft()
            else:
                return

    def _take(self, transition: Transition, rewards: Floats) -> bool:
        """Deal with a tick, unless another learner's update for it has yet to come."""
        episode, tick, versions = transition[:3]
        usable = tick == 0 or self._next == (episode, tick)
        usable &= versions[self._place] >= self._opening.version
        parts = {}
        for place, other in self._others:
            if versions[place] != UNUSED:
                if (update := self._updates.since(other, versions[place])) is None:
                    return False
                usable &= update.version == versions[place]
                parts[other] = update.part
        if usable:
            self._learner.take(transition, rewards, parts)
        tick += 1
        self._next = (episode, tick) if usable else None
        self._follower.reach(self.online.step(episode, tick))
        if tick == self.online.ticks:
            self._end(episode, learned=usable)
        elif usable and tick % self._learner.block == 0:
            self._update(episode, tick)
        return True

    def _end(self, episode: int, *, learned: bool) -> None:
        self._ended, self._learned = self._ended + 1, self._learned + learned
        if not learned:
            self._learner.pass_over()
        self._send_state(pack_record({"episode": episode, "state": self._learner.state()}))
        if self._ended >= self.online.episodes:
            return
        if learned:
            self._opening = self._update(episode + 1, 0)
        else:
            again = self._last._replace(episode=episode + 1, tick=0)
            self._send_update(pack_record(again._asdict()))

    def _update(self, episode: int, tick: int) -> PolicyUpdate:
        part, start = self._learner.update(tick)
        if tick:  # An episode that is interrupted runs again by the last update.
            start = self._last.start
        self._last = PolicyUpdate(
            next(self._versions), episode, tick, self._learner.block, start, part
        )
        self._send_update(pack_record(self._last._asdict()))
        return self._last
