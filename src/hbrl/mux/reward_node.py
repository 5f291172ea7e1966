"""The reward that comes with the mux: progress by odometry, less near obstacles and bumps."""

import math
from typing import Any, cast

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, Float64

from hbrl.mux.graph import MuxGraph
from hbrl.mux.multiplexer import Pulse
from hbrl.mux.progress import BodyRays, Pose, nearness, progress, readings
from hbrl.ros.node import Node
from hbrl.ros.safety.wiring import mismatch
from hbrl.ros.transport.bus import Bus
from hbrl.ros.transport.topic import Topic


class MuxReward(Node):
    """Answers each odometry message with what was earned since the one before.

    That is progress − near_cost·nearness·Δt − bump_cost·presses. While a sensor is missing it says
    nothing, so that learning freezes and is not misled.
    """

    heartbeat = 0.5

    def __init__(self, name: str, graph: MuxGraph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        self._wiring = wiring = graph.hardware
        self._send = self.sender(graph.earned)
        self._last: tuple[Pose, float] | None = None
        self._nearness, self._pressed, self._presses = 0.0, False, 0
        self._body = BodyRays(wiring.near)
        self._topics: list[Topic] = []
        self._pulses = {
            x: Pulse(wiring.sensor_timeout) for x in (wiring.odometry, wiring.scan) if x
        }
        self._faults: list[str] = []
        for topic, kind, callback in (
            (wiring.odometry, Odometry, self._on_odometry),
            (wiring.scan, LaserScan, self._on_scan),
            (wiring.bumper, Bool, self._on_bumper),
        ):
            if topic:
                self._topics.append(Topic(topic, kind, depth=20))
                self.listen(self._topics[-1], callback)

    def status(self) -> dict[str, Any]:
        """Name the sensors that are missing, silent or of another type, and rays left out."""
        self._faults = []
        for topic in self._topics:
            publishers = self.get_publishers_info_by_topic(topic.name)
            if fault := mismatch(topic, publishers) if publishers else "is missing":
                self._faults.append(
                    f"the publisher of {self.resolve_topic_name(topic.name)} {fault}"
                )
        silent = [f"{self.resolve_topic_name(name)} is silent" for name in self._silent()]
        return {"problems": (self._faults or silent) + self._body_problems()}

    def _body_problems(self) -> list[str]:
        rays = np.flatnonzero(self._body.mask())
        if not len(rays):
            return []
        listed = ", ".join(map(str, rays[:5])) + (f" and {len(rays) - 5} more" * (len(rays) > 5))
        scan = self.resolve_topic_name(cast(str, self._wiring.scan))
        return [f"{scan} always hits the robot's own body, so the reward leaves out rays {listed}"]

    def _silent(self) -> list[str]:
        return [name for name, pulse in self._pulses.items() if pulse.expired(self.clock.now())]

    def _on_odometry(self, message: Odometry) -> None:
        wiring, stamp = self._wiring, message.header.stamp
        pose, now = _pose(message.pose.pose), stamp.sec + 1e-9 * stamp.nanosec
        last, self._last = self._last, (pose, now)
        presses, self._presses = self._presses, 0
        blind = self._silent() or self._faults
        self._pulses[wiring.odometry].beat(self.clock.now())
        if last is None or blind:
            return
        self._body.move(last[0], pose)
        seconds = min(max(now - last[1], 0.0), wiring.sensor_timeout)
        # Wheels that push against a wall slip, and count metres that were never driven.
        metres = 0.0 if self._pressed else progress(last[0], pose)
        cost = wiring.near_cost * self._nearness * seconds + wiring.bump_cost * presses
        self._send(Float64(data=metres - cost))

    def _on_scan(self, message: LaserScan) -> None:
        self._pulses[cast(str, self._wiring.scan)].beat(self.clock.now())
        ranges = readings(np.asarray(message.ranges), message.range_min, message.range_max)
        self._body.see(ranges)
        self._nearness = nearness(ranges[~self._body.mask()], self._wiring.near)

    def _on_bumper(self, message: Bool) -> None:
        self._presses += message.data and not self._pressed
        self._pressed = message.data


def _pose(pose: Any) -> Pose:
    q = pose.orientation
    heading = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))
    return Pose(pose.position.x, pose.position.y, heading)
