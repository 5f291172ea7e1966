"""Small compiled worlds in which a point robot is driven by a mux's inputs.

A world's `wishes(state, commands)` gives each input's speed and turn rate, or NaN where it is
silent. Its `drive(state, speed, turn)` takes one step and returns the reward. The input `cruise`
never stops.

The default learner was designed on the first three, and `cleaner` had no part in that.
"""

# ruff: noqa: NPY002 - compiled code has a stream of its own, which `new_state` seeds

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit

STEP = 0.125
HALF_SIDE, RADIUS = 2.0, 0.15
X, Y, HEADING, BUMPED, GOAL_X, GOAL_Y, CHARGE, TIMER = range(8)
NO_PILLARS = np.zeros((0, 3))
PILLARS = np.array([[-0.9, 0.8, 0.25], [0.8, 0.9, 0.3], [0.3, -1.0, 0.25]])


class World(NamedTuple):
    inputs: tuple[str, ...]
    """In the given order, top first."""
    wishes: Callable
    drive: Callable


@njit(cache=True)
def new_state(seed):
    np.random.seed(seed)
    return np.array([0.0, 0.0, 1.0, 0.0, 1.5, -1.5, 1.0, 0.0])


@njit(cache=True)
def ray(state, bearing, pillars):
    """Return the distance to the first wall or pillar in a direction."""
    x, y, angle = state[X], state[Y], state[HEADING] + bearing
    dx, dy = math.cos(angle), math.sin(angle)
    distance = (math.copysign(HALF_SIDE, dx) - x) / (dx or 1e-9)
    distance = min(distance, (math.copysign(HALF_SIDE, dy) - y) / (dy or 1e-9))
    for px, py, radius in pillars:
        along, across = (px - x) * dx + (py - y) * dy, (px - x) * dy - (py - y) * dx
        if along > 0 and abs(across) < radius:
            distance = min(distance, along - math.sqrt(radius**2 - across**2))
    return distance


@njit(cache=True)
def move(state, speed, turn, pillars):
    """Take a step, and return the metres driven and the cost, as the mux's reward node has them."""
    x = state[X] + speed * STEP * math.cos(state[HEADING])
    y = state[Y] + speed * STEP * math.sin(state[HEADING])
    bumped = max(abs(x), abs(y)) > HALF_SIDE - RADIUS
    for px, py, radius in pillars:
        bumped |= math.hypot(x - px, y - py) < radius + RADIUS
    new_bump, state[BUMPED] = bumped and not state[BUMPED], bumped
    if not bumped:
        state[X], state[Y] = x, y
    state[HEADING] += turn * STEP
    metres = 0.0 if bumped else speed * STEP * math.cos(turn * STEP)
    return metres, max(0.0, 1 - ray(state, 0.0, pillars) / 0.5) * STEP + 2.0 * new_bump


@njit(cache=True)
def bearing_of(state, x, y):
    angle = math.atan2(y - state[Y], x - state[X]) - state[HEADING]
    return (angle + math.pi) % math.tau - math.pi


@njit(cache=True)
def room_wishes(state, commands):
    """Roam an empty room. The input that never stops is given on top."""
    commands[0] = 0.4, np.random.normal(0, 0.5)
    if np.random.random() < 0.3:
        commands[1] = 0.0, np.random.normal(0, 1.0)
    if ray(state, 0.0, NO_PILLARS) < 0.6:
        commands[2] = 0.1, 1.5
    if state[BUMPED]:
        commands[3] = -0.2, 1.5


@njit(cache=True)
def room_drive(state, speed, turn):
    metres, cost = move(state, speed, turn, NO_PILLARS)
    return metres - cost


@njit(cache=True)
def courier_wishes(state, commands):
    """Drive to one goal after another among pillars. The given order is too careful."""
    left, ahead, right = ray(state, 0.6, PILLARS), ray(state, 0, PILLARS), ray(state, -0.6, PILLARS)
    bearing = bearing_of(state, state[GOAL_X], state[GOAL_Y])
    if state[TIMER] > 0:
        commands[0] = -0.2, np.random.normal(1.5, 1.0)
    if min(left, ahead, right) < 0.45:
        commands[1] = 0.05, np.random.normal(2.0, 0.3)
    if ahead < 1.0:
        commands[2] = 0.2, np.random.normal(0, 0.3)
    if min(left, right) < 0.7:
        commands[3] = 0.35, 1.0 if left > right else -1.0
    if abs(bearing) > 0.3:
        commands[4] = 0.35, math.copysign(1.5, bearing)
    commands[5] = 0.5, np.random.normal(0, 0.3)


@njit(cache=True)
def courier_drive(state, speed, turn):
    """Pay 3 for each metre that the goal comes nearer."""
    before = math.hypot(state[GOAL_X] - state[X], state[GOAL_Y] - state[Y])
    _, cost = move(state, speed, turn, PILLARS)
    state[TIMER] = 0.75 if state[BUMPED] else state[TIMER] - STEP
    after = math.hypot(state[GOAL_X] - state[X], state[GOAL_Y] - state[Y])
    if after < 0.5 or np.random.random() < STEP / 30:
        state[GOAL_X], state[GOAL_Y] = np.random.uniform(-1.5, 1.5, 2)
    return 3 * (before - after) - cost


@njit(cache=True)
def patrol_wishes(state, commands):
    """Roam among pillars on a battery. Docking and greeting are given above avoiding."""
    left, ahead, right = ray(state, 0.7, PILLARS), ray(state, 0, PILLARS), ray(state, -0.7, PILLARS)
    if state[CHARGE] < 0.4:
        commands[0] = 0.4, min(max(2 * bearing_of(state, 1.3, -1.3), -1.5), 1.5)
    if state[TIMER] > 0:
        commands[1] = 0.05, np.random.normal(0, 1.0)
    if min(left, ahead, right) < 0.5:
        commands[2] = 0.08, np.random.normal(-1.8, 0.3)
    if state[BUMPED]:
        commands[3] = -0.3, np.random.normal(-1.5, 1.0)
    commands[4] = 0.5, np.random.normal(0, 0.4)


@njit(cache=True)
def patrol_drive(state, speed, turn):
    """A charge lasts 40 s, and then the robot crawls. A passer-by comes every 6 s, for 2 s."""
    metres, cost = move(state, speed if state[CHARGE] > 0 else 0.4 * speed, turn, PILLARS)
    docked = math.hypot(state[X] - 1.3, state[Y] + 1.3) < 0.5
    state[CHARGE] = 1.0 if docked else state[CHARGE] - STEP / 40
    state[TIMER] = 2.0 if np.random.random() < STEP / 6 else state[TIMER] - STEP
    return metres - cost


@njit(cache=True)
def cleaner_wishes(state, commands):
    """Sweep up spots of dirt among pillars. Following walls is given above going to a spot."""
    left, ahead, right = ray(state, 0.5, PILLARS), ray(state, 0, PILLARS), ray(state, -0.5, PILLARS)
    if state[BUMPED]:
        commands[0] = -0.25, np.random.normal(1.5, 1.0)
    side = ray(state, -1.2, PILLARS)
    if side < 0.9:
        commands[1] = 0.3, 3.0 * (0.5 - side) + np.random.normal(0, 0.2)
    if min(left, ahead, right) < 0.55:
        commands[2] = 0.05, np.random.normal(1.8, 0.4)
    if math.hypot(state[GOAL_X] - state[X], state[GOAL_Y] - state[Y]) < 1.8:
        bearing = bearing_of(state, state[GOAL_X], state[GOAL_Y])
        commands[3] = 0.35, min(max(2.5 * bearing, -2.0), 2.0)
    commands[4] = 0.35, np.random.normal(0, 0.6)


@njit(cache=True)
def cleaner_drive(state, speed, turn):
    """A spot pays 2 and a metre 0.5. A spot that is not reached moves after about 15 s."""
    metres, cost = move(state, speed, turn, PILLARS)
    swept = math.hypot(state[GOAL_X] - state[X], state[GOAL_Y] - state[Y]) < 0.35
    if swept or np.random.random() < STEP / 15:
        state[GOAL_X], state[GOAL_Y] = np.random.uniform(-1.4, 1.4, 2)
    return 2.0 * swept + 0.5 * metres - cost


WORLDS = {
    "room": World(("cruise", "look", "avoid", "escape"), room_wishes, room_drive),
    "courier": World(
        ("escape", "avoid", "slow", "keep_off", "seek", "cruise"), courier_wishes, courier_drive
    ),
    "patrol": World(("dock", "greet", "avoid", "escape", "cruise"), patrol_wishes, patrol_drive),
    "cleaner": World(("escape", "edge", "avoid", "spot", "cruise"), cleaner_wishes, cleaner_drive),
}


@njit
def run(wishes, drive, state, order, active, rewards):
    """Follow an order for as many steps as `rewards` has, and note which inputs were active."""
    commands = np.empty((len(order), 2))
    for step in range(len(rewards)):
        commands[:] = np.nan
        wishes(state, commands)
        speed = turn = 0.0
        for index in order[::-1]:
            active[step, index] = not math.isnan(commands[index, 0])
            if active[step, index]:
                speed, turn = commands[index]
        rewards[step] = drive(state, speed, turn)
