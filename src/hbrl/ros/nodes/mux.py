"""The mux: forwards the top input's messages as they come, and zero when nobody may command."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.executors import Executor
from std_msgs.msg import Bool, String

from hbrl.ros.bus import Bus
from hbrl.ros.emergency_stop import EVERY_QOS
from hbrl.ros.mode import Mode
from hbrl.ros.node import Node
from hbrl.ros.nodes.mux_stop import MuxStop
from hbrl.ros.nodes.mux_survey import Survey
from hbrl.ros.nodes.mux_windows import WindowTopics
from hbrl.ros.topic import stamp, unpack_record
from hbrl.tasks.mux.backlog import Backlog
from hbrl.tasks.mux.multiplexer import Multiplexer

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph
    from hbrl.ros.mux_graph import MuxGraph

Command: TypeAlias = Twist | TwistStamped


class Mux(Node):
    """Stands between the user's nodes and the controller.

    After it was held up, it forwards nothing until the messages that have piled up are read, the
    locks' among them. Then it forwards the newest of the input in control, unless that may have
    outlived its timeout.
    """

    graph: "MuxGraph"

    def __init__(self, name: str, given: "Graph", bus: Bus) -> None:
        super().__init__(name, given, bus)
        graph = cast("MuxGraph", given)
        rig = graph.rig
        rig.check(self.resolve_topic_name)
        self.multiplexer = Multiplexer(graph.online.mux)
        self.mode: Mode | None = None
        """None until the supervisor has spoken, which it does once every node is up."""
        self._stopped = False
        self._controller = ""
        self._backlog = Backlog(self.clock.wall.now(), self.clock.now())
        self._waiting: dict[int, Command] = {}
        """Each input's newest message in the backlog."""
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
                on_lock = partial(self._on_lock, each)
                self.create_subscription(Bool, topic.name, on_lock, qos, event_callbacks=quiet)
        self._emergency = graph.emergency_stop and MuxStop(
            self, graph.emergency_stop.name, lambda: self._settle(self.clock.now())
        )

    def start(self) -> None:
        """Publish the settings, so that any bag of the run explains itself."""
        self._send_settings(String(data=self.graph.folder.settings.read_text(encoding="utf-8")))

    def tend(self) -> None:
        """Do what the passing of time calls for."""
        if self._emergency:
            self._emergency.tend()
        now = self.clock.now()
        self._settle(now)
        # The executor keeps the order of events, so this runs after every message that is waiting.
        cast(Executor, self.executor).create_task(self._on_read, self.clock.wall.now(), now)
        self.finished = self._windows.over()

    def stop(self) -> None:
        """Make zero the last command."""
        self._stopped = True
        self._settle(self.clock.now(), zero=True)

    def status(self) -> dict[str, Any]:
        """Say who controls, in what order, how learning goes, and what looks wrong."""
        now, windows = self.clock.now(), self._windows.windows
        return {
            "activity": self._halt() or self._windows.activity(),
            "problems": self._survey.problems(now, windows),
            "controller": self._controller,
            "order": self.multiplexer.mux.order(),
            "best": list(windows.held or windows.best),
            "locks": list(self.multiplexer.holding(now)),
            "window": windows.hindrance or "running",
            "windows": windows.done,
            "ignored": windows.dropped,
            **self._windows.verdict(),
        }

    def _on_input(self, index: int, message: Command) -> None:
        now = self.clock.now()
        if not _is_finite(message):
            name = self.multiplexer.names[index]
            self._survey.report(f"{name} sends NaN or infinity, which is dropped")
        elif self._backlog.since(self.clock.wall.now()) is not None:
            self.multiplexer.inputs[index].beat(now)  # it may be fresh, so it hides those below
            self._waiting[index] = message
        elif self.multiplexer.take(index, now):
            self._send(message)
        self._settle(now)

    def _on_lock(self, name: str, message: Bool) -> None:
        now, since = self.clock.now(), self._backlog.since(self.clock.wall.now())
        self.multiplexer.take_lock(name, message.data, now if since is None else since)
        self._settle(now)

    def _on_read(self, wall: float, then: float) -> None:
        """Note that all messages up to a moment are read, and forward what is left of a backlog."""
        since = self._backlog.read_up_to(wall, then)
        if since is None:
            return
        now, waiting, self._waiting = self.clock.now(), self._waiting, {}
        self._settle(now)
        if (index := self.multiplexer.controller(now)) in waiting:
            if self.multiplexer.forwards(index, since, now):
                self._send(waiting[index])
            else:
                self._survey.report("the mux was held up, and has dropped old commands")

    def _on_mode(self, message: String) -> None:
        self.mode = mode = Mode(**unpack_record(message))
        self._windows.windows.held = mode.part["structure"] if mode.frozen else None
        self._settle(self.clock.now())

    def _halt(self) -> str:
        """Say why no input may command, if there is a reason."""
        if self._emergency and (reason := self._emergency.reason()):
            return reason
        return "paused" if self.mode and self.mode.paused else ""

    def _settle(self, now: float, *, zero: bool = False) -> None:
        multiplexer = self.multiplexer
        multiplexer.halted = self._stopped or bool(self._halt())
        if multiplexer.must_stop(now) or zero:
            self._send(self._zero())
        if self.mode is not None:
            self._windows.tend(now)
        if (name := self.online.controller_name(multiplexer.controller(now))) != self._controller:
            self._controller = name
            self._send_controller(String(data=name))

    def _zero(self) -> Command:
        message = self.graph.rig.output.kind()
        if isinstance(message, TwistStamped):
            message.header.stamp = stamp(self.clock.stamp())
        return message


def _is_finite(message: Command) -> bool:
    twist = message.twist if isinstance(message, TwistStamped) else message
    return all(math.isfinite(x) for v in (twist.linear, twist.angular) for x in (v.x, v.y, v.z))
