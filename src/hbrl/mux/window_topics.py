"""The mux's windows, on the topics that the learner and the recorder know from any other run."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from std_msgs.msg import Float64, String

from hbrl.core.verdict import verdict_words
from hbrl.mux.family import UNCHANGED
from hbrl.mux.graph import MuxGraph
from hbrl.mux.multiplexer import Multiplexer
from hbrl.mux.windows import Sample, Windows
from hbrl.ros.node import Node
from hbrl.ros.nodes.health import GONE
from hbrl.ros.transport.topic import pack_record, unpack_record
from hbrl.runs.online import PolicyUpdate


class WindowTopics:
    """Takes the reward and the learner's orders, and publishes each tick of each window."""

    def __init__(self, node: Node, graph: MuxGraph, multiplexer: Multiplexer) -> None:
        self._node, self._graph, self._multiplexer = node, graph, multiplexer
        self.windows = Windows(multiplexer, graph.online, graph.hardware.timeout)
        self._learned, self._ended_at, self._stamp = -1, math.inf, 0
        self._verdict: dict[str, Any] = {}
        self._verdict_words = ""
        self._send_observations = node.sender(graph.topics.observations)
        self._send_decisions = node.sender(graph.topics.decisions)
        self._send_reward = node.sender(graph.topics.reward)
        self._send_performance = node.sender(graph.topics.performance)
        self._send_end = node.sender(graph.topics.episodes)
        if graph.online.episodes:
            node.listen(graph.earned, self._on_reward)
        for learner in graph.online.learners:
            node.listen(graph.topics.policy[learner], self._on_update)
            node.listen(graph.topics.learned[learner], self._on_learned)

    def tend(self, now: float) -> None:
        """Publish the ticks that are due. A simulator that stalls or is reset spoils the window."""
        clock, before = self._node.clock, self._stamp
        self._stamp = clock.stamp()
        if clock.stalled() or self._stamp < before:
            self.windows.spoil(now)
        for sample in self.windows.samples(now):
            self._publish(sample)

    def activity(self) -> str:
        """Say what the mux does, in words that seldom change."""
        windows, online = self.windows, self._graph.online
        if online.learners and windows.done < online.episodes and not windows.held:
            return "learning"
        verb = "shadowing" if self._graph.launch.shadow else "forwarding"
        words = f"{verb} in the order {' > '.join(windows.held or windows.best)}"
        # At a launch's end it is the recorder that prints the verdict.
        return f"{words}. {self._verdict_words}" if self.verdict() and not online.ends else words

    def verdict(self) -> dict[str, Any]:
        """Return the summary's keys for the verdict, once the last window has been learned from."""
        windows = self.windows
        over = windows.done == self._graph.online.episodes and self._learned == windows.last_done
        return self._verdict if over else {}

    def over(self) -> bool:
        """Whether the `episodes` that the user asked for are done, and have been learned from."""
        windows, online = self.windows, self._graph.online
        if not online.ends or windows.done < online.episodes:
            return False
        self._ended_at = min(self._ended_at, self._node.clock.wall.now())
        awaited = online.learners and self._learned < windows.last_done
        return not awaited or self._node.clock.wall.now() - self._ended_at > GONE

    def _publish(self, sample: Sample) -> None:
        graph, windows, leading = self._graph, self.windows, sample[:2]
        versions = [windows.update.version] if windows.update else []
        decision = np.array([sample.controller], dtype=float)
        self._send_observations(
            graph.topics.observation_rows.pack(np.array(sample.active, float), leading)
        )
        self._send_decisions(graph.topics.decision_rows.pack(decision, (*leading, *versions)))
        self._send_reward(graph.topics.reward_rows.pack(np.array([sample.reward]), leading))
        if sample.tick == graph.online.ticks:
            parts = {"structure": {"structure": self._multiplexer.mux.order()}}
            end = {"episode": sample.window, "parts": parts, "control": windows.control}
            self._send_performance(pack_record({"episode": sample.window, "value": math.nan}))
            self._send_end(pack_record(end))

    def _on_reward(self, message: Float64) -> None:
        self.windows.reward(message.data, self._node.clock.now())

    def _on_update(self, message: String) -> None:
        update = PolicyUpdate(**unpack_record(message))
        _check_order(update.part["structure"], range(len(self._multiplexer.names)))
        self.windows.update = update._replace(
            version=int(update.version), episode=int(update.episode)
        )

    def _on_learned(self, message: String) -> None:
        record, online = unpack_record(message), self._graph.online
        state = record["state"]
        _check_order(state["structure"], self._multiplexer.names)
        words = " ".join(verdict_words(state["verdict"], online.unit).splitlines())
        self._learned, self.windows.best = int(record["episode"]), online.kept_order(state)
        self._verdict = {key: state["verdict"][key] for key in ("verdict", "comparison")}
        self._verdict_words = UNCHANGED if state["structure"] == online.mux.order() else words


def _check_order(order: Sequence[object], inputs: Iterable[object]) -> None:
    """Raise unless an order from a message is one of this mux's inputs, by name or by number."""
    if not set(order) <= set(inputs):
        raise ValueError(f"{order!r:.100} is not an order of the inputs")
