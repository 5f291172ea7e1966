"""A robot gathers food among pillars, brings it to its nest, and must not let its battery run flat.

Metres, seconds and radians. A bearing is positive to the left. docs/tasks.md walks through it.
"""

import math
from typing import NamedTuple

import numpy as np

import hbrl

# The world

FOODS, PILLARS = 6, 5
STATE = np.dtype(
    [(name, float) for name in ("x", "y", "heading", "battery", "carrying", "bumped", "delivered")]
    + [("foods", float, (FOODS, 2)), ("pillars", float, (PILLARS, 2))]
)


class Constants(hbrl.Constants):
    side: float = 8.0  # of the square arena
    nest: tuple[float, float] = (1.0, 1.0)
    charger: tuple[float, float] = (7.0, 1.0)
    pillar: float = 0.55  # a pillar's radius, and the robot's
    reach: float = 0.35  # within which the robot picks up, drops and charges
    sight: float = 2.5  # of the range sensors, and of the eye that finds food
    fast: float = 1.0
    sharp: float = 2.5  # the fastest turn
    drain: float = 0.02  # of the battery, a metre
    idling: float = 0.004  # of the battery, a second
    charging: float = 0.25  # of the battery, a second

    # The behaviors' numbers, which learning may change: (value, low, high).
    steering: float = hbrl.tunable(4.0, 1.0, 10.0)  # the turn for each radian of bearing
    reverse: float = hbrl.tunable(0.5, 0.1, 1.0)  # a share of `fast`
    avoid_at: float = hbrl.tunable(0.6, 0.1, 1.5)
    avoid_speed: float = hbrl.tunable(0.3, 0.0, 1.0)  # a share of `fast`
    avoid_turn: float = hbrl.tunable(1.0, 0.2, 1.0)  # a share of `sharp`
    veer_at: float = hbrl.tunable(0.4, 0.1, 1.0)
    veer_turn: float = hbrl.tunable(0.5, 0.1, 1.0)  # a share of `sharp`
    wall_at: float = hbrl.tunable(2.0, 0.5, 2.5)
    wall_gap: float = hbrl.tunable(1.5, 0.5, 2.5)
    wall_gain: float = hbrl.tunable(2.0, 0.5, 4.0)
    grab_at: float = hbrl.tunable(0.8, 0.4, 2.5)
    deliver_at: float = hbrl.tunable(1.5, 0.4, 4.0)
    head_out_to: float = hbrl.tunable(3.0, 0.5, 6.0)
    low: float = hbrl.tunable(0.3, 0.05, 0.6)  # of the battery, as are the next two
    top_up_below: float = hbrl.tunable(0.7, 0.2, 0.95)
    full: float = hbrl.tunable(0.95, 0.5, 1.0)
    top_up_at: float = hbrl.tunable(3.0, 0.5, 6.0)
    bend: float = hbrl.tunable(0.4, 0.0, 1.5)


class Observation(NamedTuple):
    left: float
    front: float
    right: float
    bumped: float
    battery: float
    carrying: float
    delivered: float
    food_range: float  # `sight` if none is seen
    food_bearing: float
    nest_range: float
    nest_bearing: float
    charger_range: float
    charger_bearing: float


class Command(NamedTuple):
    speed: float
    turn: float


def reset(random, c):
    """Start at the nest, among new pillars and new food."""
    state = np.zeros(1, STATE)
    s = state[0]
    s["x"], s["y"] = c.nest[0], c.nest[1]
    s["heading"], s["battery"] = hbrl.uniform(random, 0.0, 1.5), hbrl.uniform(random, 0.5, 1.0)
    for i in range(PILLARS):
        s["pillars"][i, 0] = hbrl.uniform(random, 1.5, c.side - 1.5)
        s["pillars"][i, 1] = hbrl.uniform(random, 2.0, c.side - 1.5)
    for i in range(FOODS):
        grow_food(s, i, random, c)
    return state


def grow_food(s, i, random, c):
    for _ in range(100):
        x, y = hbrl.uniform(random, 0.5, c.side - 0.5), hbrl.uniform(random, 3.0, c.side - 0.5)
        s["foods"][i, 0], s["foods"][i, 1] = x, y
        if is_free(s, x, y, c):
            return


def is_free(s, x, y, c):
    for i in range(PILLARS):
        if distance(s["pillars"][i], x, y) < c.pillar:
            return False
    return 0.0 < x < c.side and 0.0 < y < c.side


def distance(point, x, y):
    east, north = point[0] - x, point[1] - y
    return math.sqrt(east * east + north * north)


def nearest_food(s):
    nearest, least = 0, math.inf
    for i in range(FOODS):
        gap = distance(s["foods"][i], s["x"], s["y"])
        if gap < least:
            nearest, least = i, gap
    return nearest


def step(state, commands, random, c):
    """Drive, bump, use or gain charge, and pick up or drop. A flat robot stays where it is."""
    s = state[0]
    alive = s["battery"] > 0.0
    travel = alive * c.dt * clip(commands[0, 0], c.fast)
    s["heading"] += alive * c.dt * clip(commands[0, 1], c.sharp)
    x, y = s["x"] + travel * math.cos(s["heading"]), s["y"] + travel * math.sin(s["heading"])
    s["bumped"] = 0.0 if is_free(s, x, y, c) else 1.0
    if not s["bumped"]:
        s["x"], s["y"] = x, y
    gain = c.charging * c.dt if distance(c.charger, s["x"], s["y"]) < c.reach else 0.0
    s["battery"] = min(max(s["battery"] + gain - c.drain * abs(travel) - c.idling * c.dt, 0.0), 1.0)
    food = nearest_food(s)
    if s["carrying"] and distance(c.nest, s["x"], s["y"]) < c.reach:
        s["carrying"], s["delivered"] = 0.0, s["delivered"] + 1.0
    elif not s["carrying"] and distance(s["foods"][food], s["x"], s["y"]) < c.reach:
        s["carrying"] = 1.0
        grow_food(s, food, random, c)


def clip(value, limit):
    return min(max(value, -limit), limit)


# The senses, and the reward


def observe(state, robot, c):
    s = state[0]
    food = sighting(s, s["foods"][nearest_food(s)])
    if food[0] > c.sight:
        food = (c.sight, 0.0)
    ranges = (ray(s, 0.7, c), ray(s, 0.0, c), ray(s, -0.7, c))
    body = (s["bumped"], s["battery"], s["carrying"], s["delivered"])
    return ranges + body + food + sighting(s, c.nest) + sighting(s, c.charger)


def sighting(s, point):
    angle = math.atan2(point[1] - s["y"], point[0] - s["x"]) - s["heading"]
    return distance(point, s["x"], s["y"]), (angle + math.pi) % (2.0 * math.pi) - math.pi


def ray(s, angle, c):
    east, north = math.cos(s["heading"] + angle), math.sin(s["heading"] + angle)
    free = min(c.sight, to_wall(s["x"], east, c), to_wall(s["y"], north, c))
    for i in range(PILLARS):
        x, y = s["pillars"][i, 0] - s["x"], s["pillars"][i, 1] - s["y"]
        along, across = x * east + y * north, x * north - y * east
        if along > 0.0 and abs(across) < c.pillar:
            free = min(free, along - math.sqrt(c.pillar * c.pillar - across * across))
    return free


def to_wall(place, pace, c):
    return (c.side - place if pace > 0.0 else place) / max(abs(pace), 1e-9)


def reward(before, command, after, tick, c):
    """1 a delivery, 0.25 a pick-up, -0.05 a bump, and -0.005 a tick with a flat battery."""
    found, flat = after.carrying > before.carrying, after.battery == 0.0
    return after.delivered - before.delivered + 0.25 * found - 0.05 * after.bumped - 0.005 * flat


def score(state, tick, c):
    """Count the deliveries, at the end."""
    return state[0]["delivered"] if tick == c.ticks else 0.0


# The behaviors


def toward(bearing, c):
    return Command(c.fast * max(math.cos(bearing), 0.0), c.steering * bearing)


def away(o, c):
    return c.sharp if o.left > o.right else -c.sharp


def to_charger(o, c):
    return toward(o.charger_bearing, c)


def escape(o, c):
    """When it bumps, back off at reverse and turn."""
    return Command(-c.reverse * c.fast, away(o, c)) if o.bumped else None


def avoid(o, c):
    """When something is within avoid_at ahead, slow to avoid_speed and turn by avoid_turn."""
    turn = c.avoid_turn * away(o, c)
    return Command(c.avoid_speed * c.fast, turn) if o.front < c.avoid_at else None


def keep_clear(o, c):
    """When something is within veer_at beside it, turn away by veer_turn."""
    return Command(c.fast, c.veer_turn * away(o, c)) if min(o.left, o.right) < c.veer_at else None


def follow_wall(o, c):
    """When a wall is within wall_at on the right, steer by wall_gain to keep it at wall_gap."""
    return Command(c.fast, c.wall_gain * (c.wall_gap - o.right)) if o.right < c.wall_at else None


def seek(o, c):
    """When empty and food is in sight, turn to it by steering."""
    return toward(o.food_bearing, c) if o.food_range < c.sight and not o.carrying else None


def grab(o, c):
    """When empty and food is within grab_at, go to it."""
    return seek(o, c) if o.food_range < c.grab_at else None


def carry(o, c):
    """When carrying, go to the nest."""
    return toward(o.nest_bearing, c) if o.carrying else None


def deliver(o, c):
    """When carrying within deliver_at of the nest, go to it."""
    return carry(o, c) if o.nest_range < c.deliver_at else None


def head_out(o, c):
    """When empty within head_out_to of the nest, go away from it."""
    if o.carrying or o.nest_range > c.head_out_to:
        return None
    return toward(o.nest_bearing - math.copysign(math.pi, o.nest_bearing), c)


def recharge(o, c):
    """When battery < low, go to the charger."""
    return to_charger(o, c) if o.battery < c.low else None


def top_up(o, c):
    """When the charger is within top_up_at and battery < top_up_below, go to it."""
    handy = o.charger_range < c.top_up_at
    return to_charger(o, c) if handy and o.battery < c.top_up_below else None


def dock(o, c):
    """When on the charger and battery < full, stay."""
    return Command(0.0, 0.0) if o.charger_range < c.reach and o.battery < c.full else None


def wander(o, c):
    """Always, drive on, and turn toward open space by bend."""
    return Command(c.fast, c.bend * (o.left - o.right))


BY_BATTERY = hbrl.Table(
    state=lambda o, c: min(int(10 * o.battery), 9),
    states=[f"battery is {tenth}0% to {tenth + 1}0%" for tenth in range(10)],
    actions={"go to the charger": to_charger},
)

TASK = hbrl.Task(
    constants=Constants(ticks=600, dt=0.2),
    observation=Observation,
    command=Command,
    command_range=[(-1.0, 1.0), (-2.5, 2.5)],
    reset=reset,
    observe=observe,
    step=step,
    reward=reward,
    score=score,
    pinned=["escape"],
    # The hand design: safety, then energy, then the work, then the search for work.
    behaviors=[
        escape,
        dock,
        avoid,
        keep_clear,
        hbrl.Behavior("recharge", recharge, BY_BATTERY),
        deliver,
        grab,
        top_up,
        carry,
        seek,
        head_out,
        follow_wall,
        wander,
    ],
)
