"""What the nodes tell each other: the user's mode, policy updates, experience and progress."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from std_msgs.msg import Float64MultiArray, String, UInt64

from hbrl.core.arrays import Floats
from hbrl.ros.node import Node
from hbrl.ros.transport.bus import BACKLOG, HISTORY
from hbrl.ros.transport.topic import pack_record, unpack_record
from hbrl.runs.online import PolicyUpdate, RobotOnline, Transition

UNUSED = -1
"""A learner's version in a decision that none of its updates had a part in."""


class Mode(NamedTuple):
    """The whole of it goes in each message, so the last one is enough."""

    paused: bool = False
    frozen: bool = False
    """Whether the learners' updates are passed over."""
    version: int = UNUSED
    """Counts the loaded policies."""
    part: Mapping[str, Any] = {}
    """The last loaded policy, whole, in the form of a learner's part."""


class PolicyUpdates:
    """Listens to some learners, and calls `on_news` after each update."""

    def __init__(self, node: Node, learners: Iterable[str], on_news: Callable[[], None]) -> None:
        self._queues: dict[str, deque[PolicyUpdate]] = {
            name: deque(maxlen=BACKLOG) for name in learners
        }
        self._on_news = on_news
        for name, queue in self._queues.items():
            node.listen(node.graph.topics.policy[name], partial(self._add, queue))

    def at(self, episode: int, tick: int) -> dict[str, PolicyUpdate] | None:
        """Return each learner's update for a tick, or None until all have come.

        PolicyUpdates for earlier ticks are forgotten.
        """
        updates = {}
        for name, queue in self._queues.items():
            while queue and (queue[0].episode, queue[0].tick + queue[0].ticks) <= (episode, tick):
                queue.popleft()
            if not queue:
                return None
            updates[name] = queue[0]
        return updates

    def latest(self) -> dict[str, PolicyUpdate]:
        """Return the last update of each learner that has made one, and forget the others."""
        for queue in self._queues.values():
            while len(queue) > 1:
                queue.popleft()
        return {name: queue[0] for name, queue in self._queues.items() if queue}

    def within(self, episode: int) -> dict[str, PolicyUpdate]:
        """Return the last updates that were made within an episode, for its later ticks."""
        updates = self.latest().items()
        return {
            name: update for name, update in updates if update.episode == episode and update.tick
        }

    def since(self, learner: str, version: int) -> PolicyUpdate | None:
        """Return the update of this version, the next if that was lost, or None until one comes."""
        queue = self._queues[learner]
        while queue and queue[0].version < version:
            queue.popleft()
        return queue[0] if queue else None

    def _add(self, queue: deque[PolicyUpdate], message: String) -> None:
        queue.append(PolicyUpdate(**unpack_record(message)))
        self._on_news()


class Transitions:
    """Listens to the arbiter, whose two topics may overtake each other, and calls back in order.

    A tick of which any part was lost, or whose episode was dropped there, is passed over.
    """

    def __init__(self, node: Node, on_transition: Callable[[Transition], None]) -> None:
        self._graph, self._on_transition = node.graph, on_transition
        self._observations: deque[tuple[tuple[int, ...], Floats]] = deque(maxlen=BACKLOG)
        self._decisions: deque[tuple[tuple[int, ...], Floats]] = deque(maxlen=BACKLOG)
        node.listen(node.graph.topics.observations, self._on_observations)
        node.listen(node.graph.topics.decisions, self._on_decisions)

    def _on_observations(self, message: Float64MultiArray) -> None:
        self._observations.append(self._graph.topics.observation_rows.unpack(message))
        self._deliver()

    def _on_decisions(self, message: Float64MultiArray) -> None:
        self._decisions.append(self._graph.topics.decision_rows.unpack(message))
        self._deliver()

    def _deliver(self) -> None:
        observations, decisions = self._observations, self._decisions
        while decisions and len(observations) > 1:
            now, (leading, decision) = observations[0][0], decisions[0]
            if leading[:2] <= now:
                decisions.popleft()
            if leading[:2] >= now:
                before = observations.popleft()[1]
                (episode, tick), (then, after) = now, observations[0]
                if leading[:2] == now and then == (episode, tick + 1):
                    self._on_transition(
                        Transition(episode, tick, leading[2:], before, decision, after)
                    )


REPORT_EVERY = HISTORY // 4
LEAD = HISTORY - REPORT_EVERY
"""How many steps the world may be ahead of a follower's last report."""


class Follower:
    """Reports how far a learner or the recorder is, so that the world waits and none is lost."""

    def __init__(self, node: Node, name: str) -> None:
        self._send = node.sender(node.graph.topics.progress[name])
        self._reported = 0

    def reach(self, steps: int) -> None:
        """Note that the node has taken all messages of this many steps."""
        if steps >= self._reported + REPORT_EVERY:
            self._reported = steps
            self._send(UInt64(data=steps))


class Leader:
    """Takes the followers' reports for the world, and calls `on_news` after each."""

    def __init__(self, node: Node, on_news: Callable[[], None]) -> None:
        self._reached = dict.fromkeys([*node.graph.learners, "recorder"], 0)
        self._on_news = on_news
        self.limit = LEAD
        """The first step that the world must not yet take."""
        for name in self._reached:
            node.listen(node.graph.topics.progress[name], partial(self._on_report, name))

    def _on_report(self, name: str, message: UInt64) -> None:
        self._reached[name] = message.data
        self.limit = min(self._reached.values()) + LEAD
        self._on_news()


class Performance:
    """Adds up each episode's performance, and publishes it unless one of its ticks was lost."""

    def __init__(self, node: Node, online: RobotOnline) -> None:
        self._ticks, self._score = online.ticks, online.scorer()
        self._send = node.sender(node.graph.topics.performance)
        self._sum = 0.0
        self._next: tuple[int, int] | None = None
        """The episode and tick that would go on from the last one that it scored."""

    def add(self, transition: Transition) -> None:
        """Take the next tick."""
        episode, tick = transition[:2]
        if tick == 0:
            self._sum, self._next = 0.0, (episode, 0)
        if self._next == (episode, tick):
            self._sum, self._next = self._sum + self._score(transition), (episode, tick + 1)
            if tick + 1 == self._ticks:
                self._send(pack_record({"episode": episode, "value": self._sum}))
