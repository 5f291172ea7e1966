"""A library of behaviors for a mobile robot, to import or to copy.

None of them reverses, since many lidars cannot see behind, and a round robot can always turn.
"""

import math
from typing import Any

from hbrl.core.arrays import Floats
from hbrl.core.behavior import Behavior
from hbrl.robots.mobile.sensing import TOUCH, Command, Observation

SIDE = 0
STILL_FOR, LEAST_RANGE, GOAL = range(3)
"""The places in the memory of `stop`, and in that of `escape`."""
SCAN_AGE = 0.1
"""The seconds by which a slow lidar's last scan may be older than a tick."""
CREEPING = 0.05
"""In m/s. Up to this speed, only what is ahead makes the robot stop."""
SWERVE = 0.5


def steer(bearing: float, share: float, c: Any) -> Command:
    """Turn toward a bearing, at a share of the top speed that falls as the robot is off course."""
    return Command(share * c.max_speed * max(math.cos(bearing), 0.0), c.steering * bearing)


def _stop(o: Observation, c: Any, memory: Floats) -> Command | None:
    """When it could not otherwise halt stop_margin before an obstacle, brake and turn away."""
    # A command to go must leave room to take it back, even from rest.
    speed = min(max(o.speed, 0.0) + c.max_acceleration * c.dt, max(o.speed, c.max_speed))
    halting = speed * (c.delay + c.lag + c.dt + SCAN_AGE) + speed**2 / (2 * c.max_acceleration)
    if o.ahead < c.stop_margin + halting:
        if not memory[SIDE]:  # It keeps to one side until it is free, and so cannot dither.
            toward = o.gap_bearing if abs(o.gap_bearing) > 0.15 else -o.nearest_bearing
            memory[SIDE] = math.copysign(1.0, toward)
        return Command(0.0, 0.7 * c.max_turn * memory[SIDE])
    memory[SIDE] = 0.0
    left, right = min(o.front_left, o.left), min(o.front_right, o.right)
    # Before it could halt, a turn may carry it aside by a share of that distance.
    if o.speed > CREEPING and min(left, right) < TOUCH + SWERVE * halting:
        return Command(0.0, math.copysign(0.3 * c.max_turn, left - right))
    return None


def _escape(o: Observation, c: Any, memory: Floats) -> Command | None:
    """When no nearer to its goal for stuck_time, make for open floor for escape_time."""
    goals = o.reached + o.missed + 1.0
    if goals != memory[GOAL] or o.path_range < memory[LEAST_RANGE] - 0.2:
        memory[STILL_FOR], memory[LEAST_RANGE], memory[GOAL] = 0.0, o.path_range, goals
    memory[STILL_FOR] += c.dt
    if memory[STILL_FOR] > c.stuck_time + c.escape_time:
        memory[GOAL] = 0.0
    if memory[STILL_FOR] < c.stuck_time:
        return None
    away = o.nearest_bearing - math.copysign(math.pi, o.nearest_bearing)
    return steer(away, c.gap_speed, c)


stop = Behavior("stop", _stop, memory=1)
escape = Behavior("escape", _escape, memory=3)


def avoid(o: Observation, c: Any) -> Command | None:
    """When something before it is within avoid_at, veer off by avoid_turn at avoid_speed."""
    if min(o.front_left, o.front, o.front_right) >= c.avoid_at:
        return None
    turn = math.copysign(c.avoid_turn, o.front_left - o.front_right)
    return Command(c.avoid_speed * c.max_speed, turn)


def follow_gap(o: Observation, c: Any) -> Command | None:
    """When the path is blocked, steer for the nearest gap at gap_speed."""
    return steer(o.gap_bearing, c.gap_speed, c) if o.gap_bearing != o.path_bearing else None


def follow_wall(o: Observation, c: Any) -> Command | None:
    """When the path is blocked beside it, drive along the obstacle at wall_at."""
    blocked = o.gap_bearing != o.path_bearing and o.nearest_bearing * o.path_bearing > 0.0
    if not blocked or o.clearance > 2 * c.wall_at:
        return None
    off = math.pi / 2 - math.atan(2.0 * (o.clearance - c.wall_at))
    return steer(o.nearest_bearing - math.copysign(off, o.nearest_bearing), c.slow_speed, c)


def face_path(o: Observation, c: Any) -> Command | None:
    """When the path is over face_at to one side, turn to it on the spot."""
    return steer(o.path_bearing, 0.0, c) if abs(o.path_bearing) > c.face_at else None


def slow_down(o: Observation, c: Any) -> Command | None:
    """When something is within slow_at ahead, follow the path at slow_speed."""
    return steer(o.path_bearing, c.slow_speed, c) if o.ahead < c.slow_at else None


def go_to_goal(o: Observation, c: Any) -> Command:
    """Always, follow the shortest path at cruise."""
    return steer(o.path_bearing, c.cruise, c)
