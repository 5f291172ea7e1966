"""What every stand-in does: run freely on the wall clock, behind a poor link, with faults."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import rclpy.node
from builtin_interfaces.msg import Time
from rclpy.context import Context
from rclpy.experimental.events_executor import EventsExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, String

from hbrl.ros.bus import Callback
from hbrl.ros.stand_in.link import Link
from hbrl.ros.topic import Topic, stamp
from hbrl.runs.settings import Launch, Settings

FAULTS = Topic("stand_in/faults", String)
"""Words in pairs, such as `silent load/imu`. Each message replaces the faults before it."""
BEAT = 0.02
"""Seconds between two messages of the emergency stop, and of `/clock`."""
MOST_BEHIND = 0.1
"""Seconds of physics that it makes up for after a hold-up, in which it has taken no commands."""


class Flaws(NamedTuple):
    """How a stand-in falls short of a perfect robot."""

    delay: float
    """Seconds, each way."""
    loss: float
    rate: float | None
    """Readings a second. None takes the robot's own."""
    split: bool
    """Whether each joint has a message of its own."""
    light: float = 1.0
    """What a camera's pixels are multiplied by."""
    pixel_noise: float = 0.0
    """The standard deviation of each channel, on a scale of 255."""


class StandIn(rclpy.node.Node, ABC):
    """A simulator behind real drivers' topics. It waits for nobody, and knows nothing of hbrl.

    This class plays the emergency stop, `/clock` if the settings have `use_sim_time`, and the
    faults `silent TOPIC`, `stale TOPIC`, `press TOPIC` and `skew SECONDS`.

    Args:
        settings: Those of the run that it is for.
        flaws: How it falls short of a perfect robot.
        context: The rclpy context that it is made in.
    """

    period: float
    """Seconds between two steps."""

    def __init__(self, settings: Settings, flaws: Flaws, context: Context) -> None:
        launch = settings.launch or Launch()
        super().__init__("stand_in", namespace="/" + launch.namespace.strip("/"), context=context)
        self._link = Link(flaws.delay, flaws.loss, settings.seed)
        self._faults: list[tuple[str, str]] = []
        self._skew = 0.0
        self.create_subscription(FAULTS.kind, FAULTS.name, self._on_faults, 10)
        hardware = settings.wiring()
        if stop := hardware.emergency_stop:
            send_stop = self.sender(Topic(stop, Bool))
            self.create_timer(BEAT, lambda: send_stop(Bool(data=self.has_fault("press", stop))))
        if hardware.use_sim_time:
            send_clock = self.sender(Topic("/clock", Clock))
            self.create_timer(BEAT, lambda: send_clock(Clock(clock=self.now())))

    @abstractmethod
    def step(self) -> None:
        """Let one period pass."""

    @abstractmethod
    def publish(self) -> None:
        """Publish what the sensors read."""

    @abstractmethod
    def close(self) -> None:
        """Free the simulator."""

    def has_fault(self, kind: str, name: str) -> bool:
        """Whether a fault, such as `nan`, is asked of this topic or joint."""
        return (kind, name) in self._faults

    def now(self) -> Time:
        """Return the time by the drivers' clock."""
        return stamp(max(0, time.time_ns() + round(1e9 * self._skew)))

    def sender(self, topic: Topic, *, reliable: bool = True) -> Callback:
        """Return the function that publishes a reading over the link."""
        reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=10, reliability=reliability)
        publish, last = self.create_publisher(topic.kind, topic.name, qos).publish, None

        def send(message: Any) -> None:
            nonlocal last
            if last is None or not self.has_fault("stale", topic.name):
                last = message
            if not self.has_fault("silent", topic.name):
                self._link.carry(publish, last, time.monotonic())

        return send

    def listen(self, topic: Topic, callback: Callback) -> None:
        """Take a controller's commands over the link."""

        def carry(message: Any) -> None:
            self._link.carry(callback, message, time.monotonic())

        self.create_subscription(topic.kind, topic.name, carry, 1)

    def run(self, stop: Callable[[], bool]) -> None:
        """Keep to the wall clock until `stop` says so."""
        executor, due = EventsExecutor(context=self.context), time.monotonic()
        executor.add_node(self)
        while not stop():
            self._link.deliver(now := time.monotonic())
            if now >= due:
                due = max(due, now - MOST_BEHIND)
                while due <= now:
                    self.step()
                    due += self.period
                self.publish()
                # A step that is always late must not leave the commands to pile up.
                for _ in (*self.subscriptions, *self.timers):
                    executor.spin_once(timeout_sec=1e-6)
            executor.spin_once(timeout_sec=max(min(due, self._link.due) - time.monotonic(), 1e-6))
        executor.shutdown()

    def _on_faults(self, message: String) -> None:
        words = message.data.split()
        self._faults = list(zip(words[::2], words[1::2], strict=False))
        skew = dict(self._faults).get("skew", "0")
        self._skew = float(skew) if skew.removeprefix("-").isdecimal() and len(skew) < 9 else 0.0
