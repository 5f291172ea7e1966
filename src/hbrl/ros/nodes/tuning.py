"""The arbiter's tunable constants, which `ros2 param set` changes while it runs."""

from collections.abc import Mapping
from typing import Any

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.parameter import Parameter

from hbrl.ros.node import Node
from hbrl.ros.parameters import settings_shown
from hbrl.ros.transport.topic import pack_record


class TunableParameters:
    """Parameters that show the values which the behaviors see, and take others within their ranges.

    A new value goes to the supervisor, which has the arbiter load the policy with that value. So
    the bag has it with the tick from which it decides, and `save` writes it.
    """

    def __init__(self, node: Node) -> None:
        self._node, tunables = node, {each.name: each for each in node.online.tunables}
        shown = {each.key: each for each in settings_shown(node.graph.settings, ["constants"])}
        self._tunables = {shown[key].name: each for key, each in tunables.items() if key in shown}
        self._send, self._showing = node.sender(node.graph.topics.tuning), False
        self._in_use: dict[str, float] = {}
        for name, each in self._tunables.items():
            descriptor = ParameterDescriptor(description=shown[each.name].description)
            if each.whole:
                low, high = int(each.low), int(each.high)
                descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
            else:
                reals = FloatingPointRange(from_value=float(each.low), to_value=float(each.high))
                descriptor.floating_point_range = [reals]
            node.declare_parameter(name, each.value, descriptor, ignore_override=True)
        self.note(node.online.whole(None) if tunables else {})
        self.show()
        node.add_pre_set_parameters_callback(lambda given: [*map(self._typed, given)])
        node.add_on_set_parameters_callback(self._check)
        node.add_post_set_parameters_callback(self._pass_on)

    def note(self, part: Mapping[str, Any]) -> None:
        """Take note of a part of the policy that the arbiter has adopted."""
        self._in_use |= self._node.online.tuned_in(part)

    def show(self) -> None:
        """Bring the parameters up to date. That takes a moment, so no command should wait."""
        if not self._in_use:
            return
        values, self._in_use, self._showing = self._in_use, {}, True
        if changed := [
            Parameter(name, value=(int if each.whole else float)(values[each.name]))
            for name, each in self._tunables.items()
            if values[each.name] != self._node.get_parameter(name).value
        ]:
            self._node.set_parameters_atomically(changed)
        self._showing = False

    def _typed(self, given: Any) -> Any:
        """Take a whole number where a real one is meant."""
        tunable = self._tunables.get(given.name)
        if tunable and not tunable.whole and given.type_ == Parameter.Type.INTEGER:
            return Parameter(given.name, value=float(given.value))
        return given

    def _check(self, given: list[Any]) -> SetParametersResult:
        node, asked = self._node, not self._showing and any(x.name in self._tunables for x in given)
        if asked and not node.count_subscribers(
            node.resolve_topic_name(node.graph.topics.tuning.name)
        ):
            return SetParametersResult(successful=False, reason="it takes a running supervisor")
        return SetParametersResult(successful=True)

    def _pass_on(self, given: list[Any]) -> None:
        # rclpy lets a value pass that lies just outside its range.
        values = {
            tunable.name: min(max(each.value, tunable.low), tunable.high)
            for each in given
            if (tunable := self._tunables.get(each.name))
        }
        if values and not self._showing:
            self._send(pack_record(values))
