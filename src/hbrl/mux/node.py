"""The mux: forwards the top input's messages as they come, and zero when nobody may command."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias, cast

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.executors import Executor
from std_msgs.msg import Bool, String

from hbrl.core.hardware import Hardware
from hbrl.mux.graph import MuxGraph
from hbrl.mux.multiplexer import Backlog, Multiplexer
from hbrl.mux.window_topics import WindowTopics
from hbrl.mux.windows import SILENT, Windows
from hbrl.ros.node import Node
from hbrl.ros.nodes.streams import Mode
from hbrl.ros.safety.emergency_stop import EVERY_QOS, EmergencyStop
from hbrl.ros.safety.wiring import mismatch
from hbrl.ros.transport.bus import Bus
from hbrl.ros.transport.topic import stamp, unpack_record

Command: TypeAlias = Twist | TwistStamped


class Mux(Node):
    """Stands between the user's nodes and the controller.

    After it was held up, it forwards nothing until the messages that have piled up are read, the
    locks' among them. Then it forwards the newest of the input in control, unless that may have
    outlived its timeout.
    """

    graph: MuxGraph

    def __init__(self, name: str, graph: MuxGraph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        graph.check(self.resolve_topic_name)
        self.multiplexer = Multiplexer(graph.online.mux)
        self.mode: Mode | None = None
        """None until the supervisor has spoken, which it does once every node is up."""
        self._stopped = False
        self._controller = ""
        self._backlog = Backlog(self.clock.wall.now(), self.clock.now())
        self._waiting: dict[int, Command] = {}
        """Each input's newest message in the backlog."""
        self._windows, self._survey = WindowTopics(self, graph, self.multiplexer), Survey(self)
        self._send = self.sender(graph.output)
        self._send_settings = self.sender(graph.topics.settings)
        self._send_controller = self.sender(graph.controller)

        self.listen(graph.topics.mode, self._on_mode)
        for index, each in enumerate(self.multiplexer.names):
            self.listen(graph.inputs[each], partial(self._on_input, index))
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        for each, topic in graph.locks.items():
            for qos in EVERY_QOS:
                on_lock = partial(self._on_lock, each)
                self.create_subscription(Bool, topic.name, on_lock, qos, event_callbacks=quiet)
        self._emergency = graph.topics.emergency_stop and MuxStop(
            self, graph.topics.emergency_stop.name, lambda: self._settle(self.clock.now())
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
        message = self.graph.output.kind()
        if isinstance(message, TwistStamped):
            message.header.stamp = stamp(self.clock.stamp())
        return message


def _is_finite(message: Command) -> bool:
    twist = message.twist if isinstance(message, TwistStamped) else message
    return all(math.isfinite(x) for v in (twist.linear, twist.angular) for x in (v.x, v.y, v.z))


class MuxStop:
    """A mux has no `enable`, so each cause holds until the stop's topic itself takes it back.

    The default topic may lack a publisher, since twist_mux has no such stop. A lock of the user's
    on the topic takes the press over, and with a timeout also the silence.

    Args:
        node: The mux.
        topic: The stop's topic.
        on_change: Is called when the stop is pressed or released.
    """

    def __init__(self, node: Mux, topic: str, on_change: Callable[[], None]) -> None:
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


SURVEY_EVERY = 1.0
"""Seconds between looks at the ROS graph."""
REMEMBERED = 5.0
"""Seconds for which an incident counts as a problem, which is long enough to be printed."""


class Survey:
    """Gives the problems in the mux's status."""

    def __init__(self, node: Mux) -> None:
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
            found.append(f"{SILENT} on {node.resolve_topic_name(node.graph.earned.name)}")
        if node.clock.stalled():
            found.append("use_sim_time is true, and no new time comes on /clock")
        return found

    def _wiring(self) -> Iterator[str]:
        # rclpy remaps the name in a query for endpoints, and not in a count of them.
        node, graph, unheard = self._node, self._node.graph, []
        for topic in (*graph.inputs.values(), *graph.locks.values(), graph.earned):
            name = node.resolve_topic_name(topic.name)
            publishers = node.get_publishers_info_by_topic(topic.name)
            if fault := mismatch(topic, publishers):
                yield f"the publisher of {name} {fault}"
            if not publishers and topic is not graph.earned:
                unheard.append(name)
        if unheard:
            yield f"nothing publishes {', '.join(unheard)}"
        if node.graph.launch.shadow:
            return
        output, recorder = (
            node.resolve_topic_name(graph.output.name),
            node.graph.node_name("recorder"),
        )
        listeners = node.get_subscriptions_info_by_topic(graph.output.name)
        listeners = [each for each in listeners if each.node_name != recorder]
        if fault := mismatch(graph.output, listeners) if listeners else "is missing":
            yield f"the controller on {output} {fault}"
        if node.count_publishers(output) > 1:
            yield f"{output} has a second publisher"
