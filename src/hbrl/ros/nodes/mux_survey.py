"""What looks wrong around a mux. None of it changes what is forwarded."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hbrl.ros.wiring import mismatch
from hbrl.runs.mux.windows import SILENT, Windows

if TYPE_CHECKING:
    from hbrl.ros.nodes.mux import Mux

SURVEY_EVERY = 1.0
"""Seconds between looks at the ROS graph."""
REMEMBERED = 5.0
"""Seconds for which an incident counts as a problem, which is long enough to be printed."""


class Survey:
    """Gives the problems in the mux's status."""

    def __init__(self, node: "Mux") -> None:
        self._node, self._surveyed = node, -math.inf
        self._faults: list[str] = []
        self._incidents: dict[str, float] = {}

    def report(self, incident: str) -> None:
        """Note something that has just gone wrong."""
        self._incidents[incident] = self._node.clock.wall.now()

    def problems(self, now: float, windows: Windows) -> list[str]:
        """Return each one in a few words."""
        node, wall = self._node, self._node.clock.wall.now()
        if wall - self._surveyed > SURVEY_EVERY:
            self._surveyed, self._faults = wall, list(self._wiring())
        found = node.multiplexer.warnings(windows.held or windows.best, now) + self._faults
        found += [words for words, when in self._incidents.items() if wall - when < REMEMBERED]
        if windows.hindrance == SILENT:
            found.append(f"{SILENT} on {node.resolve_topic_name(node.graph.rig.reward.name)}")
        if node.clock.stalled():
            found.append("use_sim_time is true, and no new time comes on /clock")
        return found

    def _wiring(self) -> Iterator[str]:
        # rclpy remaps the name in a query for endpoints, and not in a count of them.
        node, rig, unheard = self._node, self._node.graph.rig, []
        for topic in (*rig.inputs.values(), *rig.locks.values(), rig.reward):
            name = node.resolve_topic_name(topic.name)
            publishers = node.get_publishers_info_by_topic(topic.name)
            if fault := mismatch(topic, publishers):
                yield f"the publisher of {name} {fault}"
            if not publishers and topic is not rig.reward:
                unheard.append(name)
        if unheard:
            yield f"nothing publishes {', '.join(unheard)}"
        if node.graph.launch.shadow:
            return
        output, recorder = (
            node.resolve_topic_name(rig.output.name),
            node.graph.node_name("recorder"),
        )
        listeners = node.get_subscriptions_info_by_topic(rig.output.name)
        listeners = [each for each in listeners if each.node_name != recorder]
        if fault := mismatch(rig.output, listeners) if listeners else "is missing":
            yield f"the controller on {output} {fault}"
        if node.count_publishers(output) > 1:
            yield f"{output} has a second publisher"
