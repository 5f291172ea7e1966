"""What the mobile robot observes, from a scan, a pose and its patrol.

The twin compiles these functions into its step, and the robot's node calls the same ones.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from hbrl.core.arrays import Floats
from hbrl.robots.mobile.routes import Routes, Way, way_to

BODY = 0.85
"""A ray that ends within this share of the radius has hit the robot itself."""
TOUCH = 0.02
"""The clearance, in metres, below which the robot counts as touching something."""
LANE_MARGIN, GAP_MARGIN = 0.07, 0.1
"""The metres that `ahead`, and that a gap, leave on each side of the robot."""
GAP_DEPTH = 0.7
"""How far the robot must be able to drive into a gap, in metres."""
GAP_STEP = math.radians(10)
NEARBY = 7
"""How many of the directions that are tried lie within 40° of the path."""
NOWHERE = 1e6
"""Where a ray ends that gave no reading."""
PATIENCE, SLOWEST = 15.0, 0.25
"""A goal is given up after these seconds, and those of its path at this share of the top speed."""
_HALF_SECTOR = math.tan(math.pi / 8)


class Observation(NamedTuple):
    """Bearings are from the heading, to the left. Ranges to obstacles start at the robot's edge."""

    x: float
    y: float
    heading: float
    speed: float
    turn: float
    front: float
    """This and the next seven are the nearest ranges in sectors of 45°."""
    front_left: float
    left: float
    back_left: float
    back: float
    back_right: float
    right: float
    front_right: float
    ahead: float
    """How far the robot can drive straight on."""
    clearance: float
    """The nearest range of all."""
    nearest_bearing: float
    contact: float
    """1 while it touches something, and otherwise 0."""
    goal_x: float
    goal_y: float
    goal_range: float
    goal_bearing: float
    path_range: float
    """The length of the shortest path on the map."""
    path_bearing: float
    gap_bearing: float
    """The free direction nearest to `path_bearing`, which it equals while that is free."""
    reached: float
    """How many goals it has reached."""
    missed: float
    """How many it has given up."""


class Command(NamedTuple):
    """Forwards in m/s, and to the left in rad/s."""

    speed: float
    turn: float


class Sensor(NamedTuple):
    """A number of the user's own, such as a battery's charge, that joins the observation.

    Attributes:
        name: Its field in the observation.
        start: Its value when an episode starts.
        step: `step(o, c)` returns its value a tick after the observation `o`.
        topic: Where a real robot publishes it: the topic, the message type and the field. Without
            one, `step` gives it on a real robot too.
    """

    name: str
    start: float
    step: Callable[[Any, Any], float]
    topic: tuple[str, str, str] | None = None


class Motion(NamedTuple):
    """Where the robot believes that it is on the map, and how it moves."""

    x: float
    y: float
    heading: float
    speed: float
    turn: float


class Patrol(NamedTuple):
    """How far the robot is on its round. The goal is -1 before it has chosen one."""

    goal: float = -1.0
    deadline: float = 0.0
    reached: float = 0.0
    missed: float = 0.0


class Scan(NamedTuple):
    """One entry for each ray, in the robot's frame."""

    ranges: Floats
    """Infinite where it hit nothing or gave no reading."""
    cos: Floats
    sin: Floats
    xs: Floats
    """This and `ys` are filled in with where it ends."""
    ys: Floats
    sectors: Floats
    """Room for eight numbers."""


def wrapped(angle: float) -> float:
    """Return the same direction between -π and π."""
    return angle - 2 * math.pi * math.floor(angle / (2 * math.pi) + 0.5)


def patrolled(patrol: Patrol, routes: Routes, motion: Motion, now: float, c: Any) -> Patrol:
    """Go on to the next goal once this one is reached or overdue.

    A round starts with the goal after the nearest one.
    """
    goal, reached, missed = int(patrol.goal), patrol.reached, patrol.missed
    if goal < 0:
        least = math.inf
        for each in range(len(routes.goals)):
            length = way_to(routes, each, motion.x, motion.y).length
            goal, least = (each, length) if length < least else (goal, least)
    elif way_to(routes, goal, motion.x, motion.y).length < c.goal_tolerance:
        reached += 1.0
    elif now > patrol.deadline:
        missed += 1.0
    else:
        return patrol
    goal = (goal + 1) % len(routes.goals)
    seconds = way_to(routes, goal, motion.x, motion.y).length / (SLOWEST * c.max_speed)
    return Patrol(float(goal), now + PATIENCE + seconds, reached, missed)


def sense(scan: Scan, motion: Motion, way: Way, patrol: Patrol, c: Any) -> Observation:
    """Make the observation."""
    ahead, nearest = _look_around(scan, c)
    near, clearance, nearest_bearing = scan.sectors, c.lidar_range, 0.0
    for sector in range(8):
        near[sector] = min(max(math.sqrt(near[sector]) - c.radius, 0.0), c.lidar_range)
        clearance = min(clearance, near[sector])
    if nearest >= 0:
        nearest_bearing = math.atan2(scan.ys[nearest], scan.xs[nearest])
    to_x, to_y = way.goal_x - motion.x, way.goal_y - motion.y
    path = wrapped(math.atan2(way.carrot_y - motion.y, way.carrot_x - motion.x) - motion.heading)
    # In the order of the fields, since numba takes at most 15 arguments by name.
    return Observation(
        motion.x,
        motion.y,
        motion.heading,
        motion.speed,
        motion.turn,
        near[0],
        near[1],
        near[2],
        near[3],
        near[4],
        near[5],
        near[6],
        near[7],
        ahead,
        clearance,
        nearest_bearing,
        1.0 if clearance < TOUCH else 0.0,
        way.goal_x,
        way.goal_y,
        math.sqrt(to_x * to_x + to_y * to_y),
        wrapped(math.atan2(to_y, to_x) - motion.heading),
        way.length,
        path,
        _gap(scan, path, min(GAP_DEPTH, way.length - c.goal_tolerance / 2), c),
        patrol.reached,
        patrol.missed,
    )


def _look_around(scan: Scan, c: Any) -> tuple[float, int]:
    """Place each ray's end, and note the least square of a distance in each sector.

    Returns:
        How far the robot can drive straight on, and the nearest ray or -1.
    """
    xs, ys, sectors, lane = scan.xs, scan.ys, scan.sectors, c.radius + LANE_MARGIN
    for sector in range(8):
        sectors[sector] = NOWHERE
    for ray in range(len(xs)):
        reach = min(scan.ranges[ray], NOWHERE)
        x, y = c.lidar_x + reach * scan.cos[ray], c.lidar_y + reach * scan.sin[ray]
        own = x * x + y * y < (BODY * c.radius) ** 2
        xs[ray], ys[ray] = (NOWHERE if own else x), (NOWHERE if own else y)
    ahead, nearest, least = c.lidar_range, -1, NOWHERE
    for ray in range(len(xs)):
        x, y = xs[ray], ys[ray]
        square, side = x * x + y * y, abs(y)
        eighths = int(side > _HALF_SECTOR * x) + int(_HALF_SECTOR * side > x)
        eighths += int(_HALF_SECTOR * side < -x) + int(side < -_HALF_SECTOR * x)
        sector = eighths if y >= 0.0 else -eighths & 7
        sectors[sector] = min(sectors[sector], square)
        nearest, least = (ray, square) if square < least else (nearest, least)
        if (side < lane) & (x > 0.0):
            ahead = min(ahead, max(x - math.sqrt(max(c.radius**2 - y * y, 0.0)), 0.0))
    return ahead, nearest


def _gap(scan: Scan, wanted: float, depth: float, c: Any) -> float:
    """Return the free direction nearest to the wanted one, or that one if none is free.

    Directions on the side of the heading count as twice as near, so that the robot keeps to the
    side that it has chosen. Where a path winds between walls there is no roomy gap near it, so a
    second search settles for one that is shallow and narrow.
    """
    toward = -GAP_STEP if wanted > 0.0 else GAP_STEP
    for tries, share, margin in ((NEARBY, 1.0, GAP_MARGIN), (36, 0.35, LANE_MARGIN)):
        for count in range(tries):
            pair, place = count // 3, count % 3
            bearing = wanted + toward * (2 * pair + place if place < 2 else -pair - 1)
            if _is_free(scan, bearing, share * depth + c.radius, c.radius + margin):
                return wrapped(bearing) if count else wanted
    return wanted


def _is_free(scan: Scan, bearing: float, depth: float, half_width: float) -> bool:
    xs, ys, cos, sin, blocking = scan.xs, scan.ys, math.cos(bearing), math.sin(bearing), 0
    for ray in range(len(xs)):
        along, across = cos * xs[ray] + sin * ys[ray], cos * ys[ray] - sin * xs[ray]
        blocking += (along > 0.0) & (along < depth) & (abs(across) < half_width)
    return blocking == 0
