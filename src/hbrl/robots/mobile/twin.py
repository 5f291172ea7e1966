"""The twin: a differential drive among a map's walls, and obstacles that are not on the map."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, named, store
from hbrl.core.limits import Limits, limited
from hbrl.core.randomness import Random, integer, mix, normal, uniform
from hbrl.core.shared_arrays import shared
from hbrl.robots.mobile.constants import MOST_DELAYED, MOST_OBSTACLES
from hbrl.robots.mobile.lidar import Rays, hit_circle, march, ray_angle, spoil
from hbrl.robots.mobile.routes import Routes, Site, Walls, room_at, way_to
from hbrl.robots.mobile.sensing import (
    Motion,
    Observation,
    Patrol,
    Scan,
    Sensor,
    patrolled,
    sense,
    wrapped,
)
from hbrl.subsumption.arbitration import by_index

ABSENT = 1000.0
"""Where an obstacle is that found no room."""
COURTESY = 0.25
"""A moving obstacle turns away from the robot at this many metres, as a person would."""
SWERVE = 2.4
"""The radians by which a moving obstacle turns when it cannot go on."""
_SHARED = len(Observation._fields)
_MOTION, _PATROL = Motion(0.0, 0.0, 0.0, 0.0, 0.0), Patrol()


def state_type(rays: int, fields: int) -> Any:
    """Return the type of the one record that is the twin's state."""
    parts = [
        ("motion", float, len(_MOTION)),  # the true one
        ("believed", float, len(_MOTION)),  # by the odometry
        ("patrol", float, len(_PATROL)),
        ("obstacles", float, (MOST_OBSTACLES, 3)),  # x, y and heading
        ("commands", float, (MOST_DELAYED, 2)),  # within the limits, by tick, in a ring
        ("tick", np.int64),
        ("observation", float, fields),
        *((name, float, rays) for name in ("ranges", "cos", "sin", "xs", "ys")),
        ("going", np.int64, rays),
        ("sectors", float, 8),
    ]
    return np.dtype(parts)


class Twin(NamedTuple):
    """The functions that a `Task` needs."""

    reset: Callable[[Random, Any], Any]
    observe: Callable[[Any, int, Any], Any]
    step: Callable[[Any, Floats, Random, Any], None]


def make_twin(site: Site, rays: int, blank: Any, sensors: Sequence[Sensor]) -> Twin:
    """Make the twin of a site.

    Args:
        site: The map.
        rays: How many the lidar casts.
        blank: An observation of zeros, which has the fields of the sensors at its end.
        sensors: The user's own.
    """
    kind, starts = state_type(rays, len(blank)), shared(site.starts)
    fine, strides, coarse = site.walls.frame, shared(site.walls.strides), site.routes.frame
    goals, carrots = shared(site.routes.goals), shared(site.routes.carrots)
    remaining = shared(site.routes.remaining)
    firsts, step_sensors = np.array([x.start for x in sensors], float), sensor_stepper(sensors)

    def reset(random: Random, c: Any) -> Any:
        state = np.zeros(1, kind)
        s, start = state[0], starts()[integer(random, len(starts()))]
        motion = Motion(start[0], start[1], uniform(random, -math.pi, math.pi), 0.0, 0.0)
        walls, routes = Walls(fine, strides()), Routes(coarse, goals(), carrots(), remaining())
        patrol = patrolled(_PATROL, routes, motion, 0.0, c)
        store(s["motion"], motion)
        store(s["believed"], motion)
        store(s["patrol"], patrol)
        _scatter(s["obstacles"], walls, routes, motion, int(patrol.goal), random, c)
        for ray in range(rays):
            angle = c.lidar_yaw + ray_angle(ray, c)
            s["cos"][ray], s["sin"][ray] = math.cos(angle), math.sin(angle)
        for index in range(len(firsts)):
            s["observation"][_SHARED + index] = firsts[index]
        _look(s, walls, routes, random, c)
        return state

    def observe(state: Any, _robot: int, _c: Any) -> Any:
        return named(blank, state[0]["observation"])

    def step(state: Any, commands: Floats, random: Random, c: Any) -> None:
        s, walls = state[0], Walls(fine, strides())
        step_sensors(s["observation"], named(blank, s["observation"]), c)
        _drive(s, walls, commands[0, 0], commands[0, 1], random, c)
        move_obstacles(s["obstacles"], walls, s["motion"][0], s["motion"][1], c)
        _look(s, walls, Routes(coarse, goals(), carrots(), remaining()), random, c)

    return Twin(reset, observe, step)


def sensor_stepper(sensors: Sequence[Sensor]) -> Callable[[Floats, Any, Any], None]:
    """Make `step(row, o, c)`, which writes the sensors' next values into an observation's row."""

    def option(step: Callable[[Any, Any], float]) -> Callable[..., float]:
        return lambda _index, o, _first, _second, c: float(step(o, c))

    value, count = by_index([option(x.step) for x in sensors] or [lambda *_: 0.0]), len(sensors)

    def step_all(row: Floats, o: Any, c: Any) -> None:
        for index in range(count):
            row[_SHARED + index] = value(index, o, None, None, c)

    return step_all if sensors else lambda _row, _o, _c: None


def move_obstacles(obstacles: Floats, walls: Walls, x: float, y: float, c: Any) -> None:
    """Move those that move by one tick. They turn away from walls, and from the robot at (x, y)."""
    stride, near = c.obstacle_speed * c.dt, (c.radius + c.obstacle_radius + COURTESY) ** 2
    for index in range(round(c.moving * c.obstacles)):
        was_x, was_y, heading = obstacles[index, 0], obstacles[index, 1], obstacles[index, 2]
        to_x, to_y = was_x + stride * math.cos(heading), was_y + stride * math.sin(heading)
        nearing = (to_x - x) ** 2 + (to_y - y) ** 2 < min(near, (was_x - x) ** 2 + (was_y - y) ** 2)
        if nearing or room_at(walls, to_x, to_y) < c.obstacle_radius:
            obstacles[index, 2] = wrapped(heading + SWERVE)
        else:
            obstacles[index, 0], obstacles[index, 1] = to_x, to_y


def _scatter(
    obstacles: Floats,
    walls: Walls,
    routes: Routes,
    start: Motion,
    goal: int,
    random: Random,
    c: Any,
) -> None:
    """Put the obstacles along the coming path, each with room to pass it, and off the goals."""
    apart = 2 * c.radius + 2 * c.obstacle_radius + 0.3
    for index in range(c.obstacles):
        obstacles[index, 0] = obstacles[index, 1] = ABSENT + index
        for _ in range(10):
            metres = uniform(random, 0.0, 0.8 * c.max_speed * c.ticks * c.dt)
            x, y = _along(routes, goal, start.x, start.y, min(metres, 200.0))
            x, y = x + 0.3 * normal(random), y + 0.3 * normal(random)
            room = room_at(walls, x, y) + c.obstacle_radius
            room = min(room, math.hypot(x - start.x, y - start.y))
            for other in range(len(routes.goals)):
                room = min(room, math.hypot(x - routes.goals[other, 0], y - routes.goals[other, 1]))
            for other in range(index):
                room = min(room, math.hypot(x - obstacles[other, 0], y - obstacles[other, 1]))
            if room >= apart:
                obstacles[index, 0], obstacles[index, 1] = x, y
                obstacles[index, 2] = uniform(random, -math.pi, math.pi)
                break


def _along(routes: Routes, goal: int, x: float, y: float, metres: float) -> tuple[float, float]:
    """Return a point about this far along the patrol's path."""
    while metres > 0.0:
        way = way_to(routes, goal, x, y)
        metres -= max(math.hypot(way.carrot_x - x, way.carrot_y - y), 0.1)
        x, y = way.carrot_x, way.carrot_y
        goal = (goal + ((x == way.goal_x) & (y == way.goal_y))) % len(routes.goals)
    return x, y


def _drive(s: Any, walls: Walls, speed: float, turn: float, random: Random, c: Any) -> None:
    """Limit a command as the robot's node does, and move by the one that reaches the base now."""
    ring, tick, was = s["commands"], s["tick"], named(_MOTION, s["motion"])
    now, last = tick % MOST_DELAYED, (tick - 1) % MOST_DELAYED
    forward = Limits(c.max_speed, c.max_acceleration, -math.inf, math.inf)
    around = Limits(c.max_turn, c.max_turn_acceleration, -math.inf, math.inf)
    ring[now, 0] = limited(speed, ring[last, 0], 0.0, forward, c.dt)
    ring[now, 1] = limited(turn, ring[last, 1], 0.0, around, c.dt)
    s["tick"] = tick + 1

    speed, turn = reached_speeds(ring, tick, was, c)
    motion = moved(was, speed, turn, speed * c.dt, turn * c.dt)
    if _is_blocked(s["obstacles"], walls, motion.x, motion.y, c):
        speed = 0.0
        motion = Motion(was.x, was.y, motion.heading, speed, turn)
    store(s["motion"], motion)
    # Errors add up like a random walk. A uniform draw from ±√3 has a variance of 1.
    metres, radians = abs(speed) * c.dt, abs(turn) * c.dt
    slip = c.drift * math.sqrt(3 * metres) * uniform(random, -1.0, 1.0)
    twist = c.drift * math.sqrt(3 * radians) * uniform(random, -1.0, 1.0)
    believed = named(_MOTION, s["believed"])
    store(s["believed"], moved(believed, speed, turn, speed * c.dt + slip, turn * c.dt + twist))


def reached_speeds(ring: Floats, tick: int, was: Motion, c: Any) -> tuple[float, float]:
    """Return v = u + exp(-dt/lag)·(v - u) for both speeds; u is gain · the command `delay` ago.

    Neither changes by more than dt/ramp.
    """
    whole = int(c.delay / c.dt + 1e-9)
    newer, older = (tick - whole) % len(ring), (tick - whole - 1) % len(ring)
    part, kept = c.delay / c.dt - whole, math.exp(-c.dt / c.lag) if c.lag else 0.0
    speed = c.speed_gain * (ring[newer, 0] + part * (ring[older, 0] - ring[newer, 0]))
    turn = c.turn_gain * (ring[newer, 1] + part * (ring[older, 1] - ring[newer, 1]))
    speed, turn = speed + kept * (was.speed - speed), turn + kept * (was.turn - turn)
    return _ramped(speed, was.speed, c.speed_ramp, c.dt), _ramped(turn, was.turn, c.turn_ramp, c.dt)


def _ramped(wanted: float, speed: float, ramp: float, dt: float) -> float:
    return min(max(wanted, speed - dt / ramp), speed + dt / ramp) if ramp else wanted


def moved(was: Motion, speed: float, turn: float, metres: float, radians: float) -> Motion:
    """Go along an arc, and end with these speeds."""
    course = was.heading + radians / 2
    x, y = was.x + metres * math.cos(course), was.y + metres * math.sin(course)
    return Motion(x, y, wrapped(was.heading + radians), speed, turn)


def _is_blocked(obstacles: Floats, walls: Walls, x: float, y: float, c: Any) -> bool:
    """Say if the robot cannot be here. A wall gives a little, so that the lidar sees the touch."""
    blocked = room_at(walls, x, y) <= max(c.radius - walls.frame.cell, c.radius / 2)
    touching = (0.95 * c.radius + c.obstacle_radius) ** 2
    for index in range(c.obstacles):
        blocked |= (obstacles[index, 0] - x) ** 2 + (obstacles[index, 1] - y) ** 2 < touching
    return bool(blocked)


def _look(s: Any, walls: Walls, routes: Routes, random: Random, c: Any) -> None:
    """Take a scan, go on with the patrol, and keep the observation."""
    true, believed = named(_MOTION, s["motion"]), named(_MOTION, s["believed"])
    rays = Rays(s["ranges"], s["cos"], s["sin"], s["xs"], s["ys"], s["going"])
    cos, sin, obstacles = math.cos(true.heading), math.sin(true.heading), s["obstacles"]
    x, y = true.x + cos * c.lidar_x - sin * c.lidar_y, true.y + sin * c.lidar_x + cos * c.lidar_y
    march(rays, walls, x, y, true.heading, c.lidar_range)
    for index in range(c.obstacles):
        east, north = obstacles[index, 0] - x, obstacles[index, 1] - y
        if east * east + north * north < (c.lidar_range + c.obstacle_radius) ** 2:
            hit_circle(rays, cos * east + sin * north, cos * north - sin * east, c.obstacle_radius)
    random[1] += 1
    spoil(rays.ranges, mix(random[0], random[1]), c)

    patrol = patrolled(named(_PATROL, s["patrol"]), routes, believed, s["tick"] * c.dt, c)
    store(s["patrol"], patrol)
    way = way_to(routes, int(patrol.goal), believed.x, believed.y)
    scan = Scan(s["ranges"], s["cos"], s["sin"], s["xs"], s["ys"], s["sectors"])
    store(s["observation"], sense(scan, believed, way, patrol, c))
