"""When the emergency stop masks every input of a mux."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from hbrl.ros.emergency_stop import EmergencyStop
from hbrl.runs.hardware.section import Hardware

if TYPE_CHECKING:
    from hbrl.ros.nodes.mux import Mux


class MuxStop:
    """A mux has no `enable`, so each cause holds until the stop's topic itself takes it back.

    The default topic may lack a publisher, since twist_mux has no such stop. A lock of the user's
    on the topic takes the press over, and with a timeout also the silence.

    Args:
        node: The mux.
        topic: The stop's topic.
        on_change: Is called when the stop is pressed or released.
    """

    def __init__(self, node: "Mux", topic: str, on_change: Callable[[], None]) -> None:
        self._node, self._on_change = node, on_change
        self._topic = node.resolve_topic_name(topic)
        locks = node.multiplexer.mux.locks.values()
        self._locks = [x for x in locks if node.resolve_topic_name(x.topic) == self._topic]
        self._required = topic != Hardware.model_fields["emergency_stop"].default
        self._pressed, self._silent, self._missing = False, False, self._required
        self._stop = EmergencyStop(node, topic, self._on_press, newcomers_replace_silent=True)

    def tend(self) -> None:
        """Look whether the stop has gone silent, or has no publisher."""
        self._silent = self._stop.is_silent() and not any(lock.timeout for lock in self._locks)
        self._missing = self._required and not self._node.count_publishers(self._topic)

    def reason(self) -> str:
        """Say why no input may command, if there is a reason."""
        if self._pressed:
            return "emergency stop"
        if self._silent:
            return "the emergency stop has gone silent"
        return f"nothing publishes the emergency stop {self._topic}" if self._missing else ""

    def _on_press(self, pressed: bool) -> None:
        self._pressed = pressed and not self._locks
        self._on_change()
