"""What looks wrong around a mux. None of it changes what is forwarded."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hbrl.ros.wiring import mismatch
from hbrl.runs.mux.windows import SILENT, Windows

if TYPE_CHECKING:
    from hbrl.ros.nodes.mux import Mux

SURVEY_EVERY = 1.0
"""Seconds between looks at the ROS graph."""


class Survey:
    """Gives the problems in the mux's status."""

    def __init__(self, node: "Mux") -> None:
        self._node, self._surveyed = node, 0.0
        self._faults: list[str] = []

    def problems(self, now: float, windows: Windows) -> list[str]:
        """Return each one in a few words."""
        if time.monotonic() - self._surveyed > SURVEY_EVERY:
            self._surveyed, self._faults = time.monotonic(), list(self._wiring())
        found = self._node.multiplexer.warnings(windows.held or windows.best, now) + self._faults
        if windows.hindrance == SILENT:
            found.append(f"{SILENT} on {self._node.graph.rig.reward.name}")
        if self._node.graph.hardware.use_sim_time and not now:
            found.append("use_sim_time is true, and nothing has come on /clock")
        return found

    def _wiring(self) -> Iterator[str]:
        node, rig, unheard = self._node, self._node.graph.rig, []
        for topic in rig.readings():
            publishers = node.get_publishers_info_by_topic(rig.resolved(topic.name))
            if fault := mismatch(topic, publishers):
                yield f"the publisher of {topic.name} {fault}"
            if not publishers and topic in rig.inputs.values():
                unheard.append(topic.name)
        if unheard:
            yield f"nothing publishes {', '.join(unheard)}"
        if node.graph.launch.shadow:
            return
        output = rig.resolved(rig.output.name)
        listeners = node.get_subscriptions_info_by_topic(output)
        listeners = [each for each in listeners if each.node_name != "recorder"]
        if fault := mismatch(rig.output, listeners) if listeners else "is missing":
            yield f"the controller on {output} {fault}"
        if node.count_publishers(output) > 1:
            yield f"{output} has a second publisher"
