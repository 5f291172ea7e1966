"""The versions of the policy that learners have published, kept until their ticks have passed."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from std_msgs.msg import String

from hbrl.ros.bus import BACKLOG
from hbrl.ros.node import Node
from hbrl.ros.topic import unpack_record
from hbrl.runs.online import Offer


class Offers:
    """Listens to some learners, and calls `on_news` after each offer."""

    def __init__(self, node: Node, learners: Iterable[str], on_news: Callable[[], None]) -> None:
        self._queues: dict[str, deque[Offer]] = {name: deque(maxlen=BACKLOG) for name in learners}
        self._on_news = on_news
        for name, queue in self._queues.items():
            node.listen(node.graph.policy[name], partial(self._add, queue))

    def at(self, episode: int, tick: int) -> dict[str, Offer] | None:
        """Return each learner's offer for a tick, or None until all have come.

        Offers for earlier ticks are forgotten.
        """
        offers = {}
        for name, queue in self._queues.items():
            while queue and (queue[0].episode, queue[0].tick + queue[0].ticks) <= (episode, tick):
                queue.popleft()
            if not queue:
                return None
            offers[name] = queue[0]
        return offers

    def latest(self) -> dict[str, Offer]:
        """Return the last offer of each learner that has made one, and forget the others."""
        for queue in self._queues.values():
            while len(queue) > 1:
                queue.popleft()
        return {name: queue[0] for name, queue in self._queues.items() if queue}

    def within(self, episode: int) -> dict[str, Offer]:
        """Return the last offers that were made within an episode, for its later ticks."""
        offers = self.latest().items()
        return {name: offer for name, offer in offers if offer.episode == episode and offer.tick}

    def since(self, learner: str, version: int) -> Offer | None:
        """Return the offer of this version, the next if that was lost, or None until one comes."""
        queue = self._queues[learner]
        while queue and queue[0].version < version:
            queue.popleft()
        return queue[0] if queue else None

    def _add(self, queue: deque[Offer], message: String) -> None:
        queue.append(Offer(**unpack_record(message)))
        self._on_news()
