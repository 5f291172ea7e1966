"""The mobile robot as a `Robot`: a lidar, odometry, perhaps a localizer, and a twist."""

import cmath
import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from operator import attrgetter
from typing import Any, Literal

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.commands import TwistCommand
from hbrl.core.compiling import compiled
from hbrl.core.hardware import Hardware, Timeout, TopicName
from hbrl.core.robot import Readings, Robot, World
from hbrl.core.schema import Positive
from hbrl.robots.mobile.motion_model import base_motion
from hbrl.robots.mobile.routes import Routes, Site, Way, in_cells, way_to
from hbrl.robots.mobile.sensing import (
    BODY,
    Motion,
    Observation,
    Patrol,
    Scan,
    Sensor,
    patrolled,
    sense,
    wrapped,
)

FORWARD_AND_LEFT = (1, 1)
"""The jog that a robot is allowed while it does not know where it is."""
UNLOCALIZED = 1.0
"""The metres that the robot may drive with no word from its localizer. AMCL is silent at rest."""


class MobileHardware(Hardware):
    """The topics of a mobile robot."""

    sensor_timeout: Timeout = 0.35
    """Long enough for a lidar of 5 Hz."""
    scan: TopicName = "scan"
    odom: TopicName = "odom"
    cmd_vel: TopicName = "cmd_vel"
    stamped: bool = True
    """Whether the base takes a `TwistStamped`, and not a `Twist`."""
    goal_pose: TopicName = "goal_pose"
    pose: TopicName | None = None
    """A localizer's topic, such as `amcl_pose`. With none, odometry is in the map's frame."""
    pose_type: Literal[
        "geometry_msgs/PoseWithCovarianceStamped", "geometry_msgs/PoseStamped", "nav_msgs/Odometry"
    ] = "geometry_msgs/PoseWithCovarianceStamped"
    max_jump: Positive = 0.5
    """The metres or radians by which the pose may jump before the robot trips."""


def hardware_for(
    site_for: Callable[[float], Site], observation: Any, sensors: Sequence[Sensor]
) -> type[Hardware]:
    """Make the `hardware` settings of one task, which know its map and its sensors."""

    class Wiring(MobileHardware):
        def robot(self, c: Any) -> Robot:
            site = site_for(c.radius)
            senses = Senses(self, site, observation, sensors)
            occasional = {self.goal_pose: "geometry_msgs/PoseStamped"}
            occasional |= {self.pose: self.pose_type} if self.pose else {}
            occasional |= {each.topic[0]: each.topic[1] for each in sensors if each.topic}
            return Robot(
                readings={self.scan: "sensor_msgs/LaserScan", self.odom: "nav_msgs/Odometry"},
                occasional=occasional,
                sense=senses.sense,
                hazard=senses.hazard,
                command=TwistCommand(
                    self.cmd_vel,
                    c.max_speed,
                    c.max_turn,
                    max_acceleration=c.max_acceleration,
                    max_turn_acceleration=c.max_turn_acceleration,
                    stamped=self.stamped,
                ),
                state_of=_state_of,
                motion_model=base_motion(self.odom, partial(_odometry, self.odom)),
                gazebo=_open_gazebo,
                takes_files=True,
                map=site.occupancy,
                binding=("dt", "radius"),
            )

    return Wiring


def _open_gazebo(task: Any, gui: bool) -> World:
    from hbrl.robots.mobile.gazebo import MobileWorld

    return MobileWorld(task, gui)


def _state_of(observations: Floats, _c: Any) -> Any:
    return np.array([(observations[0],)], [("observation", float, observations.shape[1])])


def _odometry(topic: str, readings: Readings, _c: Any) -> Motion:
    (place, heading), twist = planar(readings[topic], topic), readings[topic].twist.twist
    return Motion(place.real, place.imag, heading, twist.linear.x, twist.angular.z)


class _Memory:
    """What the robot keeps from one scan to the next."""

    def __init__(self, now: float, sensors: Sequence[Sensor]) -> None:
        self.patrol, self.jump = Patrol(), 0.0
        self.motion: Motion | None = None
        self.sensed_at = self.stepped_at = now
        self.values = [float(each.start) for each in sensors]
        self.observation: Any = None
        self.trail: deque[tuple[float, complex, float]] = deque(maxlen=50)
        """The odometry's stamp, place and heading at recent scans, the newest first."""
        self.localized: Any = None
        """The localizer's last message."""
        self.correction, self.driven = (0j, 0.0), 0.0
        """The shift and turn from the odometry's frame to the map's, and the metres since then."""
        self.asked: Any = None
        """The last message on `goal_pose`."""
        self.errand: Future[Routes] | None = None


class Senses:
    """Turns a robot's messages into the arguments of `sense`, and tells when it is lost."""

    def __init__(
        self, wiring: MobileHardware, site: Site, observation: Any, sensors: Sequence[Sensor]
    ) -> None:
        self._wiring, self._site, self._named, self._sensors = wiring, site, observation, sensors
        self._planner = ThreadPoolExecutor(1)
        self._sense: Callable[..., Observation] | None = None

    def sense(self, readings: Readings, c: Any) -> Any:
        """Return the observation, or raise a `ValueError` if the messages cannot give one."""
        if "mobile" not in readings.memory:
            readings.memory["mobile"] = _Memory(readings.time, self._sensors)
        memory, self._sense = readings.memory["mobile"], self._sense or compiled(sense)
        motion = self._motion(readings, memory, c)
        way = self._way(readings, memory, motion, c)
        scan, usable = scan_of(readings[self._wiring.scan], c)
        sensed = self._sense(scan, motion, way, memory.patrol, c)
        if not usable:
            raise ValueError(f"{self._wiring.scan}: every ray is nan, out of range or on the robot")
        memory.observation = self._named(*sensed, *self._values(readings, memory, c))
        return memory.observation

    def hazard(self, o: Any, readings: Readings, _c: Any) -> tuple[str, Sequence[int]] | None:
        """Trip a real robot that cannot tell where it is, or has not heard one of its sensors."""
        memory, wiring, walls = readings.memory["mobile"], self._wiring, self._site.walls
        column, row = in_cells(walls.frame, o.x, o.y)
        awaited = [wiring.pose, *(each.topic[0] for each in self._sensors if each.topic)]
        if unheard := [topic for topic in awaited if topic and topic not in readings]:
            return f"nothing has come on {unheard[0]}", FORWARD_AND_LEFT
        if wiring.pose and memory.driven > UNLOCALIZED:
            return f"{wiring.pose} has been silent for {UNLOCALIZED:g} m", FORWARD_AND_LEFT
        if memory.jump > wiring.max_jump:
            return f"its pose has jumped by {memory.jump:.2g} m or rad", FORWARD_AND_LEFT
        if not (0 <= row < walls.strides.shape[0] and 0 <= column < walls.strides.shape[1]):
            return f"its pose ({o.x:.1f}, {o.y:.1f}) is off the map", FORWARD_AND_LEFT
        return None

    def _motion(self, readings: Readings, memory: _Memory, c: Any) -> Motion:
        """Carry the localizer's last pose on by the odometry, and note how far it has jumped."""
        odometry, last = readings[self._wiring.odom], memory.motion
        (place, heading), twist = planar(odometry, self._wiring.odom), odometry.twist.twist
        memory.trail.appendleft((_seconds(odometry), place, heading))
        if (located := readings.get(self._wiring.pose or "")) is not memory.localized:
            true_place, true_heading = planar(located, str(self._wiring.pose))
            # A localizer tells of a moment that has passed, and the robot may have turned since.
            moment = _seconds(located) or _seconds(odometry)
            _, then, facing = min(memory.trail, key=lambda each: abs(each[0] - moment))
            turn = true_heading - facing
            memory.correction = true_place - then * cmath.rect(1, turn), turn
            memory.localized, memory.driven, fresh = located, 0.0, True
        else:
            fresh = False
        shift, turn = memory.correction
        place, heading = shift + place * cmath.rect(1, turn), wrapped(heading + turn)
        if last:
            metres, radians = abs(place - complex(last.x, last.y)), wrapped(heading - last.heading)
            seconds = readings.time - memory.sensed_at
            memory.jump = max(metres - c.max_speed * seconds, abs(radians) - c.max_turn * seconds)
            memory.driven += 0.0 if fresh else metres
        speeds = float(twist.linear.x), float(twist.angular.z)
        memory.motion = Motion(place.real, place.imag, heading, *speeds)
        memory.sensed_at = readings.time
        return memory.motion

    def _way(self, readings: Readings, memory: _Memory, motion: Motion, c: Any) -> Way:
        """Return the way to the goal that was asked for, or else to the patrol's own."""
        routes, patrol = self._site.routes, memory.patrol
        if (asked := readings.get(self._wiring.goal_pose)) is not memory.asked:
            self._check_frame(asked, memory.localized or readings[self._wiring.odom])
            memory.asked, place = asked, planar(asked, self._wiring.goal_pose)[0]
            # To plan on a large map takes longer than the robot's node may be silent.
            memory.errand = self._planner.submit(self._plan, place)
        if memory.errand and memory.errand.done():
            way = way_to(memory.errand.result(), 0, motion.x, motion.y)
            if way.length >= c.goal_tolerance:
                return Way(*map(float, way))
            memory.errand, patrol = None, Patrol(-1.0, 0.0, patrol.reached + 1, patrol.missed)
        memory.patrol = Patrol(*map(float, patrolled(patrol, routes, motion, readings.time, c)))
        return Way(*map(float, way_to(routes, int(memory.patrol.goal), motion.x, motion.y)))

    def _check_frame(self, goal: Any, pose: Any) -> None:
        """Refuse a goal in another frame than the robot's pose, which would be another place."""
        if (frame := goal.header.frame_id) not in ("", "map", pose.header.frame_id):
            raise ValueError(f"{self._wiring.goal_pose}: is in the frame {frame}; send one in map")

    def _plan(self, place: complex) -> Routes:
        return self._site.routes_to([self._site.nearest_place(place.real, place.imag)])

    def _values(self, readings: Readings, memory: _Memory, c: Any) -> list[float]:
        """Return the user's own numbers: from their topics, or else by their steps."""
        while memory.observation and memory.stepped_at + c.dt <= readings.time + 1e-6:
            memory.stepped_at += c.dt
            last = self._named(*memory.observation[: len(Observation._fields)], *memory.values)
            memory.values = [float(each.step(last, c)) for each in self._sensors]
        for index, (*_, topic) in enumerate(self._sensors):
            if topic and topic[0] in readings:
                memory.values[index] = float(attrgetter(topic[2])(readings[topic[0]]))
        return memory.values


def _seconds(message: Any) -> float:
    return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)


def planar(message: Any, topic: str) -> tuple[complex, float]:
    """Return the place and the heading in a message that holds a pose."""
    pose = getattr(message.pose, "pose", message.pose)
    q, place = pose.orientation, complex(pose.position.x, pose.position.y)
    heading = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
    if not math.isfinite(abs(place) + heading):
        raise ValueError(f"{topic}: its pose is {abs(place) + heading}")
    return place, heading


def scan_of(message: Any, c: Any) -> tuple[Scan, bool]:
    """Read a `LaserScan` by REP 117, and say whether any ray is a reading beyond the robot."""
    given = np.array(message.ranges, float)
    with np.errstate(invalid="ignore"):
        angles = message.angle_min + message.angle_increment * np.arange(len(given))
        angles = c.lidar_yaw + (-angles if c.lidar_upside_down else angles)
        hit = (given > 0) & (given >= message.range_min) & (given <= message.range_max)
        ranges = np.where(given == -math.inf, message.range_min, np.where(hit, given, math.inf))
        cos, sin = np.cos(angles), np.sin(angles)
        reach = np.hypot(c.lidar_x + ranges * cos, c.lidar_y + ranges * sin)
        # A lidar that is covered sees only the robot, which must not pass for open floor.
        beyond = (hit | np.isinf(given)) & (np.isinf(ranges) | (reach >= BODY * c.radius))
        usable = bool(beyond.any() and np.isfinite(angles).all())
        ranges[ranges > c.lidar_range] = math.inf
        cos, sin = np.nan_to_num(cos), np.nan_to_num(sin)
    room = np.zeros(len(given)), np.zeros(len(given)), np.zeros(8)
    return Scan(np.nan_to_num(ranges, nan=math.inf, posinf=math.inf), cos, sin, *room), usable
