"""The mux: forwards the top input's messages as they come, and zero when nobody may command."""

import time
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from geometry_msgs.msg import TwistStamped
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.parameter import Parameter
from std_msgs.msg import Bool, String

from hbrl.ros.bus import Bus
from hbrl.ros.emergency_stop import EVERY_QOS, EmergencyStop
from hbrl.ros.mode import Mode
from hbrl.ros.node import Node
from hbrl.ros.nodes.mux_survey import Survey
from hbrl.ros.nodes.mux_windows import WindowTopics
from hbrl.ros.topic import unpack_record
from hbrl.tasks.mux.multiplexer import Multiplexer

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph
    from hbrl.ros.mux_graph import MuxGraph


class Mux(Node):
    """Its clock is the steady one, or with `use_sim_time` the simulator's."""

    graph: "MuxGraph"

    def __init__(self, name: str, given: "Graph", bus: Bus) -> None:
        super().__init__(name, given, bus)
        graph = cast("MuxGraph", given)
        rig, self._simulated = graph.rig, graph.hardware.use_sim_time
        self.set_parameters([Parameter("use_sim_time", value=self._simulated)])
        self.multiplexer = Multiplexer(graph.online.mux)
        self.mode: Mode | None = None
        """None until the supervisor has spoken, which it does once every node is up."""
        self._pressed = self._stopped = False
        self._controller = ""
        self._windows, self._survey = WindowTopics(self), Survey(self)
        self._send = self.sender(rig.output)
        self._send_settings = self.sender(graph.run_settings)
        self._send_controller = self.sender(graph.controller)

        self.listen(graph.mode, self._on_mode)
        for index, each in enumerate(self.multiplexer.names):
            self.listen(rig.inputs[each], partial(self._on_input, index))
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        for each, topic in rig.locks.items():
            for qos in EVERY_QOS:
                callback = partial(self._on_lock, each)
                self.create_subscription(Bool, topic.name, callback, qos, event_callbacks=quiet)
        stop, locks = graph.emergency_stop.name, (each.name for each in rig.locks.values())
        if rig.resolved(stop) not in map(rig.resolved, locks):
            # Its publishers are never counted, so a press holds as a lock does once they are gone.
            EmergencyStop(self, stop, self._on_emergency)

    def now(self) -> float:
        """Return the time in seconds."""
        return 1e-9 * self.get_clock().now().nanoseconds if self._simulated else time.monotonic()

    def start(self) -> None:
        """Publish the settings, so that any bag of the run explains itself."""
        self._send_settings(String(data=self.graph.folder.settings.read_text(encoding="utf-8")))

    def tend(self) -> None:
        """Do what the passing of time calls for."""
        self._settle(self.now())
        self.finished = self._windows.over()

    def stop(self) -> None:
        """Make zero the last command."""
        self._stopped = True
        self._settle(self.now(), zero=True)

    def status(self) -> dict[str, Any]:
        """Say who controls, in what order, how learning goes, and what looks wrong."""
        now, windows = self.now(), self._windows.windows
        halts = {"emergency stop": self._pressed, "paused": self.mode and self.mode.paused}
        return {
            "activity": next((word for word in halts if halts[word]), self._windows.activity()),
            "problems": self._survey.problems(now, windows),
            "controller": self._controller,
            "order": self.multiplexer.mux.order(),
            "best": list(windows.held or windows.best),
            "locks": list(self.multiplexer.holding(now)),
            "window": windows.hindrance or "running",
            "windows": windows.done,
            "ignored": windows.dropped,
        }

    def _on_input(self, index: int, message: Any) -> None:
        now = self.now()
        if self.multiplexer.take(index, now):
            self._send(message)
        self._settle(now)

    def _on_lock(self, name: str, message: Bool) -> None:
        now = self.now()
        self.multiplexer.take_lock(name, message.data, now)
        self._settle(now)

    def _on_emergency(self, pressed: bool) -> None:
        self._pressed = pressed
        self._settle(self.now())

    def _on_mode(self, message: String) -> None:
        self.mode = mode = Mode(**unpack_record(message))
        self._windows.windows.held = mode.part["structure"] if mode.frozen else None
        self._settle(self.now())

    def _settle(self, now: float, *, zero: bool = False) -> None:
        multiplexer = self.multiplexer
        multiplexer.halted = self._stopped or self._pressed or bool(self.mode and self.mode.paused)
        if multiplexer.must_stop(now) or zero:
            self._send(self._zero())
        if self.mode is not None:
            self._windows.tend(now)
        if (name := self.online.controller_name(multiplexer.controller(now))) != self._controller:
            self._controller = name
            self._send_controller(String(data=name))

    def _zero(self) -> Any:
        message = self.graph.rig.output.kind()
        if isinstance(message, TwistStamped):
            message.header.stamp = self.get_clock().now().to_msg()
        return message
