"""A real robot's gate: it feeds the robot's `Guard`, and sends only what that returns."""

import math
import statistics
from collections import OrderedDict
from functools import partial
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from std_msgs.msg import Float64MultiArray, String

from hbrl.core.arrays import Floats
from hbrl.core.guard import MOVING, Guard, State
from hbrl.ros.bus import TURN
from hbrl.ros.emergency_stop import EmergencyStop
from hbrl.ros.health import SILENCE
from hbrl.ros.paces.pace import Gate
from hbrl.ros.topic import unpack_record
from hbrl.ros.watchdog import HEARTBEAT
from hbrl.ros.wiring import Wiring

if TYPE_CHECKING:
    from hbrl.ros.nodes.robot import Robot

LATENCY_EVERY = 0.5
NO_STOP = "has no publisher (if there is no stop, say emergency_stop: null)"


class GuardedGate(Gate):
    """Commands the controller all the time, with zero unless the guard allows more."""

    def __init__(self, robot: "Robot") -> None:
        graph, index, hardware = robot.graph, robot.index, robot.graph.hardware
        peers = [name for name in graph.robots if name != robot.get_name()]
        timeouts = dict.fromkeys(robot.sensors(), hardware.sensor_timeout)
        timeouts |= dict.fromkeys(["arbiter", *peers], hardware.timeout)
        # With no supervisor, nobody could disable the robot.
        timeouts["supervisor"] = max(hardware.timeout, SILENCE)
        self._robot, self._rows, self._clock = robot, graph.sensor_rows, robot.clock
        self._guard = Guard(robot.axes(), timeouts, peers, hardware.timeout)
        self._stamps: dict[str, Any] = {}
        self._reports: OrderedDict[int, float] = OrderedDict()
        """When it published each of its recent readings, by the stamp that an answer will have."""
        self._oldest_answer = hardware.sensor_timeout + hardware.timeout + 2 * robot.online.dt
        self._token, self._refusal = uuid4().hex, ""
        self._told, self._sent_at, self._stopped = State.DISABLED, 0.0, False
        self._latencies: list[float] = []
        self._latency, self._latencies_at = 0.0, 0.0

        controller = None if graph.launch.shadow else graph.rig.controllers()[index]
        self._send_command = robot.sender(controller) if controller else lambda _message: None
        self._send_sensors = robot.sender(graph.sensors[index])
        self._send_latencies = robot.sender(graph.latency[index])
        self._wiring = Wiring(robot, graph.rig.readings(), graph.cmd_vel[index], controller)
        self._emergency: EmergencyStop | None = None
        if stop := graph.emergency_stop:
            self._emergency = EmergencyStop(robot, stop.name, self._on_emergency)
            self._emergency_name = f"the emergency stop on {robot.resolve_topic_name(stop.name)}"
        self._look_around()
        robot.heartbeat = HEARTBEAT
        robot.listen(graph.cmd_vel[index], self._on_cmd_vel)
        robot.listen(graph.jog[index], self._on_jog)
        robot.listen(graph.orders, self._on_order)
        robot.listen(graph.status["supervisor"], self._on_supervisor)
        for peer in peers:
            robot.listen(graph.status[peer], partial(self._on_peer, peer))

    def accepts(self, sensor: str, stamp: Any, fault: str = "") -> bool:
        """Pass over a message that repeats the last one's stamp. No stamp is read as a time."""
        mark = stamp.sec, stamp.nanosec
        if mark == self._stamps.get(sensor) and any(mark):
            return False
        self._stamps[sensor] = mark
        self._guard.hear(sensor, self._clock.now())
        self._guard.flag(sensor, fault)
        return not fault

    def report(self, observation: Floats) -> None:
        """Publish what the robot senses, led by the time that the reading came."""
        self._send_sensors(self._rows.pack(observation, [self._robot.sensed_at]))
        reports, now = self._reports, self._clock.now()
        reports[round(1e9 * self._robot.sensed_at)] = now
        while now - next(iter(reports.values())) > self._oldest_answer:
            reports.popitem(last=False)
        if positions := self._robot.positions():
            self._guard.locate(positions, now)
        self._guard.set_hazard(*self._robot.hazard())

    def tend(self) -> None:
        """Look for what no message announces, and keep the controller told."""
        self._look_around()
        now = self._clock.now()
        if now - self._sent_at >= 0.9 * TURN or self._guard.state is not self._told:
            self._drive()
        if self._latencies and now - self._latencies_at > LATENCY_EVERY:
            self._send_latencies(Float64MultiArray(data=self._latencies))
            self._latency = statistics.median(self._latencies)
            self._latencies, self._latencies_at = [], now

    def status(self) -> dict[str, Any]:
        """Tell the team and the supervisor the guard's state."""
        guard = self._guard
        return {
            "state": guard.state,
            "cause": guard.cause,
            "problems": guard.problems(self._clock.now()),
            "latency_ms": round(1e3 * self._latency, 3),
            "constants": self._robot.graph.digest,
            "token": self._token,
            "refusal": self._refusal,
        }

    def stop(self) -> None:
        """Take no more orders, and send zero from now on."""
        self._stopped = True
        self._guard.trip("its node is shutting down")
        self._drive()

    def _look_around(self) -> None:
        """Tell the guard what is wrong with the clock, the wiring and the emergency stop."""
        guard, stop = self._guard, self._emergency
        guard.flag("/clock", "stands still" if self._clock.stalled() else "")
        for name, fault in self._wiring.faults(self._clock.now()):
            guard.flag(name, fault)
        if stop is None:
            return
        if stop.lost_publisher() and guard.state in MOVING:
            guard.trip("a publisher of the emergency stop has gone")
        silence = "has gone silent" if stop.is_silent() else ""
        guard.flag(self._emergency_name, silence if stop.publishers else NO_STOP)

    def _drive(self) -> None:
        self._sent_at = now = self._clock.now()
        self._send_command(self._robot.to_controller(self._guard.command(now)))
        if self._guard.state is not self._told:
            self._told = self._guard.state
            self._robot.announce()

    def _on_cmd_vel(self, message: Any) -> None:
        """Obey a command to move only if it answers one of this node's own recent readings.

        The arbiter hands back the reading's stamp. So neither a command that was long on its way
        nor one from a played bag can move the robot, and the computers' clocks need not agree.
        """
        robot, now, stamp = self._robot, self._clock.now(), message.header.stamp
        command = robot.messages.unpack(message)
        age = now - self._reports.get(stamp.sec * 10**9 + stamp.nanosec, -math.inf)
        stale = any(command) and age > self._oldest_answer
        self._guard.hear("arbiter", now)
        self._guard.want([0.0] * len(command) if stale else command)
        self._guard.flag("the arbiter's command", "answers no recent reading" if stale else "")
        self._drive()
        sent, sensed = 1e-9 * self._clock.stamp(), robot.messages.time(message)
        if len(command) == len(robot.online.command_fields):
            robot.note_command(command)
        if age < math.inf and sensed != self._stamps.get("arbiter"):
            self._stamps["arbiter"] = sensed
            self._latencies.append(sent - sensed)

    def _on_jog(self, message: Any) -> None:
        self._guard.jog(self._robot.messages.unpack(message), self._clock.now())

    def _on_peer(self, peer: str, message: String) -> None:
        self._guard.hear_peer(peer, State(unpack_record(message)["state"]), self._clock.now())

    def _on_supervisor(self, _message: String) -> None:
        self._guard.hear("supervisor", self._clock.now())

    def _on_emergency(self, pressed: bool) -> None:
        self._guard.set_emergency(pressed)
        self._drive()

    def _on_order(self, message: String) -> None:
        """Obey a stop from anyone, and all else only with the token that it last announced.

        So neither a played bag nor an order that was held up can set a robot moving.
        """
        order, guard = unpack_record(message), self._guard
        addressed = self._token in order.get("tokens", ()) and not self._stopped
        refusal = ""
        match order["order"]:
            case "disable":
                guard.disable()
            case "trip" if guard.state is State.ENABLED:
                guard.trip(str(order["cause"]))
            case "reset" if addressed:
                refusal = guard.reset()
            case "enable" if addressed:
                refusal = guard.start(State.ENABLED, self._clock.now())
            case "jog" if addressed:
                refusal = guard.start(State.JOGGING, self._clock.now())
        if addressed:
            self._token, self._refusal = uuid4().hex, refusal
        self._drive()
        self._robot.announce()
