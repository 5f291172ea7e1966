"""A stand-in for real robots: a simulation that runs freely, behind a poor link, with faults."""

import math
import os
import random
import sys
import time
from array import array
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import rclpy.node
from rclpy.context import Context
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.experimental.events_executor import EventsExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Bool, String

from hbrl.core.errors import InputError
from hbrl.core.robot import World
from hbrl.ros.graph import RobotGraph, graph_for
from hbrl.ros.images import compressed
from hbrl.ros.launch.settings import settings_from
from hbrl.ros.robot_topics import Drivers
from hbrl.ros.transport.bus import Callback
from hbrl.ros.transport.context import own_context, udp_only
from hbrl.ros.transport.isolation import connected, isolated
from hbrl.ros.transport.topic import Topic, nanoseconds_of, stamp

FAULTS = Topic("stand_in/faults", String)
"""Words in pairs, such as `silent load/imu`. Each message replaces the faults before it."""
BEAT = 0.02
"""Seconds between two messages of the emergency stop, and of `/clock`."""
MOST_BEHIND = 0.1
"""Seconds of physics that it makes up for after a hold-up, in which it has taken no commands."""
COMMAND_TIMEOUT = 0.5
"""Seconds after which a base halts, as `diff_drive_controller` does. Joints have no timeout."""


class Flaws(NamedTuple):
    """How a stand-in falls short of a perfect robot.

    Attributes:
        delay: The seconds that each message takes.
        loss: The share of messages that never arrive.
        rate: Readings a second. None takes the robot's own.
        split: Whether each joint has a message of its own.
        light: What the pixels of an image are multiplied by.
        pixel_noise: The standard deviation of each of their channels, on a scale of 255.
        lag: The time constant with which its speeds follow their commands.
        gains: The share that it gives of each field of a command, or one share for all.
    """

    delay: float = 0.0
    loss: float = 0.0
    rate: float | None = None
    split: bool = False
    light: float = 1.0
    pixel_noise: float = 0.0
    lag: float = 0.0
    gains: Sequence[float] = ()


class StandIn(rclpy.node.Node):
    """A world behind real drivers' and controllers' topics. It waits for nobody.

    It also plays the emergency stop, `/clock` if the settings have `use_sim_time`, and the faults
    `silent TOPIC`, `stale TOPIC`, `nan TOPIC`, `press TOPIC`, `stall JOINT`, `run JOINT` and
    `skew SECONDS`.

    Args:
        graph: The run that it is for.
        world: The simulation, at a start.
        flaws: How it falls short of a perfect robot.
        context: The rclpy context that it is made in.
    """

    def __init__(self, graph: RobotGraph, world: World, flaws: Flaws, context: Context) -> None:
        super().__init__("stand_in", namespace=graph.namespace, context=context)
        self._world, self._flaws, self._robots = world, flaws, graph.robot_topics
        self._random = random.Random(graph.settings.seed)
        self._noise = np.random.default_rng(graph.settings.seed)
        self._on_the_way: deque[tuple[float, Callback, Any]] = deque()
        self._faults: list[tuple[str, str]] = []
        self._skew = 0.0
        self._drivers = Drivers(robot := graph.online.robot, world, graph.readings)
        list(self._drivers.messages(stamp(0)))
        self._applied = [
            self._drivers.readings.positions[robot.own_joints(index)]
            if each.holds_still
            else [0.0] * len(each.limits)
            for index, each in enumerate(robot.commands)
        ]
        self._commands = [(command, 0) for command in self._applied]
        """What each controller was last told, and when."""
        # Cameras, lidars and IMUs are published best effort, as their drivers do.
        self._senders = {
            x.name: self._sender(x, x.kind is JointState or "sensor_msgs" not in x.type_name)
            for x in graph.readings
        }
        for x in (topic for topic in graph.readings if topic.image):
            self._senders[x.image] = partial(_compressing, self._senders[x.name])
        for index, each in enumerate(self._robots):
            carry = partial(self._carry, partial(self._on_command, index))
            self.create_subscription(each.controller.kind, each.controller.name, carry, 1)
        self.create_subscription(FAULTS.kind, FAULTS.name, self._on_faults, 10)
        if stop := graph.topics.emergency_stop:
            send_stop, press = self._sender(stop), ("press", stop.name)
            self.create_timer(BEAT, lambda: send_stop(Bool(data=press in self._faults)))
        if graph.hardware.use_sim_time:
            send_clock = self._sender(Topic("/clock", Clock))
            self.create_timer(BEAT, lambda: send_clock(Clock(clock=stamp(self._now()))))

    def run(self, stop: Callable[[], bool]) -> None:
        """Keep to the wall clock until `stop` says so."""
        executor, due = EventsExecutor(context=self.context), time.monotonic()
        executor.add_node(self)
        while not stop():
            now, carried = time.monotonic(), self._on_the_way
            while carried and carried[0][0] <= now:
                _, receive, message = carried.popleft()
                receive(message)
            if now >= due:
                due = max(due, now - MOST_BEHIND)
                while due <= now:
                    self._step()
                    due += self._world.dt
                self._publish()
                # A step that is always late must not leave the commands to pile up.
                for _ in (*self.subscriptions, *self.timers):
                    executor.spin_once(timeout_sec=1e-6)
            wake = min(due, carried[0][0]) if carried else due
            executor.spin_once(timeout_sec=max(wake - time.monotonic(), 1e-6))
        executor.shutdown()

    def _step(self) -> None:
        """Have each controller hold its last command, unless it is a base's and too old."""
        for index, each in enumerate(self._robots):
            (command, told), joints = self._commands[index], each.command.joints
            timely = joints or self._now() - told < 1e9 * COMMAND_TIMEOUT
            applied = [value if timely else 0.0 for value in command]
            for place, joint in enumerate(joints):
                if (runs := ("run", joint.name) in self._faults) or (
                    ("stall", joint.name) in self._faults
                ):
                    speed, before = runs * joint.max_speed, self._applied[index][place]
                    moved = before + speed * self._world.dt
                    applied[place] = moved if each.command.holds_still else speed
            self._applied[index] = self._followed(applied, self._applied[index])
        self._world.step(self._applied)

    def _followed(self, wanted: Sequence[float], before: Sequence[float]) -> list[float]:
        lag, gains = self._flaws.lag, cycle(self._flaws.gains or [1.0])
        kept = math.exp(-self._world.dt / lag) if lag else 0.0
        axes = zip(wanted, before, gains, strict=False)
        return [gain * goal + kept * (was - gain * goal) for goal, was, gain in axes]

    def _publish(self) -> None:
        for name, message in self._drivers.messages(stamp(self._now())):
            if ("nan", name) in self._faults:
                spoil(message)
            if isinstance(message, Image) and message.encoding.endswith("8"):
                lit = self._flaws.light * np.frombuffer(message.data, np.uint8)
                pixels = np.clip(self._noise.normal(lit, self._flaws.pixel_noise), 0, 255)
                message.data = array("B", pixels.round().astype(np.uint8).tobytes())
            for part in self._shuffled(message) if isinstance(message, JointState) else [message]:
                self._senders[name](part)

    def _shuffled(self, joints: JointState) -> Iterator[JointState]:
        """Yield the joints in a new order each time, together or one by one."""
        order = self._random.sample(range(len(joints.name)), len(joints.name))
        for group in ([each] for each in order) if self._flaws.split else [order]:
            fields = ((x, getattr(joints, x)) for x in ("name", "position", "velocity", "effort"))
            parts = {field: [values[i] for i in group] for field, values in fields if values}
            yield JointState(header=joints.header, **parts)

    def _now(self) -> int:
        """Return the nanoseconds by the drivers' clock."""
        return max(0, time.time_ns() + round(1e9 * self._skew))

    def _carry(self, receive: Callback, message: Any) -> None:
        """Put a message on the link, which keeps their order."""
        if self._random.random() >= self._flaws.loss:
            self._on_the_way.append((time.monotonic() + self._flaws.delay, receive, message))

    def _sender(self, topic: Topic, reliable: bool = True) -> Callback:
        reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=10, reliability=reliability)
        # The robots listen to their stop with every QoS, and rclpy would warn of each misfit.
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        publisher = self.create_publisher(topic.kind, topic.name, qos, event_callbacks=quiet)
        publish, last = publisher.publish, None

        def send(message: Any) -> None:
            nonlocal last
            if last is None or ("stale", topic.name) not in self._faults:
                last = message
            if ("silent", topic.name) not in self._faults:
                self._carry(publish, last)

        return send

    def _on_command(self, robot: int, message: Any) -> None:
        """Pass over a command that is not whole and finite, as ros2_control's controllers do."""
        stamped = nanoseconds_of(message.header.stamp) if hasattr(message, "header") else 0
        try:
            command = self._robots[robot].command.read(message)
        except ValueError:
            return
        if math.isfinite(sum(command)):
            self._commands[robot] = command, stamped or self._now()

    def _on_faults(self, message: String) -> None:
        words = message.data.split()
        self._faults = list(zip(words[::2], words[1::2], strict=False))
        skew = dict(self._faults).get("skew", "0")
        self._skew = float(skew) if skew.removeprefix("-").isdecimal() and len(skew) < 9 else 0.0


def _compressing(send: Callback, image: Image) -> None:
    try:
        send(compressed(image))
    except ValueError as error:
        raise InputError(f"compressed_images: {error}") from None


def spoil(message: Any) -> None:
    """Make every real number in a message NaN."""
    for name in message.get_fields_and_field_types():
        if hasattr(value := getattr(message, name), "get_fields_and_field_types"):
            spoil(value)
        elif isinstance(value, float):
            setattr(message, name, math.nan)
        elif isinstance(value, array) and value.typecode in "fd":
            value[:] = array(value.typecode, [math.nan] * len(value))


def run(name: str, arguments: Sequence[str], flaws: Flaws, stop: Callable[[], bool]) -> None:
    """Run the stand-in for `hbrl up NAME backend:=hardware ARGUMENTS` until `stop` says so.

    Unless it is told otherwise, it takes a ROS domain that is out of reach of real robots.
    """
    settings, _ = settings_from(name, [*arguments, "backend:=hardware"], stand_in=True)
    if not isinstance(graph := graph_for(settings), RobotGraph):
        raise InputError(f"{name} has no stand-in, since it knows nothing of the robot")
    if len(flaws.gains) not in (0, 1, len(fields := graph.online.command_fields)):
        raise InputError(f"--gain: give one, or one for each of {', '.join(fields)}")
    environment = isolated(os.environ, graph.launch.domain, graph.launch.discovery or "localhost")
    os.environ.clear()
    os.environ.update(connected(environment, None, None))
    dt = 1 / flaws.rate if flaws.rate else None
    with udp_only(), own_context() as context, closing(graph.online.stand_in(dt)) as world:
        node = StandIn(graph, world, flaws, context)
        names = ("ROS_DOMAIN_ID", "ROS_AUTOMATIC_DISCOVERY_RANGE")
        export = " ".join(f"{each}={environment[each]}" for each in names)
        print(f"The stand-in is up. In other terminals: export {export}", file=sys.stderr)
        node.run(stop)
