"""Put each decision together with the observations before and after it."""

from collections import deque
from collections.abc import Callable

from std_msgs.msg import Float64MultiArray

from hbrl.core.arrays import Floats
from hbrl.ros.bus import BACKLOG
from hbrl.ros.node import Node
from hbrl.runs.online import Transition


class Transitions:
    """Listens to the arbiter, whose two topics may overtake each other, and calls back in order.

    A tick of which any part was lost, or whose episode was dropped there, is passed over.
    """

    def __init__(self, node: Node, on_transition: Callable[[Transition], None]) -> None:
        self._graph, self._on_transition = node.graph, on_transition
        self._observations: deque[tuple[tuple[int, ...], Floats]] = deque(maxlen=BACKLOG)
        self._decisions: deque[tuple[tuple[int, ...], Floats]] = deque(maxlen=BACKLOG)
        node.listen(node.graph.observations, self._on_observations)
        node.listen(node.graph.decisions, self._on_decisions)

    def _on_observations(self, message: Float64MultiArray) -> None:
        self._observations.append(self._graph.observation_rows.unpack(message))
        self._deliver()

    def _on_decisions(self, message: Float64MultiArray) -> None:
        self._decisions.append(self._graph.decision_rows.unpack(message))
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
