"""Put each decision together with the observations before and after it."""

from collections.abc import Callable

from std_msgs.msg import Float64MultiArray

from hbrl.core.arrays import Floats
from hbrl.ros.node import Node
from hbrl.runs.online import Transition


class Transitions:
    """Listens to the arbiter, whose two topics may overtake each other, and calls back in order.

    Args:
        node: The node that listens.
        on_start: Called with the number of an episode that has begun.
        on_transition: Called for each tick of it.
    """

    def __init__(
        self,
        node: Node,
        on_start: Callable[[int], None],
        on_transition: Callable[[Transition], None],
    ) -> None:
        self._graph, self._on_start, self._on_transition = node.graph, on_start, on_transition
        self._observations: dict[tuple[int, int], Floats] = {}
        self._decisions: dict[tuple[int, int], tuple[tuple[int, ...], Floats]] = {}
        self._next = 0, 0
        node.listen(node.graph.observations, self._on_observations)
        node.listen(node.graph.decisions, self._on_decisions)

    def _on_observations(self, message: Float64MultiArray) -> None:
        (episode, tick), rows = self._graph.observation_rows.unpack(message)
        self._observations[episode, tick] = rows
        self._deliver()

    def _on_decisions(self, message: Float64MultiArray) -> None:
        leading, rows = self._graph.decision_rows.unpack(message)
        if leading[1] < self._graph.online.ticks:
            self._decisions[leading[0], leading[1]] = leading[2:], rows
            self._deliver()

    def _deliver(self) -> None:
        while self._next in self._observations:
            episode, tick = self._next
            if tick == 0:
                self._observations.pop((episode - 1, self._graph.online.ticks), None)
                self._on_start(episode)
            elif (episode, tick - 1) in self._decisions:
                versions, decision = self._decisions.pop((episode, tick - 1))
                before = self._observations.pop((episode, tick - 1))
                after = self._observations[episode, tick]
                self._on_transition(
                    Transition(episode, tick - 1, versions, before, decision, after)
                )
            else:
                return
            self._next = self._graph.online.following(episode, tick)
