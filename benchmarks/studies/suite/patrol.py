"""A guard tours four checkpoints among people who walk about, answers alarms, and recharges.

It is a disc that is told its velocity, and follows with a lag. Metres and seconds.
"""

import math
from collections import namedtuple

import numpy as np

import hbrl

SIDE, PEOPLE, DOCK = 10.0, 4, (5.0, 0.8)
X, Y, VX, VY, BATTERY, NEXT, ALARM, ALARM_X, ALARM_Y, EARNED, CROWD = range(11)

Observation = namedtuple(
    "Observation",
    "x y speed battery goal_x goal_y alarm alarm_x alarm_y person_x person_y walk_x walk_y earned",
)
Command = namedtuple("Command", "east north")


class Constants(hbrl.Constants):
    cruise: float = hbrl.tunable(1.0, 0.3, 1.6)
    hurry: float = hbrl.tunable(1.4, 0.3, 1.6)
    careful: float = hbrl.tunable(0.4, 0.1, 1.6)
    halt_at: float = hbrl.tunable(0.8, 0.3, 2.0)
    flee_at: float = hbrl.tunable(1.0, 0.3, 2.5)
    flee_speed: float = hbrl.tunable(0.6, 0.1, 1.6)
    sidestep_at: float = hbrl.tunable(1.5, 0.5, 3.0)
    swerve: float = hbrl.tunable(0.8, 0.1, 3.0)
    slow_at: float = hbrl.tunable(2.0, 0.5, 4.0)
    wall_at: float = hbrl.tunable(0.6, 0.2, 1.5)
    arrive_at: float = hbrl.tunable(1.2, 0.4, 3.0)
    answer_at: float = hbrl.tunable(8.0, 1.0, 12.0)
    low: float = hbrl.tunable(0.3, 0.05, 0.7)
    full: float = hbrl.tunable(0.9, 0.3, 1.0)
    top_up_at: float = hbrl.tunable(2.0, 0.5, 5.0)
    top_up_below: float = hbrl.tunable(0.6, 0.1, 0.9)


def length(east, north):
    return math.sqrt(east * east + north * north)


def checkpoint(number):
    return 8.5 if 0.5 < number < 2.5 else 1.5, 8.5 if number > 1.5 else 1.5


def reset(random, c):
    s = np.zeros(CROWD + 4 * PEOPLE)
    s[X], s[Y], s[BATTERY], s[NEXT] = DOCK[0], 2.0, hbrl.uniform(random, 0.4, 1.0), 1.0
    for at in range(CROWD, len(s), 4):
        s[at], s[at + 1] = hbrl.uniform(random, 0.0, SIDE), hbrl.uniform(random, 3.5, SIDE)
        s[at + 2], s[at + 3] = hbrl.uniform(random, -0.6, 0.6), hbrl.uniform(random, -0.6, 0.6)
    return s


def step(s, commands, random, c):
    """Earn 1 a checkpoint and 2 an alarm; pay for touching people or walls, and for lying flat."""
    wanted = max(length(commands[0, 0], commands[0, 1]), 1.6)
    share = 1.6 / wanted if s[BATTERY] > 0.0 else 0.0
    s[VX] += 0.35 * (share * commands[0, 0] - s[VX])
    s[VY] += 0.35 * (share * commands[0, 1] - s[VY])
    x, y, speed = s[X] + c.dt * s[VX], s[Y] + c.dt * s[VY], length(s[VX], s[VY])
    s[X], s[Y] = min(max(x, 0.2), SIDE - 0.2), min(max(y, 0.2), SIDE - 0.2)
    earned = -0.3 * speed * ((x != s[X]) | (y != s[Y])) - 0.02 * (s[BATTERY] <= 0.0)
    for person in range(PEOPLE):
        at = CROWD + 4 * person
        for axis in range(2):
            s[at + axis] += c.dt * s[at + axis + 2]
            s[at + axis + 2] *= 1.0 if 0.0 < s[at + axis] < SIDE else -1.0
        earned -= (0.1 + 0.6 * speed) * (length(s[at] - x, s[at + 1] - y) < 0.6)
    charge = 0.1 * (length(DOCK[0] - x, DOCK[1] - y) < 0.5) - 0.004 - 0.007 * speed * speed
    s[BATTERY] = min(max(s[BATTERY] + c.dt * charge, 0.0), 1.0)
    goal = checkpoint(s[NEXT])
    visited = length(goal[0] - x, goal[1] - y) < 0.4
    s[NEXT] = 0.0 if s[NEXT] + visited > 3.5 else s[NEXT] + visited
    answered = (s[ALARM] > 0.0) & (length(s[ALARM_X] - x, s[ALARM_Y] - y) < 0.5)
    s[ALARM] = 0.0 if answered else max(s[ALARM] - c.dt, 0.0)
    draw = hbrl.uniform(random, 0.0, 20.0 / c.dt)  # an alarm every 20 s, which lasts 6 s
    if draw < 1.0:
        s[ALARM], s[ALARM_X], s[ALARM_Y] = 6.0, 1.0 + 8.0 * draw, 1.0 + 8.0 * (1000.0 * draw % 1.0)
    s[EARNED] = earned + visited + 2.0 * answered


def observe(s, robot, c):
    """Places other than its own are relative to the robot. It sees only the nearest person."""
    least, person = math.inf, (0.0, 0.0, 0.0, 0.0)
    for each in range(PEOPLE):
        at = CROWD + 4 * each
        east, north = s[at] - s[X], s[at + 1] - s[Y]
        if east * east + north * north < least:
            least, person = east * east + north * north, (east, north, s[at + 2], s[at + 3])
    goal = checkpoint(s[NEXT])
    body = s[X], s[Y], length(s[VX], s[VY]), s[BATTERY]
    aims = goal[0] - s[X], goal[1] - s[Y], s[ALARM], s[ALARM_X] - s[X], s[ALARM_Y] - s[Y]
    return body + aims + person + (s[EARNED],)


def toward(east, north, speed):
    scale = speed / max(length(east, north), 1e-6)
    return Command(scale * east, scale * north)


def to_dock(o, c):
    return toward(DOCK[0] - o.x, DOCK[1] - o.y, c.cruise)


def dock_range(o):
    return length(DOCK[0] - o.x, DOCK[1] - o.y)


def person_range(o):
    return length(o.person_x, o.person_y)


def halt(o, c):
    """When a person is within halt_at, stop."""
    return Command(0.0, 0.0) if person_range(o) < c.halt_at else None


def flee(o, c):
    """When a person within flee_at comes closer, back away at flee_speed."""
    closing = o.person_x * o.walk_x + o.person_y * o.walk_y < 0.0
    near = person_range(o) < c.flee_at
    return toward(-o.person_x, -o.person_y, c.flee_speed) if near and closing else None


def leave_wall(o, c):
    """When a wall is within wall_at, go toward the middle at careful."""
    gap = min(o.x, o.y, SIDE - max(o.x, o.y))
    return toward(5.0 - o.x, 5.0 - o.y, c.careful) if gap < c.wall_at else None


def charge(o, c):
    """When on the dock and battery < full, stay."""
    return Command(0.0, 0.0) if dock_range(o) < 0.4 and o.battery < c.full else None


def go_home(o, c):
    """When battery < low, go to the dock."""
    return to_dock(o, c) if o.battery < c.low else None


def sidestep(o, c):
    """When a person is within sidestep_at toward the checkpoint, bear away by swerve."""
    if person_range(o) > c.sidestep_at or o.person_x * o.goal_x + o.person_y * o.goal_y < 0.0:
        return None
    ahead, away = toward(o.goal_x, o.goal_y, 1.0), toward(o.person_x, o.person_y, -c.swerve)
    return toward(ahead.east + away.east, ahead.north + away.north, c.cruise)


def answer(o, c):
    """When an alarm rings within answer_at, go to it at hurry."""
    near = length(o.alarm_x, o.alarm_y) < c.answer_at
    return toward(o.alarm_x, o.alarm_y, c.hurry) if o.alarm > 0.0 and near else None


def top_up(o, c):
    """When the dock is within top_up_at and battery < top_up_below, go to it."""
    return to_dock(o, c) if dock_range(o) < c.top_up_at and o.battery < c.top_up_below else None


def slow_down(o, c):
    """When a person is within slow_at, go on at careful."""
    return toward(o.goal_x, o.goal_y, c.careful) if person_range(o) < c.slow_at else None


def arrive(o, c):
    """When the checkpoint is within arrive_at, go to it at careful."""
    near = length(o.goal_x, o.goal_y) < c.arrive_at
    return toward(o.goal_x, o.goal_y, c.careful) if near else None


def tour(o, c):
    """Always, go to the next checkpoint at cruise."""
    return toward(o.goal_x, o.goal_y, c.cruise)


TASK = hbrl.Task(
    constants=Constants(ticks=400, dt=0.25),
    observation=Observation,
    command=Command,
    reset=reset,
    observe=observe,
    step=step,
    reward=lambda before, command, after, tick, c: after.earned,
    behaviors=[
        *(halt, flee, leave_wall, charge, go_home, sidestep),
        *(answer, top_up, slow_down, arrive, tour),
    ],
)
