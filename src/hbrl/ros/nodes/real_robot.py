"""A real robot's node: it feeds the robot's `Guard`, and sends only what that allows."""

import math
import statistics
from collections import OrderedDict, namedtuple
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any
from uuid import uuid4

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image
from std_msgs.msg import Float64MultiArray, String

from hbrl.core.arrays import Floats
from hbrl.core.errors import HbrlError
from hbrl.core.guard import MOVING, Guard, State
from hbrl.ros.graph import RobotGraph
from hbrl.ros.node import HEARTBEAT, SILENCE
from hbrl.ros.nodes.robot import RobotNode
from hbrl.ros.safety.emergency_stop import EmergencyStop
from hbrl.ros.safety.wiring import Wiring
from hbrl.ros.transport.bus import TURN, Bus
from hbrl.ros.transport.context import warn_of_small_buffers
from hbrl.ros.transport.topic import nanoseconds_of, unpack_record
from hbrl.tasks.blame import explain

LATENCY_EVERY = 0.5
HORIZON = 2 * TURN
"""Seconds in which a setpoint is to reach its goal. After a hold-up it makes up no more."""
NO_STOP = "has no publisher (if there is no stop, say emergency_stop: null)"


class RealRobot(RobotNode):
    """Commands the controller all the time, and to stand still unless the guard allows more.

    The robot's own functions have no say in the safety rules, other than to trip it.
    """

    heartbeat = HEARTBEAT

    def __init__(self, name: str, graph: RobotGraph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        run, hardware, dt = graph.topics, graph.hardware, self.online.dt
        peers = [each for each in graph.robots if each != name]
        timeouts = dict.fromkeys(self.sensors, hardware.sensor_timeout)
        timeouts |= dict.fromkeys(["arbiter", *peers], hardware.timeout)
        # With no supervisor, nobody could disable the robot.
        timeouts["supervisor"] = max(hardware.timeout, SILENCE)
        self._axes = self.own.command.axes(dt)
        self._guard = Guard(self._axes, timeouts, peers, hardware.timeout)
        self._stamps: dict[str, int] = {}
        """The stamp of each sensor's last message, in nanoseconds."""
        self._odometry = next((x.name for x in graph.readings if x.kind is Odometry), None)
        self._odometry_at = 0.0
        self._reports: OrderedDict[int, float] = OrderedDict()
        """When it published each of its recent readings, by the stamp that an answer will have."""
        self._oldest_answer = hardware.sensor_timeout + hardware.timeout + 2 * dt
        self._named: Any = namedtuple("Observation", self.online.observation_fields)  # type: ignore[misc]
        self._command: Sequence[float] = ()
        self._speeds, self._located_until = [0.0] * len(self._axes), -math.inf
        self._let_go = False
        self._token, self._refusal = uuid4().hex, ""
        self._told, self._sent_at, self._stopped = State.DISABLED, 0.0, False
        self._latencies: list[float] = []
        self._latency, self._latencies_at = 0.0, 0.0

        controller = None if graph.launch.shadow else self.own.controller
        self._send_command = self.sender(controller) if controller else lambda _message: None
        self._send_latencies = self.sender(self.own.latency)
        self._wiring = Wiring(self, graph.readings, self.own.cmd_vel, controller)
        self._emergency: EmergencyStop | None = None
        if stop := run.emergency_stop:
            self._emergency = EmergencyStop(self, stop.name, self._on_emergency)
            self._emergency_name = f"the emergency stop on {self.resolve_topic_name(stop.name)}"
        self._look_around()
        self._warm_up()
        for topic in graph.occasional:
            self.listen(topic, partial(self.readings.__setitem__, topic.name))
        self.listen(self.own.cmd_vel, self._on_cmd_vel)
        self.listen(self.own.jog, self._on_jog)
        self.listen(run.orders, self._on_order)
        self.listen(run.status["supervisor"], self._on_supervisor)
        for peer in peers:
            self.listen(run.status[peer], partial(self._on_peer, peer))

    def accepts(self, sensor: str, message: Any, fault: str = "") -> bool:
        """Pass over a message that repeats the last one's stamp. No stamp is read as a time."""
        mark = nanoseconds_of(message.header.stamp) if hasattr(message, "header") else 0
        if mark and mark == self._stamps.get(sensor):
            return False
        self._stamps[sensor], now = mark, self.clock.now()
        if sensor == self._odometry:
            self._odometry_at = now
        self._guard.hear(sensor, now)
        self._guard.flag(sensor, fault)
        return not fault

    def sense(self) -> list[str]:
        """Publish the observation, led by its time. Other sensors keep rates of their own."""
        sensed, now, guard = 1e-9 * self.clock.stamp(), self.clock.now(), self._guard
        self.readings.time = now
        try:
            observation, hazard = self._observe()
        except Exception as error:  # noqa: BLE001 - no fault in a user's code may end this node
            plain = str(error) if isinstance(error, HbrlError | ValueError) else explain(error)
            guard.flag("sense", (plain or repr(error)).removeprefix("sense: "))
        else:
            guard.flag("sense", "")
            self._send_sensors(self.own.sensor_rows.pack(observation, [sensed]))
            self._reports[round(1e9 * sensed)] = now
            while now - next(iter(self._reports.values())) > self._oldest_answer:
                self._reports.popitem(last=False)
            guard.set_hazard(*hazard)
        if positions := self.readings.positions[self.own_joints]:
            self._locate(positions, now)
        return self.sensors[: len(self.robot.joints) or 1]

    def tend(self) -> None:
        """Look for what no message announces, and keep the controller told."""
        self._look_around()
        now = self.clock.now()
        if now - self._sent_at >= 0.9 * TURN or self._guard.state is not self._told:
            self._drive()
        if self._latencies and now - self._latencies_at > LATENCY_EVERY:
            self._send_latencies(Float64MultiArray(data=self._latencies))
            self._latency = statistics.median(self._latencies)
            self._latencies, self._latencies_at = [], now

    def status(self) -> dict[str, Any]:
        """Tell the team and the supervisor the guard's state."""
        return {
            "state": self._guard.state,
            "cause": self._guard.cause,
            "problems": self._guard.problems(self.clock.now()),
            "latency_ms": round(1e3 * self._latency, 3),
            "constants": self.graph.digest,
            "token": self._token,
            "refusal": self._refusal,
        }

    def stop(self) -> None:
        """Take no more orders, and stand still from now on."""
        self._stopped = True
        self._guard.trip("its node is shutting down")
        self._drive()

    def _observe(self) -> tuple[Floats, tuple[str, Sequence[int]]]:
        observation = self.observation()
        if not math.isfinite(sum(numbers := observation.tolist())):
            fields = zip(self.online.observation_fields, numbers, strict=True)
            raise ValueError(", ".join(f"{x} is {y}" for x, y in fields if not math.isfinite(y)))
        return observation, self._hazard_in(numbers)

    def _hazard_in(self, observation: list[float]) -> tuple[str, Sequence[int]]:
        """Return the words of the robot's `hazard`, or none, and the signs of the way out."""
        hazard, c = self.robot.hazard, self.graph.online.constants
        match hazard and hazard(self._named(*observation), self.readings, c):
            case None | False:
                return "", [0] * len(self._axes)
            case (str(words), signs) if words and np.shape(signs) == (len(self._axes),):
                return words, [int(each) for each in np.sign(signs)]
            case found:
                raise ValueError(
                    f"hazard should return None, or words and a sign for each of"
                    f" ({', '.join(self.online.command_fields)}), not {found!r:.80}"
                )

    def _locate(self, positions: Sequence[float], now: float) -> None:
        """Tell the guard where the joints are, and let no setpoint pull at one that is elsewhere.

        A joint that strays at rest, as one without power does, gets no setpoints until it is to
        move again. To follow it with them would let an arm that sags sink to the floor.
        """
        moving, astray = self._guard.state in MOVING, self.control.is_left_behind(positions)
        self._guard.locate(positions, now, astray=astray)
        lost = now > self._located_until or any(axis.lagging for axis in self._axes)
        if lost or (moving and (astray or self._let_go)):
            self._rest_at(positions)
        elif astray:
            self._rest_at(())
        self._located_until = now + self.graph.hardware.sensor_timeout

    def _rest_at(self, positions: Sequence[float]) -> None:
        self.control.rest_at(positions)
        self._speeds, self._let_go = [0.0] * len(self._axes), not positions

    def _warm_up(self) -> None:
        """Have `sense` compile now, if it does, and not while readings pile up."""
        for topic in self.graph.readings:
            self.readings[topic.image or topic.name] = Image() if topic.image else topic.kind()
            if topic.image:
                import_module("hbrl.ros.images")
            if topic.kind is Image:
                warn_of_small_buffers(self.resolve_topic_name(topic.name))
        with suppress(Exception):  # Blank messages need not make sense.
            self._observe()
        self.readings.memory = {}

    def _look_around(self) -> None:
        """Tell the guard what is wrong with the clock, the wiring and the emergency stop."""
        guard, stop = self._guard, self._emergency
        guard.flag("/clock", "stands still" if self.clock.stalled() else "")
        for name, fault in self._wiring.faults(self.clock.now()):
            guard.flag(name, fault)
        if stop is None:
            return
        if stop.lost_publisher() and guard.state in MOVING:
            guard.trip("a publisher of the emergency stop has gone")
        silence = "has gone silent" if stop.is_silent() else ""
        guard.flag(self._emergency_name, silence if stop.publishers else NO_STOP)

    def _drive(self) -> None:
        """Send the controller what the guard allows. Each speed holds until the next is sent."""
        now, guard, still = self.clock.now(), self._guard, [0.0] * len(self._axes)
        if now > self._located_until:  # A driver that comes back may have its joints anywhere.
            self._rest_at(())
        self.control.advance(self._speeds, min(now - self._sent_at, HORIZON))
        guard.want(self.control.speeds_for(self._command, HORIZON) or still)
        self._speeds, self._sent_at = guard.command(now), now
        if command := self.control.advance(self._speeds, 0.0):
            self._send_command(self.own.for_controller(command, self._controller_time(now)))
        if guard.state is not self._told:
            self._told = guard.state
            self.announce()

    def _controller_time(self, now: float) -> int:
        """Go by the odometry's clock, by which a base times its commands out, if there is one."""
        if self._odometry is None:
            return self.clock.stamp()
        stamped = self._stamps.get(self._odometry, 0)
        return stamped and stamped + round(1e9 * (now - self._odometry_at))

    def _on_cmd_vel(self, message: Any) -> None:
        """Obey a command to move only if it answers one of this node's own recent readings.

        The arbiter hands back the reading's stamp. So neither a command that was long on its way
        nor one from a played bag can move the robot, and the computers' clocks need not agree.
        """
        guard, now = self._guard, self.clock.now()
        command, sensed = self.own.command_in(message), self.own.time_in(message)
        age = now - self._reports.get(sensed, -math.inf)
        moves = bool(command) if self.own.command.holds_still else any(command)
        stale = moves and age > self._oldest_answer
        sound = len(command) in (0, len(self._axes)) and all(map(math.isfinite, command))
        guard.hear("arbiter", now)
        guard.flag("the arbiter's command", "answers no recent reading" if stale else "")
        guard.flag("the arbiter's numbers", "" if sound else f"{command} is not a finite command")
        self._command = command if sound and not stale else ()
        self._drive()
        self.readings.command = self._command or [0.0] * len(self._axes)
        if age < math.inf and sensed != self._stamps.get("arbiter"):
            self._stamps["arbiter"] = sensed
            self._latencies.append(1e-9 * (self.clock.stamp() - sensed))

    def _on_jog(self, message: Any) -> None:
        self._guard.jog(self.own.command_in(message), self.clock.now())

    def _on_peer(self, peer: str, message: String) -> None:
        self._guard.hear_peer(peer, State(unpack_record(message)["state"]), self.clock.now())

    def _on_supervisor(self, _message: String) -> None:
        self._guard.hear("supervisor", self.clock.now())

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
                refusal = guard.start(State.ENABLED, self.clock.now())
            case "jog" if addressed:
                refusal = guard.start(State.JOGGING, self.clock.now())
        if addressed:
            self._token, self._refusal = uuid4().hex, refusal
        self._drive()
        self.announce()
